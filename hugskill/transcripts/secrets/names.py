"""Values that are credentials because of the name that they are stored under."""

import re
from collections.abc import Container, Iterator
from functools import cache, lru_cache

from hugskill.transcripts.secrets.values import Span, is_jumbled, is_location, is_placeholder, is_random, is_varied

KEYWORDS = ("pass", "pw", "secret", "token", "credential", "key", "auth")
_NAMES_AN_ID = re.compile(
    r"""(?ix) (?:public(?:key)?|page|next|continuation|sync|cursor|idempotency)[-_]?token$
    | (?:public|publishable|gpg|cache|idempotency|partition|primary|foreign|sort|object|s3|routing)[-_]?key$"""
)
_SECRET_NAME = re.compile(
    r"""(?ix) (?:pass(?:word|wd|phrase)|(?<![a-z])pass|(?<![a-z])pwd|[-_]pw|(?:store|key|require|db)pass
    | (?-i:(?<=[a-z])(?:Pwd?|Pass))|secret|credentials?|token
    | (?:api|access|secret|private|signing|encryption|account|master|license|auth|app|client|subscription|preshared)
      [-_]?key(?:[-_]?(?:base|data))?
    | authorization | cookie | _auth)$"""
)
_DOUBTFUL_NAME = re.compile(r"(?:[A-Z]_KEY|^auth)$")
_PASSWORD_NAME = re.compile(r"(?i)pass|pw|secret")
_LAST_WORD = re.compile(r"(?:[-_.]+[A-Za-z]*\d*|(?<=[a-z])[A-Z][a-z]*\d*|(?<=[A-Za-z])\d+)$")
_MOST_SUFFIXES = 3
_WHICH_ONE = re.compile(
    r"(?i)[-_.]*(?:prod(?:uction)?|stag(?:e|ing)|dev|qa|uat|live|local|old|new|ro|rw|admin|root"
    r"|primary|secondary|value|string|plain|b(?:ase)?64|)\d*"
)
"""A suffix that says which of several credentials this is. After any other, the value itself must look like one."""
_ABOUT_IT = re.compile(
    r"(?i)[-_]*(?:ids?|names?|file|path|dir|ur[il]|arn|ref|type|kind|version|hash|sha|digest|fingerprint|prefix|suffix"
    r"|header|field|label|pattern|regex|re|format|endpoint|address|at|time|date|expiry|expires|count|length|env|var)\d*"
)
"""A suffix that makes it the name of a fact about a credential."""
_CODE = r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+|_*[A-Za-z]+\d?(?:_[A-Za-z]+\d?)*"
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
_NAME_AND_SIGN = r"""(?x)
    (?P<name>(?i:pass(?:word|wd|phrase)?|pwd?|secret|token|credentials?|key(?:[-_]?(?:base|data))?|auth(?:orization)?)
      (?:(?:[-_\d]|(?<=[a-z])[A-Z]|\.(?=prod|stag|dev\b))[\w-]{0,40}+(?=\\{0,7}["']?\]?[ ]?[:=]|["'],))??)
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
def _secret_part(name: str) -> tuple[str, bool]:
    """Return a name up to its word for a credential, or "" if it has none, and whether its suffixes leave no doubt."""
    stem, is_sure = name, True
    for _ in range(_MOST_SUFFIXES + 1):
        if _NAMES_AN_ID.search(stem):
            break
        if _SECRET_NAME.search(stem) or (is_sure and _DOUBTFUL_NAME.search(stem)):
            return stem, is_sure
        if not (last := _LAST_WORD.search(stem)) or _ABOUT_IT.fullmatch(last[0]):
            break
        stem, is_sure = stem[: last.start()], is_sure and bool(_WHICH_ONE.fullmatch(last[0]))
    return "", False


def _could_name_a_secret(name: str) -> bool:
    return bool(_secret_part(name)[0])


def names_a_secret(name: str) -> bool:
    """Say whether a name by itself, such as `DB_PASSWORD_PROD`, says that its value is a credential."""
    stem, is_sure = _secret_part(name[-60:])
    is_a_variable = stem.isupper() and stem not in ("PWD", "OLDPWD", "PASS")
    return is_a_variable or (is_sure and stem.lower() not in ("pwd", "oldpwd", "pass", "auth"))


def is_secret_field(name: str, value: str) -> bool:
    """Say whether a value that is stored under this name is a credential."""
    whole = name[-60:]
    name, is_sure = _secret_part(whole)
    if not name or len(value) < 4 or is_placeholder(value):
        return False
    if name != whole and not _fits_a_suffix(whole, value, is_sure):
        return False
    if not _SECRET_NAME.search(name):
        return len(value) >= 16 and is_random(value) and not re.search(r"[\s:]|^[\da-f]{40}$|^[\da-f-]{36}$", value)
    if name in ("PWD", "OLDPWD") and "/" in value:
        return False
    if name.endswith(("_pass", "-pass", "Pass")) and re.fullmatch(r"[a-z]+ed|[a-z_-]+\.[a-z]{2,4}", value):
        # A pass over some work, with its state or its report.
        return False
    if _PASSWORD_NAME.search(name):
        return True
    return len(value) >= 16 or (len(value) >= 8 and any(character.isdigit() for character in value))


def _fits_a_suffix(name: str, value: str, is_sure: bool) -> bool:
    """Say whether a value could be a credential under a name that goes on after its telling word."""
    if is_location(value) or re.search(r"\s|^[{\[]", value) or re.fullmatch(r"[\d.,:_-]+[A-Za-z]{0,2}", value):
        return False
    if is_sure and name.isupper():
        return True
    is_mixed = len(value) >= 8 and bool(re.search(r"\d", value) and re.search("[A-Za-z]", value))
    return is_random(value) or (is_mixed and (is_sure or (name.isupper() and bool(_PASSWORD_NAME.search(name)))))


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
        if name.startswith("--") or (name.startswith("-") and name.endswith("pass")):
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
    if not re.fullmatch(_CODE, value.removeprefix("!!")):
        return True
    is_numbered = value.isalnum() and value[-1].isdigit() and not value.lower().startswith("pass")
    return is_numbered or any(map(is_random, re.split("[._]", value)))
