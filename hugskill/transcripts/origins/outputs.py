"""Pick the credentials out of what a command or a tool gave back."""

import binascii
import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from hugskill.text import parsed, printable
from hugskill.transcripts.origins.wording import words_in
from hugskill.transcripts.secrets.names import names_a_secret
from hugskill.transcripts.secrets.values import is_location, is_placeholder, is_random, is_varied

_HOLDS_THE_VALUE = frozenset(
    "value stringdata data secretstring secretbinary plaintext payload computed raw result stdout output text".split()
)
_DESCRIBES = frozenset(
    "id ids uid uuid arn name names namespace version versions stages time timestamp date created updated modified at "
    "expires type kind path url uri host hostname port user username email region engine database dbname accessor "
    "etag checksum crc description label labels title reference duration metadata".split()
)
"""The last words of the keys under which a store says which secret this is, and not what it is."""
_STATUS = re.compile(
    r"(?i)(?:un|not[-_]?)?(?:set|defined|found|configured|present)|missing|empty|exists|done|okay|success|failed|error"
    r"|nil|.*:|[-=_*#]+|[\d.]+m?s|v?\d+(?:\.\d+){1,3}"
)
_AN_ID = re.compile(r"[\da-f]{7,12}|[\da-f]{40}|[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}|\d{4}-\d\d-\d\d.*")
_ENTRY = re.compile(r"""([ \t│|]*)(?:export )?"?([\w./-]+)"?(?: ?[:=] *| *[│|] +| {2,}|\t)(\S*)[ │|]*(?:[│|].*)?""")
_LINE_NUMBER = re.compile(r"(?m)^ *\d+(?:[\t→]|\) )")
_SHORTEST, _LONGEST_PHRASE, _FEW_LINES = 4, 200, 30


def could_be_secret(value: str) -> bool:
    """Say whether a value that stands where a credential does is one, and no stand-in, path or word of status."""
    is_other = len(value) < _SHORTEST or "[redacted" in value or _STATUS.fullmatch(value) or is_location(value)
    return not is_other and not is_placeholder(value)


def looks_drawn(value: str) -> bool:
    """Say whether a value looks like a credential by itself: random, and no commit, UUID or time."""
    is_code = re.search(r"[(\[{<].*[)\]}>]|[,;(\[{]$|^[\w.-]+=[^=]|\.[A-Za-z]{1,4}(?::\d+)*$|::", value[:256])
    return is_random(value) and not is_code and not _AN_ID.fullmatch(value) and could_be_secret(value)


def lines_of(result: Any) -> list[str]:
    """Return the lines of a result that is text, without colours, line numbers and blank lines."""
    if type(result) is int:
        return [str(result)]
    text = _LINE_NUMBER.sub("", printable(result)) if isinstance(result, str) else ""
    return [line.rstrip() for line in text.split("\n") if line.strip()]


def values_alone(result: Any, is_all: bool, is_asked_for: bool = True) -> Iterator[str]:
    """Yield the credentials that stand on a line of their own.

    With `is_all`, nothing else was printed, so that a single line is the credential even if it reads as words.
    Unless one `is_asked_for`, the call has only mentioned one, and a line must look like one.
    """
    lines = [_unquoted(line.strip()) for line in lines_of(result)]
    if is_all and is_asked_for and len(lines) == 1 and _is_a_phrase(lines[0]):
        yield lines[0]
    for line in lines if is_asked_for or len(lines) <= _FEW_LINES else ():
        if " " in line or "\t" in line or re.match(r"[A-Za-z_]\w*=[^=]|[{\[]\"", line):
            continue
        if is_asked_for and is_all:
            is_secret = could_be_secret(line) and (len(lines) == 1 or is_varied(line))
        else:
            is_secret = looks_drawn(line) or ((is_asked_for or (is_all and len(lines) == 1)) and _is_a_password(line))
        if is_secret:
            yield line


def _unquoted(value: str) -> str:
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] in "'\"" else value


def _is_a_phrase(line: str) -> bool:
    """Say whether a line with spaces is a passphrase. A program's message has a capital, a colon or a telling word."""
    is_a_message = re.search(r"^[A-Z][a-z]* |: |\.$|(?i:\b(?:not?|is|was|error|failed|set|found|output)\b)", line)
    return " " in line and len(line) <= _LONGEST_PHRASE and not is_a_message and could_be_secret(line)


def _is_a_password(line: str) -> bool:
    """Say whether a word among other output is a password that a person chose, and not a name or a number."""
    is_mixed = re.search(r"[A-Za-z]", line) and re.search(r"\d|[!@#$%^&*]", line)
    is_a_name = re.search(r"\.[A-Za-z]{1,4}$|/|^[a-z]+(?:[-_][a-z]+)*[-_]v?\d+$", line[:256]) or _AN_ID.fullmatch(line)
    return bool(is_mixed) and len(line) >= 7 and not is_a_name and could_be_secret(line)


def values_stored(result: Any) -> Iterator[str]:
    """Yield the credentials in what a secret store printed as JSON, YAML, a table or a list of variables."""
    value = parsed(result)
    for holder, key, text in _in_json(value, "", "") if isinstance(value, dict | list) else _in_lines(result):
        words, is_data = words_in(key) or [""], holder in ("data", "stringData")
        if words[-1] in _DESCRIBES or holder in ("metadata", "labels", "tags") or not could_be_secret(text):
            continue
        is_the_value = "".join(words) in _HOLDS_THE_VALUE or names_a_secret(key)
        if (
            (is_the_value and "\n" not in text)
            or looks_drawn(text)
            or _is_a_password(text)
            or (is_data and "=" in text)
        ):
            yield text
            yield from decoded(text)


def _in_json(value: Any, holder: str, key: str) -> Iterator[tuple[str, str, str]]:
    """Yield each string with its key, and with the key of the object that holds it."""
    if isinstance(value := parsed(value), dict):
        label = next((one for name in ("label", "name", "id") if isinstance(one := value.get(name), str)), "")
        for name, item in value.items():
            # In a list of fields, the label says whether this one is the user's name or the password.
            is_a_field = name == "value" and key == "fields" and (words_in(label) or [""])[-1] in _DESCRIBES
            yield from _in_json(item, key, label if is_a_field else name)
    elif isinstance(value, list):
        for item in value:
            yield from _in_json(item, holder, key)
    elif isinstance(value, str):
        yield holder, key, value.strip()


def _in_lines(result: Any) -> Iterator[tuple[str, str, str]]:
    """Do as `_in_json` does for lines of a key and a value. A key with no value holds those indented under it."""
    holder, depth = "", 0
    for line in lines_of(result):
        if isinstance(inner := parsed(line), dict):
            yield from _in_json(inner, "", "")
        elif entry := _ENTRY.fullmatch(line):
            if not entry[3]:
                holder, depth = entry[2], len(entry[1])
            else:
                yield holder if len(entry[1]) > depth else "", entry[2], _unquoted(entry[3].removesuffix(","))


def decoded(value: str) -> Iterator[str]:
    """Yield the text that a value holds in base64, if it does and that could be a credential."""
    with suppress(binascii.Error, ValueError):
        text = b64decode(value, validate=True).decode("ascii").strip()
        if text.isprintable() and could_be_secret(text):
            yield text
