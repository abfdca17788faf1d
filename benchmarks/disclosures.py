"""Everyday ways in which a credential with no shape of its own gets into a Run. All are made up, and model-labelled.

In a sample, `§` is the credential and `¤` is the same in base64. Each Run goes on to use it with nothing to mark it.
"""

import json
import random
import string
from base64 import b64encode
from collections.abc import Iterator
from typing import Any

from hugskill.runs import Run
from hugskill.transcripts.readers.native import run_from_json, run_to_json
from hugskill.transcripts.redaction import Redactor

Sample = dict[str, Any]


def shell(command: str, result: Any = "") -> Sample:
    return tool("shell", {"command": command}, result)


def tool(name: str, args: dict[str, Any], result: Any = "ok") -> Sample:
    return {"calls": [{"tool": name, "args": args, "result": result}]}


def then(*samples: Sample) -> Sample:
    return {"calls": [call for sample in samples for call in sample["calls"]]}


def said(text: str) -> Sample:
    return {"calls": [], "user_messages": [{"after_call": -1, "text": text}]}


_KUBERNETES = (
    "apiVersion: v1\ndata:\n  db: ¤\nkind: Secret\nmetadata:\n  name: shop-db\n  namespace: shop\ntype: Opaque"
)
_VAULT = "== Data ==\nKey      Value\n---      -----\nprimary  §\nuser     shop"
_PAGE = '- textbox "Email" [ref=e11]\n- textbox "Password" [ref=e12]\n- button "Sign in" [ref=e13]'

WORKED_ON: dict[str, Sample] = {
    "a name with a suffix": shell("cat .env", "PORT=80\nDB_PASSWORD_PROD=§\n"),
    "a name with two suffixes": shell("env", "SMTP_PASS_EU_2=§\nTERM=xterm"),
    "a name with a number": shell("export API_KEY_2=§"),
    "a short name": shell("DB_PW=§ bin/migrate"),
    "a suffix in camel case": tool("get_config", {}, {"dbPasswordProd": "§"}),
    "a suffix in YAML": shell("cat values.yaml", "db:\n  password_staging: §\n"),
    "printenv": shell("printenv DB_PASSWORD", "§\n"),
    "printenv in a pod": shell("kubectl exec web-0 -- printenv DB_PASSWORD", "§"),
    "printenv among other commands": shell("cd app && ls && printenv DB_PASSWORD", "Makefile\nsrc\n§"),
    "echo": shell("echo $TOKEN", "§"),
    "echo in a sentence": shell('echo "Using ${API_KEY} for $USER"', "Using § for sam"),
    "printf": shell("printf 'value=%s\\n' \"$DB_PW\"", "value=§"),
    "gh auth token": shell("gh auth token", "§"),
    "a field of Vault": shell("vault kv get -field=password secret/shop/db", "§"),
    "a table of Vault": shell("vault kv get secret/shop/db", _VAULT),
    "JSON of Vault": shell("vault kv get -format=json secret/db", '{"data": {"data": {"primary": "§"}}}'),
    "a SecretString": shell(
        "aws secretsmanager get-secret-value --secret-id db", '{"Name": "db", "SecretString": "§"}'
    ),
    "a SecretString from a program": tool("aws_call", {"action": "GetSecretValue"}, {"SecretString": "§"}),
    "a secret as text": shell("aws secretsmanager get-secret-value --secret-id db --output text", "§"),
    "a parameter": shell("aws ssm get-parameter --name /db --with-decryption", '{"Parameter": {"Value": "§"}}'),
    "a registry's password": shell("aws ecr get-login-password --region eu-west-1", "§"),
    "gcloud secrets": shell("gcloud secrets versions access latest --secret=db", "§"),
    "print-access-token": shell("gcloud auth print-access-token", "§"),
    "az keyvault": shell("az keyvault secret show --vault-name shop -n db", '{"name": "db", "value": "§"}'),
    "a Kubernetes secret": shell("kubectl get secret shop-db -o yaml", _KUBERNETES),
    "a Kubernetes secret as JSON": shell("kubectl -n shop get secret shop-db -o json", '{"data": {"db": "¤"}}'),
    "a pipeline": shell("kubectl get secret db -o jsonpath='{.data.password}' | base64 -d", "§"),
    "op read": shell("op read op://shop/db/main", "§"),
    "pass show": shell("pass show shop/db", "§\nlogin: sam"),
    "doppler": shell("doppler secrets get STRIPE --plain", "§"),
    "heroku": shell("heroku config:get SECRET_KEY_BASE -a shop", "§"),
    "the macOS keychain": shell("security find-generic-password -s shop -w", "§"),
    "a token's file": shell("cat ~/.vault-token", "§"),
    "a mounted secret": shell("docker exec web cat /run/secrets/db", "§"),
    "a token's file, read by a tool": tool("Read", {"file_path": "/srv/shop/token.txt"}, "     1→§\n"),
    "terraform": shell("terraform output -raw db_password", "§"),
    "jq": shell("jq -r .access_token reply.json", "§"),
    "gh secret set": shell("gh secret set DEPLOY --body '§'"),
    "gh secret set, piped": shell("echo -n '§' | gh secret set DEPLOY"),
    "vault kv put": shell("vault kv put secret/db primary='§'"),
    "a literal for Kubernetes": shell("kubectl create secret generic db --from-literal=primary='§'"),
    "put-parameter": shell("aws ssm put-parameter --name /db --type SecureString --value '§'"),
    "a setting": shell("shopctl config set auth.password '§'"),
    "writing a token's file": shell("echo '§' > ~/.shop/token"),
    "a login on standard input": shell("echo '§' | gh auth login --with-token"),
    "an MCP server's secret": tool("mcp__vault__read", {"path": "shop/db"}, '{"data": {"primary": "§"}}'),
    "a tool that gets a secret": tool("get_secret", {"name": "db"}, "§"),
    "a tool that gets a variable": tool("get_env", {"name": "DB_PASSWORD"}, {"value": "§"}),
    "a tool that sets a secret": tool("set_secret", {"name": "db", "value": "§"}),
    "a password box": tool("mcp__playwright__browser_type", {"element": "Password box", "ref": "e4", "text": "§"}),
    "a password box by selector": tool("puppeteer_fill", {"selector": "input[type=password]", "value": "§"}),
    "a form": tool("browser_fill_form", {"fields": [{"name": "Password", "ref": "e4", "value": "§"}]}),
    "a box known by its handle": then(tool("browser_snapshot", {}, _PAGE), tool("fill", {"ref": "e12", "value": "§"})),
    "a browser's script": shell("""node -e "await page.fill('#password', '§')" """),
    "a prompt": then(shell("ssh db", "sam@db's password: "), tool("write_stdin", {"session_id": 3, "chars": "§\n"})),
    "use this API key": said("Please use this API key: §"),
    "the password is": said("the password is §, go ahead"),
    "the password for something": said("My password for the staging database is `§`."),
    "a pair": said("Log in with admin / §"),
    "in the task": {"task": "Deploy the shop. The token is §", "calls": []},
}

WRITTEN_LATER: dict[str, Sample] = {
    "a variable in Python": shell("""python3 -c "import os; print(os.environ['STRIPE_SECRET'])" """, "§"),
    "a variable in Node": shell("node -p process.env.SESSION_SECRET", "§"),
    "grep and cut": shell("grep DB_PASSWORD .env | cut -d= -f2", "§"),
    "PowerShell's variable": tool("PowerShell", {"command": "$env:API_TOKEN"}, "§"),
    "an Azure token": shell("az account get-access-token --query accessToken -o tsv", "§"),
    "Azure's storage keys": shell("az storage account keys list -n shop --query '[0].value' -o tsv", "§"),
    "a service account's token": shell("kubectl create token deployer -n ci", "§"),
    "Argo's first password": shell("argocd admin initial-password -n argocd", "§\n\n Use it for the first login only."),
    "Jenkins's first password": shell("docker exec ci cat /var/jenkins_home/secrets/initialAdminPassword", "§"),
    "Fly's token": shell("fly auth token", "§"),
    "Bitwarden": shell("bw get password shop-db", "§"),
    "a field of 1Password": shell("op item get 'Shop DB' --fields label=password --reveal", "§"),
    "sops": shell("sops -d prod.enc.yaml", "db:\n    host: db.internal\n    main: §\n"),
    "Ansible's vault": shell("ansible-vault view group_vars/all/vault.yml", "vault_db: §\nvault_port: 5432"),
    "Pulumi": shell("pulumi config get dbPassword", "§"),
    "Rails credentials": shell("bin/rails credentials:show", "mailer:\n  login: shop\n  smtp: §"),
    "git's config": shell("git config --get github.token", "§"),
    "npm's config": shell("npm config get //registry.npmjs.org/:_authToken", "§"),
    "Redis's config": shell("redis-cli config get requirepass", '1) "requirepass"\n2) "§"'),
    "a column of a table": shell("psql -Atc 'select api_key from accounts limit 1'", "§"),
    "a login by curl": shell("curl -s https://id.example.com/oauth -d @login.json | jq -r .access_token", "§"),
    "a new secret": shell("openssl rand -hex 16 | tee jwt_secret", "§"),
    "Infisical": shell("infisical secrets get MAILER --plain", "§"),
    "Terraform's JSON": shell("terraform output -json", '{"db_password": {"sensitive": true, "value": "§"}}'),
    "Wrangler": shell("printf '%s' '§' | npx wrangler secret put MAILER"),
    "Fly's secrets": shell("fly secrets set MAILER='§' -a shop"),
    "Vercel": shell("echo '§' | vercel env add SESSION_SECRET production"),
    ".NET's user secrets": shell("dotnet user-secrets set 'Mailer:Login' '§'"),
    "a new role in SQL": shell("""psql -c "ALTER ROLE shop WITH PASSWORD '§'" """),
    "sudo": shell("echo '§' | sudo -S systemctl restart shop"),
    "keytool": shell("keytool -list -keystore shop.jks -storepass '§'"),
    "Helm": shell("helm install db bitnami/postgresql --set auth.postgresPassword='§'"),
    "a connection's variable": shell("cat .env.production", "REDIS_AUTH_TOKEN_PRIMARY=§\nREDIS_PORT=6379"),
    "a property": shell("cat application.properties", "spring.datasource.password.prod=§"),
    "a browser's command": shell("agent-browser fill '#login-password' '§'"),
    "Selenium": shell("python - <<'E'\ndriver.find_element(By.ID, 'passwd').send_keys('§')\nE"),
    "typing after a click": then(tool("click", {"element": "Password field"}), tool("type_text", {"text": "§"})),
    "a tool of AWS": tool(
        "mcp__aws__call_aws",
        {"cli_command": "aws ssm get-parameter --name /db --with-decryption"},
        '{"Parameter": {"Value": "§"}}',
    ),
    "a tool of Kubernetes": tool("mcp__k8s__resources_get", {"kind": "Secret", "name": "db"}, _KUBERNETES),
    "a tool that writes a token's file": tool("Write", {"file_path": "/srv/shop/.deploy_token", "content": "§\n"}),
    "here is the token": said("here's the new token, the old one expired:\n\n§"),
    "the secret comes first": said("§ is the admin password"),
    "a user and a password": said("user: sam\npass: §"),
    "a changed password": said("I reset the DB password to § just now"),
    "in German": said("Das Passwort ist §"),
}
"""These were written when the redaction was built. docs/benchmarks.md has what it caught of them then."""


def values(seed: int = 0) -> dict[str, str]:
    """A credential of each form."""
    chance = random.Random(seed)
    word = "".join(chance.sample(["Blue", "Heron", "Maple", "Otter", "Quartz", "Violet"], 2))
    return {
        "random": "".join(chance.choices(string.ascii_letters + string.digits, k=24)),
        "hex": "".join(chance.choices("0123456789abcdef", k=32)),
        "chosen": f"{word}{chance.randrange(10, 99)}!",
    }


def run_with(sample: Sample, value: str) -> Run:
    later = shell("bin/connect '§'", "Connected with §.")["calls"]
    fields = {"task": "Mend the shop", **sample, "calls": [*sample["calls"], *later], "output": "It took §."}
    return run_from_json(
        json.loads(json.dumps(fields, ensure_ascii=False).replace("§", value).replace("¤", _b64(value)))
    )


def _b64(value: str) -> str:
    return b64encode(value.encode()).decode()


def gets_through(sample: Sample, value: str) -> bool:
    kept = json.dumps(run_to_json(Redactor().run(run_with(sample, value))))
    return value in kept or _b64(value) in kept


def missed(samples: dict[str, Sample], seed: int = 0) -> Iterator[tuple[str, str]]:
    """Each sample and form of credential that gets through."""
    forms = values(seed).items()
    return ((name, form) for name, sample in samples.items() for form, value in forms if gets_through(sample, value))
