"""Mask what tells who a person is, in text and in JSON. One value always gets the same mask, so Rules still bind."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from hugskill.text import parsed

_CUSTOMERS = ("user", "customer", "account", "member", "patient", "passenger", "subscriber")
_FIELDS = {
    "phone": r"(?:tele|cell)?phone(?:[ _-]?(?:number|no))?|mobile(?:[ _-]?number)?|msisdn",
    "birth-date": r"dob|date[ _-]?of[ _-]?birth|birth[ _-]?(?:date|day)|born(?: on)?",
    "card": r"(?:card|cc)[ _-]?(?:number|num|no)|last[ _-]?(?:four|4)(?: digits)?|cv[vc]|(?:ending|ends) (?:in|with)",
    "customer": rf"(?:{'|'.join(_CUSTOMERS)})[ _-]?(?:ids?|number|no)",
    "name": r"(?:first|last|full|given|family|sur|customer)[ _-]?name",
    "address": r"address[ _-]?(?:line)?[ _-]?[12]|street(?:[ _-]?address)?",
}
"""The names under which each kind of value stands, as a key in JSON or as words in a text."""
_KEY = {kind: rf"(?i)(?:^|[\W_]|(?-i:(?<=[a-z])(?=[A-Z])))(?:{names})s?$" for kind, names in _FIELDS.items()}
_PEOPLE = ("user", "users", "customer", "customers")
"""The `id` of an object under one of these keys is a customer's."""

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = (
    rf"\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}"
    rf"|\d\d?(?:st|nd|rd|th)? (?:of )?{_MONTH},? \d{{4}}"
)
_VALUES = {
    "phone": r"\+?\(?\d[\d ().-]{5,18}\d",
    "birth-date": _DATE,
    "card": r"\d(?:[ -]?\d){2,18}",
    "customer": r"(?=[\w-]{0,60}\d)\w[\w-]{1,60}",
}
_BETWEEN = r"""(?:[\s"'`*:=#(\\]|\b(?:is|was|it's)\b){1,8}"""
_MASK = rf"\bmasked-(?P<kind>email|{'|'.join(_FIELDS)})-\d+\b"
_NAMED = {
    kind: rf"(?i)(?<![a-z])(?:{_FIELDS[kind]}){_BETWEEN}(?!masked-)(?P<value>{value})(?!\w)"
    for kind, value in _VALUES.items()
}
_DOMAIN = r"(?:[\w-]{1,63}\.){1,6}[A-Za-z]{2,24}"
_SHAPES = {
    "email": [rf"(?<![\w.+%-])(?P<value>\w[\w.+%-]{{0,63}}(?:@|%40)(?!\dx\.){_DOMAIN})(?![\w-]|:\S)"],
    "card": [r"(?<![\w.-])(?P<value>[2-6]\d{3}(?:[ -]?\d){9,15})(?![\w-]|\.\d)"],
    "phone": [
        r"(?<![\w.+/-])(?P<value>\+[1-9](?:[ .-]?\(?\d\)?){8,14})(?![\w-]|[.:]\d)",
        r"(?<![\w./-])(?P<value>(?:1-)?(?:\(\d{3}\) ?|\d{3}[-.])\d{3}[-.]\d{4})(?![\w-]|\.\d)",
    ],
}
_NO_PERSON = r"(?i)(?:git|no-?reply)@"
_BEFORE_A_HOST = (
    r"(?:://(?:[^\s/]*:)?|\b(?:scp|rsync) [^\n|;&]{0,120}"
    r"""|\b(?:ssh|sftp|mosh)(?: -\S+(?: [^\s-]\S*)?){0,8} ["']?)$"""
)
"""What follows this is an account on a machine, and no mail address."""
_DISTINCT, _TELLING_START = 5, 4


class Masker:
    """Replaces each personal value with a mask such as `masked-email-1`, numbered in the order of first sight.

    A mask tells nothing of its value. Masks that are in a text already are numbered anew, unless `keeps_masks`.
    """

    def __init__(self, keeps_masks: bool = False) -> None:
        self._keeps_masks = keeps_masks
        self._masks: dict[tuple[str, str], str] = {}
        self._counts = Counter[str]()
        self._known: dict[str, str] = {}

    def notice(self, values: Iterable[tuple[str, str]]) -> None:
        """Remember what `values_in` has found, so as to mask it also where nothing says what it is.

        A value such as `7` or `admin` is passed over, since the same word often means something else.
        """
        for kind, value in values:
            is_distinct = _has_digit(value) and len(value) >= _DISTINCT - (not value.isdigit())
            if is_distinct or kind == "email" or (kind == "name" and len(value) > 2):
                self._known.setdefault(value, kind)

    def value(self, value: Any, key: str = "", above: str = "") -> Any:
        """Return a JSON value with its personal values masked. `key` is its name, and `above` that of its object."""
        if isinstance(value, dict):
            return {self.text(name): self.value(item, name, key) for name, item in value.items()}
        if isinstance(value, list):
            return [self.value(item, key, above) for item in value]
        if (inner := parsed(value)) is not value:
            return value if (safe := self.value(inner, key)) == inner else json.dumps(safe, ensure_ascii=False)
        if kind := _kind_under(key, above, value):
            return self._mask(kind, str(value))
        return self.text(value) if isinstance(value, str) else value

    def text(self, text: str) -> str:
        """Return a text with its personal values masked."""
        known = (
            (*found.span(), kind)
            for value, kind in self._known.items()
            if value in text
            for found in re.finditer(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", text)
        )
        pieces, done = [], 0
        for start, end, kind in sorted(
            [*_spans_in(text), *known, *self._cut_short(text)], key=lambda span: (span[0], -span[1])
        ):
            if start >= done:
                pieces += [text[done:start], self._mask(kind, text[start:end])]
                done = end
        return "".join([*pieces, text[done:]]) if pieces else text

    def _cut_short(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Yield the span and the kind of each known value of which only the start is left, before an ellipsis."""
        for end in (found.start() for found in re.finditer("…", text)):
            for value, kind in self._known.items():
                start = text.rfind(value[:_TELLING_START], max(0, end - len(value)), end)
                if start >= 0 and kind != "name" and value.startswith(text[start:end]):
                    yield start, end, kind

    def _mask(self, kind: str, value: str) -> str:
        if (found := re.fullmatch(_MASK, value)) and self._keeps_masks:
            return value
        kind = found["kind"] if found else kind
        # A number is the same however it is spaced, and an address also when it stands in a URL.
        same = re.sub(r"\D", "", value) if kind in ("phone", "card") and not found else value.replace("%40", "@")
        if (kind, same) not in self._masks:
            self._counts[kind] += 1
            self._masks[kind, same] = f"masked-{kind}-{self._counts[kind]}"
        return self._masks[kind, same]


def masked(text: str) -> str:
    """Return a text with its personal values masked, numbered within this text alone."""
    return Masker().text(text)


def _has_digit(text: str) -> bool:
    return bool(re.search(r"\d", text))


def _spans_in(text: str) -> Iterator[tuple[int, int, str]]:
    """Yield the start, the end and the kind of each value that its shape, or the words before it, show."""
    if not re.search(r"[\d@]", text):
        return
    yield from ((*found.span(), found["kind"]) for found in re.finditer(_MASK, text))
    for kind in _NAMED:
        yield from ((*found.span("value"), kind) for found in re.finditer(_NAMED[kind], text))
    for kind in _SHAPES:
        yield from ((*found.span("value"), kind) for found in _shaped_like(kind, text))


def _shaped_like(kind: str, text: str) -> Iterator[re.Match[str]]:
    """Yield the values in a text that have a shape of this kind, and are a person's."""
    for pattern in _SHAPES[kind]:
        for found in re.finditer(pattern, text):
            if _is_personal(kind, found["value"], text[max(0, found.start() - 140) : found.start()]):
                yield found


def _is_personal(kind: str, value: str, before: str) -> bool:
    if kind == "email":
        return not re.match(_NO_PERSON, value) and not re.search(_BEFORE_A_HOST, before)
    return kind != "card" or _has_check_digit(re.sub(r"\D", "", value))


def _has_check_digit(digits: str) -> bool:
    """Say whether a number passes the Luhn test, as that of every payment card does."""
    weighed = (int(digit) * (1 + at % 2) for at, digit in enumerate(reversed(digits)))
    return sum(number // 10 + number % 10 for number in weighed) % 10 == 0


def _kind_under(key: str, above: str, value: Any) -> str | None:
    """Return the kind of personal value that a plain value is by its key, if it is one."""
    if not key or isinstance(value, bool) or not isinstance(value, str | int) or value == "":
        return None
    kind = "customer" if key == "id" and above.lower() in _PEOPLE else _kind_of_key(key)
    return kind if kind in ("customer", "name", "address") or _has_digit(str(value)) else None


@lru_cache(maxsize=1 << 10)
def _kind_of_key(key: str) -> str | None:
    return next((kind for kind, pattern in _KEY.items() if re.search(pattern, key)), None)


def values_in(value: Any, key: str = "", above: str = "") -> Iterator[tuple[str, str]]:
    """Yield the kind and the text of each personal value that a key names, and of each id and address in text."""
    value = parsed(value)
    if isinstance(value, dict):
        for name, item in value.items():
            yield from values_in(item, name, key)
    elif isinstance(value, list):
        for item in value:
            yield from values_in(item, key, above)
    elif kind := _kind_under(key, above, value):
        yield kind, str(value)
    elif isinstance(value, str):
        yield from _values_in_text(value)


def _values_in_text(text: str) -> Iterator[tuple[str, str]]:
    """Yield the customers' ids and the mail addresses in a text. Few texts have one, so a quick look comes first."""
    lowered = text.lower()
    if any(word in lowered for word in _CUSTOMERS):
        yield from (("customer", found["value"]) for found in re.finditer(_NAMED["customer"], text))
    if "@" in text:
        yield from (("email", found["value"]) for found in _shaped_like("email", text))
