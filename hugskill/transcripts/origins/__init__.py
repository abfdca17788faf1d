"""Recognise a credential by where it came from: the command that printed it, or the field that it was typed into.

Such a value has no shape of its own and no name beside it, so the patterns in `secrets` cannot find it.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from hugskill.runs import SHELL, Call
from hugskill.transcripts.origins.tools import passed_through
from hugskill.transcripts.origins.wording import STORES, words_in
from hugskill.transcripts.secrets.names import names_a_secret

_HINTS = ("pass", "pw", "secret", "token", "key", "cred", "vault", "decrypt", "doppler", "secure")
_OTHER_SIGNS = (
    "op read",
    "op item",
    "bw get",
    "sops ",
    "gpg",
    "age -d",
    "openssl ",
    "sudo -s",
    "kms ",
    " keys list",
    ".key",
    " fill ",
)
_TELLING_WORDS = STORES | {
    "password",
    "passwd",
    "chpasswd",
    "htpasswd",
    "gopass",
    "lpass",
    "decrypt",
    "decryption",
    "secure",
}
_RUNS_PASS = re.compile(r"(?:^|[;&|(] ?)pass [\w-]|\.pgpass|[#=\"']pass\b")
_NAME = re.compile(r"[\w-]+")


def disclosed_by(call: Call, earlier: Iterable[Call] = ()) -> list[str]:
    """Return the credentials that a call asked for and got, or that it handed over.

    `earlier` has the calls before it, newest first. It is read only to see which field of a page is meant.
    """
    found = [] if call.tool == SHELL else passed_through(call, earlier)
    # A server's tool can run a command line too.
    line = call.args.get("command") or call.args.get("cli_command")
    if isinstance(line, str) and _speaks_of_a_secret(line):
        from hugskill.shell import parse
        from hugskill.transcripts.origins.arguments import given_in
        from hugskill.transcripts.origins.commands import printed_by

        with suppress(RecursionError):
            found += [*given_in(line, parse(line)), *printed_by(call, parse(line))]
    return found


def _speaks_of_a_secret(line: str) -> bool:
    """Say whether a command line is worth parsing, which few are."""
    lowered = line.lower()
    if any(map(lowered.__contains__, _OTHER_SIGNS)):
        return True
    if not any(map(lowered.__contains__, _HINTS)):
        return False
    return any(map(_is_telling, set(_NAME.findall(line)))) or bool(_RUNS_PASS.search(line))


@lru_cache(maxsize=1 << 14)
def _is_telling(name: str) -> bool:
    has_a_hint = any(map(name.lower().__contains__, _HINTS))
    return has_a_hint and (names_a_secret(name) or not _TELLING_WORDS.isdisjoint(words_in(name)))
