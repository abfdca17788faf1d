"""Find the credentials that a command line hands over: to a secret store, a login, a file or a page."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from hugskill.shell import Command
from hugskill.transcripts.origins.commands import ECHOES, leading_words
from hugskill.transcripts.origins.outputs import could_be_secret, looks_drawn
from hugskill.transcripts.origins.tools import typed_in_code
from hugskill.transcripts.origins.wording import (
    STORES,
    WRITES,
    is_secret_file,
    is_secret_label,
    mentions_a_secret,
)
from hugskill.transcripts.secrets.names import is_secret_field, names_a_secret
from hugskill.transcripts.secrets.values import is_varied

_VALUE_OPTIONS = "--body -b --value --secret-string --secret-binary --plaintext --data -w --string-value".split()
_PUBLIC_NAME = re.compile(r"(?i)(?:user(?:name)?|host|port|name|region|env|ttl|id)$")


def given_in(line: str, commands: Sequence[Command]) -> Iterator[str]:
    """Yield the credentials that are spelled out on a command line."""
    yield from typed_in_code(line)
    for command in commands:
        yield from (value for value in _given_to(command) if could_be_secret(value) and not value.startswith("@"))


def _given_to(command: Command) -> Iterator[str]:
    program, operands = command.program, command.operands
    if program in (*ECHOES, "cat", "tee"):
        if any(map(is_secret_file, operands if program == "tee" else command.writes)):
            texts = operands[-1:] if program in ECHOES else _input_of(command)
            yield from (text for text in texts if not re.search(r"\s", text))
        return
    words = leading_words(command)
    is_named = any(mentions_a_secret(word) for word in operands if " " not in word)
    is_a_store = bool(words & STORES) or program in ("pass", "gopass") or "SecureString" in operands
    if words & WRITES and program != "git" and (is_a_store or is_named):
        yield from _stored_by(command, is_all_secret=is_a_store)
    elif words & {"fill", "type"}:
        yield from (text for label, text in pairwise(operands[1:]) if is_secret_label(label))
    elif program == "chpasswd":
        yield from (entry.partition(":")[2] for text in _input_of(command) for entry in text.split("\n"))
    elif "login" in words or "passwd" in words or ("sudo" in command.argv[:1] and "-S" in command.flags):
        yield from (entry for text in _input_of(command) for entry in text.split("\n"))
        yield from (word for word in operands[1:2] if program == "vault" and looks_drawn(word))
    elif program == "htpasswd" and "-b" in command.flags:
        yield from operands[-1:]


def _stored_by(command: Command, is_all_secret: bool) -> Iterator[str]:
    """Yield the values that a command stores. In a secret store each is a credential, and elsewhere the named one."""
    options = command.options
    given = [value for name in _VALUE_OPTIONS for value in options.get(name, ())]
    # JSON is searched by its keys, and the body of a pull request is no credential.
    yield from (text for text in (*given, *_input_of(command)) if is_all_secret or not re.search(r"[\s{]", text))
    for word in (*command.operands, *options.get("--from-literal", ())) if is_all_secret else ():
        name, _, value = word.partition("=")
        if re.fullmatch(r"[\w.-]+", name) and not _PUBLIC_NAME.search(name) and is_varied(value):
            yield value
    # As in `secrets set NAME VALUE`, where the name is the first word after the verb.
    verb, _, value = ("", "", "", *command.operands)[-3:]
    if is_all_secret and verb == "set" and command.args[-3] == verb and "=" not in value and is_varied(value):
        yield value
    for name, value in pairwise(command.args):
        is_a_variable = is_all_secret and re.fullmatch(r"[A-Z][A-Z\d_]+", name) and not _PUBLIC_NAME.search(name)
        last = name.rpartition(".")[2]
        is_named = last not in STORES and names_a_secret(last) and is_secret_field(last, value)
        if (is_a_variable or is_named) and not value.startswith("-") and is_varied(value):
            yield value


def _input_of(command: Command) -> list[str]:
    """Return the texts that a command is fed by `echo`, a here-document or a here-string."""
    echoed = [argv[-1].removesuffix("\\n") for argv in command.fed_by if len(argv) > 1 and argv[0] in ECHOES]
    return [text.strip() for text in (*echoed, command.stdin) if text]
