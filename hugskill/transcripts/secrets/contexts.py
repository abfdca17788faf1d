"""Credentials that are known by their place: in a key file, a URL, a header, a command or a sentence."""

import re
from collections.abc import Callable, Container, Iterator
from typing import NamedTuple

from hugskill.transcripts.secrets.values import Span, is_literal, is_random, is_varied


class _Place(NamedTuple):
    kind: str
    pattern: str
    """It begins where its keyword does. Its last matched group, if any, is the secret."""
    accepts: Callable[[str], bool] = bool
    begins_earlier: bool = False
    """Such a pattern is tried on the whole text."""


def _is_password(value: str) -> bool:
    return is_varied(value) and is_literal(value)


def _is_drawn(value: str) -> bool:
    return is_random(value) and is_literal(value)


_IS = r"""(?: is:?|:)\s{1,4}["'`]?([\w+/=.~-]{11,255}[\w=])(?![\w(])"""
_WORD = r"""(?:'([^'\n]{4,256})'|"([^"\n]{4,256})"|["']?([^\s"']{4,256}))"""
_OPTIONS = r"[^\n|;&]{0,200}? "
# What parts the lines of a key in a string, a diff, a numbered listing or source code.
_BREAK = r"""(?:\\{1,4}[nr]|[\s"',>#|]|\d{1,6}[\t:→-]|[-+](?=\s)|-(?!-)){1,60}+"""
_KEY_LINE = r"[A-Za-z0-9+/=]{16,}+"
_COOKIES = r"""((?:[\w.-]{1,64}=[^\s"';]{0,11}; ?){0,20}[\w.-]{1,64}=[^\s"';]{12}[^\n"'\\]*)"""

_PLACES = {
    "private key": (
        _Place(
            "private-key",
            r"(?s)-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,20}-----"
            r"(?:(?:(?!-----(?:BEGIN|END)).){16,16000}+-----END [A-Z ]{0,40}-----"
            rf"|(?:{_BREAK}(?:Proc-Type|DEK-Info): [\w,-]++)*+(?:{_BREAK}{_KEY_LINE})++)",
            begins_earlier=True,
        ),
        # The end of a key whose start was cut off. Any other run of such lines is matched only to get past it.
        _Place(
            "private-key",
            rf"(?<![A-Za-z0-9+/=]){_KEY_LINE}(?:{_BREAK}{_KEY_LINE})*+"
            rf"(?:(?:{_BREAK}[A-Za-z0-9+/=]{{1,15}}+){{0,2}}{_BREAK}-----END [A-Z ]{{0,20}}PRIVATE KEY[A-Z ]*-----)?",
            lambda lines: lines.endswith("-----"),
            begins_earlier=True,
        ),
    ),
    "private-lines": (_Place("private-key", rf"Private-Lines: \d+((?:{_BREAK}{_KEY_LINE})+)"),),
    "://": (
        _Place("password", r"""://[^\s/:@"']{0,64}:([^\s/"']{3,256})@[\w\[]""", is_literal),
        _Place("password", r"://([\w-]{20,256}+)(?::[\w-]{0,20})?@", is_random),
    ),
    "@tcp(": (_Place("password", r"""(?<=\w):([^\s:"']{3,128})@tcp\(""", is_literal, begins_earlier=True),),
    ":5432:": (_Place("password", r":5432:[\w*-]{1,64}:[\w*.-]{1,64}:(\S{4,})", is_literal),),
    ":$": (_Place("password", r":(\$(?:[156y]|2[aby]|apr1)\$[\w./$=+]{20,})"),),
    "sig": (_Place("signature", r"(?<![A-Za-z0-9])(?i:sig|signature)=([\w%+/=-]{24,})", is_varied),),
    "bearer": (_Place("authorization", r"(?i:bearer)(?: {1,8}|%20)([\w.~+/-]{16,}=*)", is_varied),),
    "authorization": (
        _Place(
            "authorization",
            r"""(?i:authorization)\\{0,7}["']?\]? ?[:=] {0,8}\\{0,7}["']?\w{1,20} {1,8}([\w.~+/-]{8,}=*)""",
            _is_password,
        ),
    ),
    "cookie": (_Place("cookie", rf"""(?i:cookie)\\{{0,7}}["']?: {{0,8}}\\{{0,7}}["']?{_COOKIES}"""),),
    "curl": (
        _Place("password", r"""curl\b[^\n]{0,300}? (?:-u|--user)[ =]?["']?[^\s:"']{1,64}:([^\s"']{4,})""", is_literal),
        _Place("cookie", rf"""curl\b[^\n]{{0,300}}? (?:-b|--cookie) ["']{_COOKIES}"""),
    ),
    "mysql": (_Place("password", rf"mysql{_OPTIONS}-p{_WORD}", is_literal),),
    "sshpass": (_Place("password", rf"sshpass -p ?{_WORD}", is_literal),),
    "redis-cli": (_Place("password", rf"redis-cli{_OPTIONS}(?:-a|--pass) {_WORD}", is_literal),),
    "login": (
        _Place("password", rf"(?<= )login(?: [^\n|;&]{{0,200}}?)? -p {_WORD}", _is_password),
        _Place("password", r"""(?m)login \S{1,64}\s{1,40}password ([^\s"']{6,256}+)["']? *$""", _is_password),
    ),
    "pass": (
        _Place("password", r"""(?<=[ '"])pass:([^\s"']{4,})""", _is_password),
        _Place(
            "password",
            r"""(?:(?i:password is:?)|(?<=(?i:with) )(?i:password)) ["'`]?([^\s"'`]{5,255}[^\s"'`.,;])""",
            _is_password,
        ),
    ),
    "api key": (_Place("credential", rf"(?i:api key){_IS}", _is_drawn),),
    "token is": (_Place("credential", rf"(?i:token){_IS}", _is_drawn),),
    "secret is": (_Place("credential", rf"(?i:secret){_IS}", _is_drawn),),
    "--password-stdin": (
        _Place(
            "password", rf"echo (?:-n )?{_WORD} ?\|[^\n|]{{0,200}}--password-stdin", is_literal, begins_earlier=True
        ),
    ),
    "identified ": (_Place("password", r"(?i:identified (?:with \w{1,40} )?by) '([^'\n]{4,256})'", is_literal),),
    "</": (
        _Place(
            "credential",
            r"(?i)>([^<>\s]{4,512}+)</\w{0,40}(?:password|secret|token|apikey|passphrase)>",
            is_literal,
            begins_earlier=True,
        ),
    ),
}
KEYWORDS = tuple(_PLACES)


def placed_in(text: str, lowered: str, present: Container[str]) -> Iterator[Span]:
    """Yield the credentials that are known by their place.

    `lowered` is the text in lower case, and `present` holds the keywords that it has.
    """
    for keyword in [keyword for keyword in KEYWORDS if keyword in present]:
        for place in _PLACES[keyword]:
            pattern = re.compile(place.pattern)
            for found in pattern.finditer(text) if place.begins_earlier else _at_each(keyword, pattern, text, lowered):
                if place.accepts(found[found.lastindex or 0]):
                    yield place.kind, *found.span(found.lastindex or 0)


def _at_each(keyword: str, pattern: re.Pattern[str], text: str, lowered: str) -> Iterator[re.Match[str]]:
    at = 0
    while (at := lowered.find(keyword, at)) >= 0:
        if found := pattern.match(text, at):
            yield found
        at = found.end() if found else at + 1
