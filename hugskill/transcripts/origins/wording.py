"""Tell from a name, a path or a label whether it is about a credential."""

import re
from functools import lru_cache

from hugskill.transcripts.secrets.names import names_a_secret

READS = frozenset(
    "get read show view access print output reveal decrypt fetch lookup retrieve find download export cat".split()
)
WRITES = frozenset("set put create add update patch insert store write save rotate".split())
STORES = frozenset("secret secrets secretsmanager keyvault vault keychain keyring doppler".split())
"""What a program, a subcommand or a tool is called whose values are all credentials, whatever their names."""
_PLAIN_FILE = re.compile(r"(?i)\.(?:txt|secret|dat|b64|prod|production|staging|dev|local)$")
_SOURCE = (".py", ".go", ".ts", ".tsx", ".js", ".md", ".rs", ".java")
_SECRET_FOLDER = re.compile(r"(?:^|/)(?:run/secrets|\.secrets?|\.tokens?)/[^/]")
_SECRET_FIELD = re.compile(
    r"(?i)pass(?:word|wd|phrase|code)|(?<![a-z])(?:pass|pwd?|pin|otp|cv[cv]|secret|token)(?![a-z])"
    r"|(?:api|access|secret|license)[-_ ]?key|(?:verification|security|recovery|one.time|2fa|mfa)[-_ ]?code"
)
_LONGEST_NAME = 200


def words_in(name: str) -> list[str]:
    """Split a name such as `getSecretValue` or `config:get` into its words, in lower case."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name[:_LONGEST_NAME])]


def mentions_a_secret(text: str) -> bool:
    """Say whether a short text, such as `.data.password` or `-field=api_key`, has a credential's name in it."""
    return any(map(names_a_secret, re.findall(r"[A-Za-z][\w-]*", text[:_LONGEST_NAME])))


@lru_cache(maxsize=4096)
def is_secret_file(path: str) -> bool:
    """Say whether a file is named as one that holds a single credential, such as `.vault-token` or `password.txt`."""
    if path.endswith(_SOURCE):
        return False
    path = path.replace("\\", "/")
    name = _PLAIN_FILE.sub("", path.rpartition("/")[2])
    last = name.rpartition(".")[2]
    return last in ("key", "pgpass") or names_a_secret(last) or bool(_SECRET_FOLDER.search(path))


def is_secret_label(label: str) -> bool:
    """Say whether the label or the selector of a form's field shows that a credential is typed into it."""
    return bool(_SECRET_FIELD.search(label[:_LONGEST_NAME]))
