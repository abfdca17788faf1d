"""Find the credentials that a person, or an agent's answer, gives in a sentence.

Prose has few random words, so less evidence is needed here than in a call, which can hold any source code.
"""

import re
from collections.abc import Iterator

from hugskill.transcripts.origins.outputs import could_be_secret, looks_drawn
from hugskill.transcripts.secrets.values import is_varied

_HINTS = ("pass", "pw", "key", "token", "secret", "cred", "pin ", "log in", "login", "sign in")
_PASSWORD = r"pass(?:wor[dt]|phrase|code|(?=:))|pwd?|pin"
_NOUN = re.compile(
    rf"(?<![\w/.-])(?:(?P<password>{_PASSWORD})|key|token|secret|(?P<pair>cred(?:ential)?s|(?:log|sign) ?in))\b"
)
_QUOTED = r"""[`"'“*]{0,2}(?P<value>[^\s`"'“”]{4,512}?)(?P<quote>[`"'”])?\*{0,2}(?=[.,;)]?(?:\s|$))"""
_FOR_WHAT = r" (?:for|of|on|to|in)(?: [\w.@'-]{1,40}){1,4}?"
_SIGN = r"(?: ist?| was| to| will be)(?: now| still)?:?|'s| ?[:=]"
_VALUE = re.compile(rf"(?:(?:{_FOR_WHAT})??(?P<sign>{_SIGN})|)\*{{0,2}}\s{{1,4}}(?:```\w{{0,8}}\n)?{_QUOTED}")
_PAIR = re.compile(rf"[^\n.]{{0,40}}? `?[\w.@-]{{2,64}}`?(?: / |(?<=\w)[:/]){_QUOTED}")
_NAMED_AFTER = re.compile(r"""(?<![^\s`"'])([^\s`"']{6,128})[`"']? is (?:the|my|our|your) (?:\w{1,20} ){0,2}$""")
_DESCRIBES = re.compile(
    r"\w+(?:ed|ing|ble|ly|al|ive|ous)|wrong|(?:in)?correct|(?:in)?valid|blank|weak|strong|long|short|fine"
    r"|right|good|there|here|hidden|shown|unknown|different|same|gone|lost|known|sent|kept|ready|safe"
    r"|(?:in)?secure|public|private|stale|below|above|this|that|mandatory|plaintext|broken|simple|temporary"
)
_KINDS = ("[a-z]", "[A-Z]", r"\d")
_NEAR = 80


def said_in(text: str) -> Iterator[str]:
    """Yield the credentials in words such as "use this API key: ..." and "the password for staging is ..."."""
    # One character for each, so that a place in it is a place in the text.
    lowered = text.encode("ascii", "replace").lower().decode()
    for noun in _NOUN.finditer(lowered) if any(hint in lowered for hint in _HINTS) else ():
        if text.startswith("PASS:", noun.start()):
            # A test's result, in a log that was pasted.
            continue
        named = _NAMED_AFTER.search(text, max(0, noun.start() - _NEAR * 2), noun.start())
        if named and (looks_drawn(named[1]) or _is_clearly_chosen(named[1])):
            yield named[1]
        if noun["pair"]:
            found = _PAIR.match(text, noun.end())
            if found and _is_chosen(found["value"]):
                yield found["value"]
        elif (found := _VALUE.match(text, noun.end())) and _is_given(found, is_password=bool(noun["password"])):
            yield found["value"]
        elif noun[0] != "key" or re.search(r"(?:api|access|secret|license|my|this) $", lowered[: noun.start()][-9:]):
            rest = re.match(rf"[^\n.]{{0,{_NEAR}}}?[:=]\s{{1,4}}{_QUOTED}", text[noun.end() : noun.end() + 700])
            if rest and (looks_drawn(rest["value"]) or _is_clearly_chosen(rest["value"])):
                yield rest["value"]


def _is_chosen(value: str) -> bool:
    """Say whether a word is a password that someone chose, and not a name from code or a number."""
    is_code = re.search(r"[(\[{<]|\.[A-Za-z]{1,4}(?::\d+)?$|/|^[A-Za-z_.-]+$|^[\d.:-]+$", value)
    return is_varied(value) and not is_code and len(value) >= 6 and could_be_secret(value)


def _is_clearly_chosen(value: str) -> bool:
    """Ask more of what is called a token or a key, since those are also words of a language and of a table."""
    return len(value) >= 8 and all(re.search(kind, value) for kind in _KINDS) and _is_chosen(value)


def _is_given(found: re.Match[str], is_password: bool) -> bool:
    value, sign = found["value"], found["sign"] or ""
    if looks_drawn(value) or (_is_chosen(value) if is_password else sign and _is_clearly_chosen(value)):
        return True
    if not is_password or not sign.startswith((" is", "'s")) or not could_be_secret(value):
        return False
    # A plain word is the password only where it is set off: by quotes, or by the end of its sentence.
    ends = re.match(r"[.,;]?(?:\n|$)|[.,;] ", found.string[found.end() : found.end() + 2])
    return bool(found["quote"] or ends) and not _DESCRIBES.fullmatch(value.lower())
