"""Values that are credentials because of the name that they are stored under."""

import re
from collections.abc import Container, Iterator
from functools import cache, lru_cache

from hugskill.transcripts.secrets.values import Span, is_jumbled, is_placeholder, is_random, is_varied

KEYWORDS = ("pass", "pwd", "secret", "token", "credential", "key", "auth")
_NAMES_AN_ID = re.compile(
    r"""(?ix) (?:public(?:key)?|page|next|continuation|sync|cursor|idempotency)[-_]?token$
    | (?:public|publishable|gpg|cache|idempotency|partition|primary|foreign|sort|object|s3|routing)[-_]?key$"""
)
_SECRET_NAME = re.compile(
    r"""(?ix) (?:pass(?:word|wd|phrase)|(?<![a-z])pass|(?<![a-z])pwd|secret|credentials?|token
    | (?:api|access|secret|private|signing|encryption|account|master|license|auth|app|client|subscription|preshared)
      [-_]?key(?:[-_]?(?:base|data))?
    | authorization | cookie | _auth)$"""
)
_DOUBTFUL_NAME = re.compile(r"(?:[A-Z]_KEY|^auth)$")
_PASSWORD_NAME = re.compile(r"(?i)pass|pwd|secret")
_CODE = r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+|_*[A-Za-z]+\d?(?:_[A-Za-z]+\d?)*"
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
_NAME_AND_SIGN = r"""(?x)
    (?P<name>(?i:pass(?:word|wd|phrase)?|pwd|secret|token|credentials?|key(?:[-_]?(?:base|data))?|auth(?:orization)?))
    \\{0,7}(?:["']\]?)?
    (?: (?P<pair>,?(?:\s|\\n){1,40}\\{0,7}["']?[Vv]alue\\{0,7}["']?[ ]?[:=][ ]?)
      | (?P<block>:[ ][|>][-+]?(?:\r?\n|\\n)[ ]{1,40})
      | (?P<sign>(?::[ ]?(?:str|string|String)(?=[ ]?=))?[ \t]{0,40}(?:=>|:=|=|:)[ \t]{0,40})
      | (?P<comma>(?<=["']),[ ]?(?=\\{0,7}["']))
      | (?P<space>(?<=\w)[ ]{1,8}) )"""
_VALUE = r"""(?x) \\{0,7}"(?P<double>(?:[^"\\\n]|\\[^"\\\nn]){4,4096}+)(?:\\{0,7}"|$)
    | '(?P<single>[^'\n]{4,4096}+)(?:'|$)
    | (?P<bare>[^\s"'`\\,;&<>(){}\[\]=][^\s"'`\\,;&<>(){}\[\]]{3,255}+)"""
_REST_OF_BARE = r"""[^\s"'`\\,;&<>(){}\[\]]*"""
_REST_OF_LINE = r"""(?m)[^\s"'`\\]{0,256}+(?<![,;)])(?=\r?$)"""


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


@lru_cache(maxsize=4096)
def _could_name_a_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(name) or _DOUBTFUL_NAME.search(name)) and not _NAMES_AN_ID.search(name)


def is_secret_field(name: str, value: str) -> bool:
    """Say whether a value that is stored under this name is a credential."""
    name = name[-60:]
    if not _could_name_a_secret(name) or len(value) < 4 or is_placeholder(value):
        return False
    if not _SECRET_NAME.search(name):
        return len(value) >= 16 and is_random(value) and not re.search(r"[\s:]|^[\da-f]{40}$|^[\da-f-]{36}$", value)
    if name in ("PWD", "OLDPWD") and "/" in value:
        return False
    if _PASSWORD_NAME.search(name):
        return True
    return len(value) >= 16 or (len(value) >= 8 and any(character.isdigit() for character in value))


def named_in(text: str, lowered: str, present: Container[str]) -> Iterator[Span]:
    """Yield the credentials that follow a telling name.

    `lowered` is the text in lower case, and `present` holds the keywords that it has.
    """
    for keyword in [keyword for keyword in KEYWORDS if keyword in present]:
        at = lowered.find(keyword)
        while at >= 0:
            if (sign := _compiled(_NAME_AND_SIGN).match(text, at)) and (span := _secret_after(sign)):
                yield span
                at = span[2] - 1
            at = lowered.find(keyword, at + 1)


def _secret_after(sign: re.Match[str]) -> Span | None:
    text = sign.string
    before = text[max(0, sign.start() - 40) : sign.start()].replace("\\n", "\n")
    name = before[len(before.rstrip(_NAME_CHARACTERS)) :] + sign["name"]
    if not _could_name_a_secret(name) or not (found := _compiled(_VALUE).match(text, sign.end())):
        return None
    form = found.lastgroup or 0
    if not _is_given(name, sign, found) or not is_secret_field(name, found[form]):
        return None
    start, end = found.span(form)
    if form == "bare":
        # In a dump of the environment nothing is quoted, and a value runs to the end of its line.
        is_variable = name.isupper() and sign["sign"] == "="
        line = _compiled(_REST_OF_LINE).match(text, end) if is_variable else None
        rest = line or _compiled(_REST_OF_BARE).match(text, end)
        end = rest.end() if rest else end
    return "credential", start, end


def _is_given(name: str, sign: re.Match[str], found: re.Match[str]) -> bool:
    """Say whether what follows the name is its value, and not code or the next word of a sentence."""
    value, is_bare = found[found.lastgroup or 0], found.lastgroup == "bare"
    if is_bare and found.string[found.end() : found.end() + 1] in ("(", "[") and not is_random(value):
        return False
    if sign["comma"] or sign["space"]:
        if name.startswith("--"):
            return len(value) >= 6 and value[0] != "-" and is_varied(value)
        if sign["comma"] and name.isupper() and _PASSWORD_NAME.search(name):
            return is_random(value) if value.isupper() else " " not in value and is_varied(value)
        is_a_word = name.isalpha() and not name.isupper() and name != "password"
        return not is_a_word and not re.search(" |://", value) and is_random(value)
    if not is_bare:
        return " " not in value or (bool(_PASSWORD_NAME.search(name)) and (value[0].islower() or is_jumbled(value)))
    if name.lower() == "pass" and ":" in sign[0]:
        # More often a test's result.
        return name == "pass" and is_random(value)
    if sign["sign"] == "=" and (name.isupper() or name.startswith("--")):
        return True
    if not re.fullmatch(_CODE, value):
        return True
    is_numbered = value.isalnum() and value[-1].isdigit() and not value.lower().startswith("pass")
    return is_numbered or any(map(is_random, re.split("[._]", value)))
