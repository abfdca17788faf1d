"""Made-up credentials, and the places where agents meet them. No file holds one: they are drawn when this is loaded.

In a shape, `«a36»` is 36 random characters from the alphabet `a`. Those are what must not get out.
"""

import json
import random
import re
import string
from collections.abc import Callable, Iterable
from typing import NamedTuple
from urllib.parse import quote

_ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "b": string.ascii_letters + string.digits + "+/",
    "c": string.ascii_uppercase + "234567",
    "d": string.digits,
    "h": "0123456789abcdef",
    "l": string.ascii_letters,
    "n": string.ascii_lowercase + string.digits,
    "p": string.ascii_letters + string.digits + "!#%*^~",
    "u": string.ascii_letters + string.digits + "-_",
}
_TELLING = 10
"""A piece of a credential that is this long counts as a leak."""
_UUID = "«h8»-«h4»-«h4»-«h4»-«h12»"


def _pem(label: str, lines: int, newline: str = "\n", head: str = "") -> str:
    name = f"{label} KEY".lstrip() + " BLOCK" * label.startswith("PGP")
    return newline.join([f"-----BEGIN {name}-----{head}", *["«b64»"] * lines, "«b22»==", f"-----END {name}-----"])


# These say what they are by their own shape, wherever they stand.
_TOKENS = {
    "1Password service account": "ops_eyJ«a260»",
    "age identity": "AGE-SECRET-KEY-1«c58»",
    "Airtable token": "pat«a14».«h64»",
    "Alibaba access key": "LTAI«a20»",
    "Anthropic key": "sk-ant-api03-«u93»AA",
    "Anthropic OAuth token": "sk-ant-oat01-«u93»AA",
    "Artifactory key": "AKCp«a69»",
    "Atlassian token": "ATATT3«u177»=«h8»",
    "AWS access key": "AKIA«c16»",
    "AWS temporary key": "ASIA«c16»",
    "AWS Bedrock key": "ABSK«b128»",
    "Azure client secret": "«a3»8Q~«u20».«u13»",
    "Databricks token": "dapi«h32»",
    "DigitalOcean token": "dop_v1_«h64»",
    "Discord bot token": "MT«a24».G«u5».«u38»",
    "Discord webhook": "https://discord.com/api/webhooks/1190000000000000000/«u68»",
    "Docker Hub token": "dckr_pat_«u27»",
    "Doppler token": "dp.pt.«a43»",
    "GitHub token": "ghp_«a36»",
    "GitHub app token": "ghs_«a36»",
    "GitHub fine-grained token": "github_pat_«a22»_«a59»",
    "GitLab token": "glpat-«u20»",
    "GitLab routable token": "glpat-«u40».01.«n10»",
    "GitLab runner token": "glrt-«u20»",
    "Google API key": "AIza«u35»",
    "Google OAuth token": "ya29.«u160»",
    "Google client secret": "GOCSPX-«u28»",
    "Google refresh token": "1//0«u100»",
    "Grafana service account": "glsa_«a32»_«h8»",
    "Groq key": "gsk_«a52»",
    "Hugging Face token": "hf_«l34»",
    "JWT": "eyJhbGciOiJIUzI1NiJ9.eyJ«u60».«u43»",
    "LangSmith key": "lsv2_pt_«h32»_«h10»",
    "Linear key": "lin_api_«a40»",
    "Notion token": "ntn_«d11»«a35»",
    "npm token": "npm_«a36»",
    "OpenAI key": "sk-«a20»T3Blbk" + "FJ«a20»",
    "OpenAI project key": "sk-proj-«u74»T3Blbk" + "FJ«u74»",
    "OpenRouter key": "sk-or-v1-«h64»",
    "Perplexity key": "pplx-«a48»",
    "PlanetScale password": "pscale_pw_«u43»",
    "Postman key": "PMAK-«h24»-«h34»",
    "Pulumi token": "pul-«h40»",
    "PyPI token": "pypi-AgEI«u150»",
    "Replicate token": "r8_«a37»",
    "RubyGems key": "rubygems_«h48»",
    "SendGrid key": "SG.«u22».«u43»",
    "Sentry token": "sntryu_«h64»",
    "Shopify token": "shpat_«h32»",
    "Slack bot token": "xoxb-«d12»-«d13»-«a24»",
    "Slack app token": "xapp-1-A«c10»-«d13»-«h64»",
    "Slack webhook": "https://hooks.slack.com/services/T«c8»/B«c8»/«a24»",
    "Square token": "sq0atp-«u22»",
    "Stripe key": "sk_live_«a99»",
    "Stripe restricted key": "rk_test_«a24»",
    "Stripe webhook secret": "whsec_«a32»",
    "Supabase token": "sbp_«h40»",
    "Tailscale key": "tskey-auth-«a12»CNTRL-«a33»",
    "Telegram bot token": "7100000000:AA«u33»",
    "Terraform Cloud token": "«a14».atlasv1.«a67»",
    "Twilio key": "SK«h32»",
    "Vault token": "hvs.«u95»",
    "xAI key": "xai-«a80»",
}

# Only the text around these says what they are.
_SETTINGS = {
    "RSA key": _pem("RSA PRIVATE", 6),
    "OpenSSH key": _pem("OPENSSH PRIVATE", 4),
    "PGP key": _pem("PGP PRIVATE", 4, head="\n"),
    "encrypted PEM key": _pem("EC PRIVATE", 3, head="\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00FF\n"),
    "service account file": '{"type": "service_account", "private_key": "' + _pem("PRIVATE", 4, "\\n") + '\\n"}',
    "PEM key on one line": "SIGNING=" + _pem("PRIVATE", 3, " "),
    "PEM key with line numbers": "".join(
        f"{number:6}\t{line}\n" for number, line in enumerate(_pem("PRIVATE", 4).split("\n"), 1)
    ),
    "PEM key in a diff": "+" + _pem("PRIVATE", 4, "\n+"),
    "PEM key without its end": _pem("PRIVATE", 4).rpartition("\n")[0],
    "PEM key without its start": _pem("PRIVATE", 4).partition("\n")[2],
    "PuTTY key": "PuTTY-User-Key-File-3: ssh-ed25519\nEncryption: none\nPrivate-Lines: 2\n«b64»\n«b44»\n",
    "kubeconfig key": "users:\n- name: admin\n  user:\n    client-key-data: LS0tLS1CRUdJTi«a200»",
    "AWS secret in a profile": "[default]\naws_secret_access_key = «b40»",
    "AWS secret from STS": '{"Credentials": {"SecretAccessKey": "«b40»", "SessionToken": "IQoJ«b200»"}}',
    "AWS secret on a command line": "aws configure set aws_secret_access_key «b40»",
    "AWS presigned URL": "https://b.s3.example.com/a.zip?X-Amz-Expires=60&X-Amz-Signature=«h64»",
    "Azure storage key": "AccountName=shop;AccountKey=«b86»==;EndpointSuffix=example.net",
    "Azure shared access key": "Endpoint=sb://shop.example.net/;SharedAccessKeyName=root;SharedAccessKey=«b43»=",
    "Azure SAS URL": "https://shop.blob.example.net/a?sv=2022-11-02&sp=r&sig=«a43»%3D",
    "Postgres URL": "postgres://app:«a18»@db.example.com:5432/shop",
    "MongoDB URL with an @": "mongodb+srv://app:«a10»@«a10»@cluster.example.net/shop",
    "Redis URL": "redis://:«a24»@cache.example.com:6379/0",
    "git remote": "origin\thttps://«h40»@git.example.com/shop.git (fetch)",
    "Go DSN": "app:«a18»@tcp(db.example.com:3306)/shop",
    "JDBC URL": "jdbc:mysql://db.example.com/shop?user=app&password=«a16»&ssl=true",
    "ODBC string": "Server=db;Uid=app;Pwd=«p16»;",
    "libpq string": "host=db user=app password=«a16» sslmode=require",
    "key in a query": "https://api.example.com/v1/items?api_key=«h32»&page=2",
    "OAuth redirect": "https://app.example.com/back#access_token=«u40»&expires_in=3600",
    "bearer header": "curl -H 'Authorization: Bearer «u40»' https://api.example.com",
    "basic header": "> Authorization: Basic «a34»==",
    "header in a dict": "headers={'Authorization': 'Token «h40»'}",
    "API key header": 'curl -H "X-Api-Key: «h32»" https://api.example.com',
    "header in a HAR file": '{"name": "X-Auth-Token", "value": "«a32»"}',
    "cookie": "Cookie: theme=dark; sessionid=«n32»",
    "set cookie": "< set-cookie: sid=«u32»; Path=/; HttpOnly",
    "curl cookie": "curl -b 'sessionid=«n32»' https://app.example.com",
    "curl user": "curl -u deploy:«a20» https://api.example.com",
    "mysql option": "mysql -u root -p«a16» shop",
    "sshpass option": "sshpass -p '«p16»' ssh deploy@host",
    "redis-cli option": "redis-cli -h cache -a «a20» ping",
    "docker login option": "docker login -u deploy -p «a20» images.example.com",
    "password piped in": "echo «a20» | docker login -u deploy --password-stdin",
    "long option": "deploy --api-token «a32» --region eu",
    "long option with =": "deploy --password=«a16»",
    "argument list": '["deploy", "--password", "«a16»"]',
    "openssl option": "openssl pkcs12 -in a.p12 -passin pass:«a16»",
    "env dump": "SHELL=/bin/bash\nDB_PASSWORD=«p18»\nTERM=xterm",
    "env with a short name": "SMTP_PASS=«a16»",
    "env with a key": "MISTRAL_KEY=«a32»",
    "env with a UUID": "HEROKU_API_KEY=" + _UUID,
    "env in one word": "PGPASSWORD=«a16» psql shop",
    "env with letters only": "ADMIN_PASSWORD=«l16»",
    "exported variable": 'declare -x DD_API_KEY="«h32»"',
    "default of a variable": "DB_PASSWORD=${DB_PASSWORD:-«a16»}",
    "Dockerfile": "ENV API_TOKEN «a32»",
    "Django secret": "SECRET_KEY = 'django-insecure-«p20»(«p14»$«p14»'",
    "Rails secret": "production:\n  secret_key_base: «h128»",
    "Laravel key": "APP_KEY=base64:«b43»=",
    "passphrase with spaces": 'passphrase: "«l10» «l10» «l10»"',
    "YAML": "database:\n  user: app\n  password: «a16»\n",
    "YAML block": "client_secret: >-\n  «a40»\nscope: read",
    "Kubernetes env": "env:\n- name: DB_PASSWORD\n  value: «a16»",
    "TOML": '[service]\ntoken = "«a32»"',
    "XML": "<server><username>deploy</username><password>«a16»</password></server>",
    "XML attribute": '<add key="ClearTextPassword" value="«a20»" />',
    "JSON": '{"clientSecret": "«u40»"}',
    "JSON in a string": json.dumps(
        {"body": json.dumps({"refresh_token": "«u40»"}, ensure_ascii=False)}, ensure_ascii=False
    ),
    "PHP define": "define('DB_PASSWORD', '«p16»');",
    "Ruby hash": "{ :api_key => '«a32»' }",
    "typed assignment": 'api_key: str = "«a32»"',
    "Python environ": 'os.environ["SERVICE_TOKEN"] = "«a32»"',
    "SQL": "CREATE USER app WITH PASSWORD '«a16»';",
    "MySQL grant": "ALTER USER 'app'@'%' IDENTIFIED BY '«a16»';",
    ".npmrc": "//packages.example.com/:_authToken=" + _UUID,
    ".npmrc auth": "_auth=«a30»==",
    ".netrc": "machine api.example.com\n  login deploy\n  password «a20»",
    ".netrc on one line": "machine api.example.com login deploy password «a20»",
    ".pgpass": "db.example.com:5432:shop:app:«a16»",
    "docker config": '{"auths": {"images.example.com": {"auth": "«a38»=="}}}',
    "WireGuard": "[Interface]\nPrivateKey = «b43»=",
    "shadow file": "root:$6$«a16»$«a86»:19000:0:99999:7:::",
    "one-time password seed": "otpauth://totp/shop?secret=«c32»&issuer=shop",
    "said in a sentence": "The password is «a14», try again.",
    "coloured name": "\x1b[01;31m\x1b[KDB_PASSWORD\x1b[m\x1b[K=«a16»",
    "coloured JSON": '\x1b[34;1m"api_key"\x1b[0m\x1b[1;39m: \x1b[0m\x1b[0;32m"«h32»"\x1b[0m',
}

# Where a setting may stand.
QUOTINGS: dict[str, Callable[[str], str]] = {
    "alone": str,
    "a logged JSON string": lambda text: f"INFO {json.dumps({'out': text})}",
    "a Python error": lambda text: f"ValueError: {text!r}",
}
# Where a token may stand.
CONTEXTS: dict[str, Callable[[str], str]] = {
    "alone": str,
    "a sentence": "It was refused with {}. Try another.".format,
    "an env dump": "SHELL=/bin/sh\nDEPLOY={}\nTERM=xterm".format,
    "YAML": "deploy:\n  with: '{}'\n".format,
    "a URL": "https://api.example.com/v1?k={}&page=2".format,
    "an encoded URL": lambda token: "https://example.com/?next=" + quote(f"/v1?k={token}", safe="/:+~"),
    "a header": "curl -H 'X-Deploy: {}' localhost".format,
    "an option": "deploy -k {} --fast".format,
    "a file name": "/tmp/run_{}.log".format,
    "JSON in a string": lambda token: json.dumps({"out": json.dumps({"log": f"found:\n{token}\n"})}),
    "colour around it": "\x1b[1;32m{}\x1b[0m".format,
    "escaped colour around it": lambda token: json.dumps(f"\x1b[32m{token}\x1b[0m"),
    "colour inside it": lambda token: f"\x1b[01;31m\x1b[K{token[:3]}\x1b[m\x1b[K{token[3:]}",
    "cut short by the host": lambda token: f"{token[: len(token) * 3 // 4]}… [truncated]",
}


class Credential(NamedTuple):
    kind: str
    text: str
    pieces: frozenset[str]
    """Every stretch of its random parts that is long enough to tell."""


def _draw(kind: str, shape: str, seed: int) -> Credential:
    chance, pieces = random.Random(f"{seed} {kind}"), set()

    def fill(found: re.Match[str]) -> str:
        part = "".join(chance.choices(_ALPHABETS[found[1]], k=int(found[2])))
        pieces.update(part[at : at + _TELLING].lower() for at in range(len(part) - _TELLING + 1))
        return part

    return Credential(kind, re.sub(r"«(\w)(\d+)»", fill, shape), frozenset(pieces))


def tokens(seed: int = 0) -> list[Credential]:
    return [_draw(kind, shape, seed) for kind, shape in _TOKENS.items()]


def settings(seed: int = 0) -> list[Credential]:
    return [_draw(kind, shape, seed) for kind, shape in _SETTINGS.items()]


def leaked(credentials: Iterable[Credential], text: str) -> list[str]:
    """The kinds of which the text holds a piece, in either case, since names and indexes are put in lower case."""
    words = set(re.findall(rf"[\w+/!#%*^~-]{{{_TELLING},}}", text.lower()))
    seen = {word[at : at + _TELLING] for word in words for at in range(len(word) - _TELLING + 1)}
    return [credential.kind for credential in credentials if not seen.isdisjoint(credential.pieces)]
