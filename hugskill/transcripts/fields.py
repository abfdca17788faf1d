"""Read single fields as people and programs write them."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from hugskill.errors import BadInput
from hugskill.runs import Outcome, Usage
from hugskill.text import as_text, one_line
from hugskill.transcripts.redaction import Redactor

_OUTCOME_WORDS: dict[Outcome, str] = {
    "success": "success successful succeeded pass passed ok resolved true yes 1 1.0",
    "failure": "failure fail failed error unresolved false no 0 0.0",
    "unknown": "unknown none null n/a na ?",
}
_OUTCOMES = {word: outcome for outcome, words in _OUTCOME_WORDS.items() for word in words.split()}
_LONG_WORD = 16
_DATE_FORMATS = ("%Y/%m/%d", "%Y.%m.%d", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y")
_LONGEST_TIME = 80
_STORED_TIME = re.compile(
    r"2\d{3}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)"
    r"T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{3}Z",
    re.ASCII,
)
"""A time that exists in any year, and is already in the form that a Run has."""
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})\b,?")
_TIME_FORMATS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %H:%M:%S%z", " %H:%M:%S %z", " %I:%M %p", " %I:%M:%S %p")


def keyword_of(value: Any) -> str:
    """Return a keyword such as a role in lower case, however it was typed, or "" if there is none."""
    word = "" if value is None else str(value)
    # An unknown word is reported, and in lower case a token would no longer be known for one.
    word = word if len(word) < _LONG_WORD else Redactor().message(word)
    return unicodedata.normalize("NFKC", word).strip().removesuffix(".").lower()


def _quoted(value: Any) -> str:
    return one_line(repr(Redactor().value(value)), 40)


def outcome_of(value: Any) -> Outcome:
    """Read an outcome from any of its usual spellings."""
    word = keyword_of(value) or "unknown"
    if word not in _OUTCOMES:
        raise BadInput(f"{_quoted(value)} is not an outcome", "Use success, failure or unknown.")
    return _OUTCOMES[word]


def time_of(value: Any) -> str | None:
    """Return a time as ISO 8601 in UTC. One without a zone is taken as UTC, so that two clones agree."""
    if value is None or value == "":
        return None
    if isinstance(value, str) and _STORED_TIME.fullmatch(value):
        return value
    for moment in _readings(str(value).strip()):
        aware = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
        if 1 < aware.year < 9999 and 1 < (utc := aware.astimezone(UTC)).year < 9999:
            return utc.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    raise BadInput(f"the time {_quoted(value)} is unclear", "Write it as 2026-03-01T10:00:00Z.")


def optional_time(value: Any) -> str | None:
    """Return a time as `time_of` does, or None if it is unclear. A timestamp is not worth losing a transcript over."""
    try:
        return time_of(value)
    except BadInput:
        return None


def _readings(text: str) -> Iterator[datetime]:
    if len(text) > _LONGEST_TIME:
        return
    if text.replace(".", "", 1).isdecimal():
        # Seconds since 1970, or their thousandths, millionths or billionths.
        readings = (float(text) / 1000**power for power in range(4))
        yield from (datetime.fromtimestamp(seconds, UTC) for seconds in readings if 1e9 <= seconds < 1e10)
    text = text.removesuffix(" UTC")
    if found := _YEAR_LAST.match(text):
        first, second = int(found[1]), int(found[3])
        # Only dots, or a number too large for a month, tell which comes first.
        if found[2] != "." and first != second and max(first, second) <= 12:
            return
        day, month = (second, first) if second > 12 else (first, second)
        text = f"{found[4]}/{month}/{day}{text[found.end() :].replace('T', ' ', 1)}"
    with suppress(ValueError, OverflowError):
        yield datetime.fromisoformat(text.upper())
    # strptime compiles a pattern for each layout that it tries, so only those with the right marks are tried.
    times = [time for time in _TIME_FORMATS if 0 <= text.count(":") - time.count(":") <= ("%z" in time)]
    days = [day for day in _DATE_FORMATS if all(mark in text for mark in re.sub("%.| ", "", day))]
    for layout in (*(day + time for day in days for time in times if re.search(r"\d{4}", text)), "email"):
        with suppress(ValueError, OverflowError):
            yield parsedate_to_datetime(text) if layout == "email" else datetime.strptime(text, layout)


def text_of(content: Any) -> str:
    """Return the text of a message whose content is a string or a list of blocks."""
    if content is None:
        return ""
    if not isinstance(content, list):
        return as_text(content)
    return "\n".join(filter(None, map(_block_text, content)))


def _block_text(block: Any) -> str:
    if not isinstance(block, dict):
        return as_text(block)
    if isinstance(block.get("text"), str):
        return str(block["text"])
    return "[image]" if str(block.get("type")).startswith(("image", "input_image")) else ""


def name_of(value: Any) -> str | None:
    """Return an id or a name as text, also if it was written as a number, or None if it is empty."""
    if isinstance(value, str):
        return value.strip() or None
    return str(value) if isinstance(value, (int, float)) else None


def dig(value: Any, *keys: str) -> Any:
    """Follow keys into nested objects, and return None if one is missing."""
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def objects(value: Any) -> list[dict[str, Any]]:
    """Return the items of a list that are objects. Anything that is not a list has none."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def usage_of(counts: Any, *names: str) -> Usage | None:
    """Read a host's counts of tokens, whose `names` are in the order of Usage's fields. None if it has none."""
    values = map(counts.get, names) if isinstance(counts, dict) else ()
    numbers = list(map(_count_of, values))
    return Usage(*numbers) if any(numbers) else None


def _count_of(value: Any) -> int:
    number = int(value) if isinstance(value, str) and value.isdecimal() and len(value) < 20 else value
    return int(number) if type(number) in (int, float) and 0 <= number < 1 << 40 else 0


def without_cached(usage: Usage) -> Usage:
    """Take the cached tokens out of the input, for a host that counts them in both."""
    return usage._replace(input_tokens=max(0, usage.input_tokens - usage.cache_read_tokens - usage.cache_write_tokens))
