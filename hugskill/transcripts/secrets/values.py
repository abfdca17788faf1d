"""Tell a credential from what stands in for one: a variable, a path, a word, an example."""

import re
import string

Span = tuple[str, int, int]
"""A secret's kind, start and end."""

_STAND_IN = r"""(?ixs) [$%<{\[(*#~/.].* | (?:your|my|the|some|new|old)[a-z_ -]*+ | .*[-_]here
    | (?:testing|test|dummy|fake|sample|example|placeholder|changeme|redacted|secret|pass(?:word|wd)?|word|token|key|api
        |user|admin|postgres|root|none|null|true|false|string|str|required|optional|wrong|bad|invalid
        |%[\da-f]{2}|[\W_])++\d?"""
_GAP = r"(?i)\$\(|\$\{|\{\w*\}|\{\{|\.\.\.|…|x{4}|\*{3}"
_SAYS_WHAT_IT_IS = frozenset("password passwd secret token test tests testing dummy fake example placeholder".split())
_EXAMPLE = r"(?i)example|your|test|fake|sample|abc1|123|xxx|\.\.\.|^\[|://|^[a-z]+(?:-[a-z]+){2}"
_SYLLABLES = r"[A-Z]?[a-z]{2,}|Id|I[fns]|To|Of|On|By|API|URL|HTTP|JSON|JWT|CSRF|(?<![^\W_])[A-Z]+(?![^\W_])"
_UNSPEAKABLE = r"^[^aeiouyAEIOUY]*[^aeiouyA-Z]$|[^aeiouyA-Z]{5}|q[^ul]|[jvz][^aeiouy]|[^aeiouyE]x"


def is_placeholder(value: str) -> bool:
    """Say whether a value only stands in for a credential, as `$TOKEN` or `your-key-here` does."""
    value = value[:512]
    # A real password may start with punctuation; a variable or a path is not that varied.
    if all(re.search(kind, value) for kind in ("[a-z]", "[A-Z]", r"\d")) and not re.search(r"[\s/{<(]", value):
        return False
    if re.search(_GAP, value):
        return True
    if re.fullmatch(r"[\w+/=!#%*^~.-]{12,}", value) and is_jumbled(value):
        return False
    return bool(re.fullmatch(_STAND_IN, value)) or value.lower() in string.ascii_lowercase or _describes_itself(value)


def is_literal(value: str) -> bool:
    """Say whether a value is meant as it stands, and is no placeholder."""
    return not is_placeholder(value)


def _describes_itself(value: str) -> bool:
    """Say whether a value is a few plain words that name what it is, such as `shop_test_secret`."""
    words = re.split(r"[\W_]+", value.lower())
    is_plain = (value.islower() or value.isupper()) and all(map(str.isalpha, words))
    return is_plain and len(words) <= 4 and not _SAYS_WHAT_IT_IS.isdisjoint(words)


def is_jumbled(value: str) -> bool:
    """Say whether it has letters of both cases that do not make words, as those of a name in camel case would."""
    value = value[:128]
    if value.islower() or value.isupper():
        return False
    letters, vowels = sum(map(str.isalpha, value)), len(re.findall("(?i)[aeiou]", value))
    words = [word for word in re.findall(_SYLLABLES, value) if not re.search(_UNSPEAKABLE, word)]
    return sum(map(len, words)) < (0.7 if vowels > letters / 4 else 0.85) * letters


def is_varied(value: str) -> bool:
    """Say whether it is more than words."""
    return bool(re.search(r"\d|[a-z][A-Z].*[a-z][A-Z]", value[:512])) or is_jumbled(value)


def is_random(value: str) -> bool:
    """Say whether it looks drawn by a machine."""
    return len(value) >= 12 and (len(re.findall(r"\d[A-Za-z]|[A-Za-z]\d", value[:128])) > 3 or is_jumbled(value))


def is_distinct(value: str, name: str) -> bool:
    """Say whether a value that a pattern took for a credential is unlikely to mean anything else where it recurs.

    Plain words are, only under a name that leaves no doubt. `name` can be the text that ends in it.
    """
    return is_varied(value) or bool(re.search(r"(?i:passw|passphrase)|[A-Z]_(?:PASS|PW|SECRET|TOKEN|KEY)", name))


def is_location(value: str) -> bool:
    """Say whether a value says where something is: a path, an ARN, or an address with no password in it."""
    if re.match(r"arn:|[a-z][a-z\d+]{1,20}://[^@?]*$|[A-Za-z]:\\", value):
        return True
    return "/" in value and bool(re.fullmatch(r"[\w.~@/-]+", value)) and not any(map(is_jumbled, value.split("/")))


def is_example(kind: str, value: str) -> bool:
    """Say whether what looks like a credential reads like an example from a manual."""
    if kind not in ("credential", "password", "authorization", "cookie"):
        return len(set(value[-16:])) <= 2 and kind != "private-key"
    kinds = sum(bool(re.search(kind, value)) for kind in ("[a-z]", "[A-Z]", r"\d"))
    return len(value) < 10 or kinds < 2 or not re.search(r"\d\D+\d", value) or bool(re.search(_EXAMPLE, value))
