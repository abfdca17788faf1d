"""Facts and preferences in plain English: which a user stated, and whether two are about the same thing."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import NamedTuple

from hugskill.english import content_words, key_words
from hugskill.runs import Run
from hugskill.text import one_line
from hugskill.traces.own_words import messages_of, own_sentences

_STATED = re.compile(
    r"(?i)^(?:(?:btw|by the way|note|fyi|also|and|remember(?: that)?|please)\W+)*"
    r"((?:i|we) (?:always |generally |usually |really )?prefer\b.*|i (?:always|never) (?:want|like|use)\b.*|i like"
    r" (?:my|all|\w+s)\b.*"
    r"|from now on\b.*|(?:my|our) (?:preferred|favou?rite|default|usual) .* (?:is|are) .*)"
)
_ONE_OFF = re.compile(r"(?i)\?|\b(?:this time|for now|today|this one|that one|not to|to (?:keep|stay|wait|pay))\b")
_VERB = r"(?:prefers?|uses?|using|likes?|wants?|loves?|chooses?|picks?|go with|switch(?:ed)? to)"
_SHAPES = [
    re.compile(f"(?i){shape}")
    for shape in (
        r"^(?P<subject>call me|i (?:now )?(?:live|work|am based)) (?P<value>.+)",
        r"\b(?:set|change) (?P<subject>.+?) to (?P<value>.+)",
        rf"^(?:for|in|when|on|as) (?P<subject>[^,]+?),? (?:\w+ ){{0,3}}?{_VERB} (?P<value>.+)",
        rf"\b{_VERB} (?P<value>.+?) (?:for|in|as|when|on|with|to) (?P<subject>.+)",
        r"^(?P<subject>[^:=]+?)(?: (?:is|are|should be|must be|lives?|runs?|go(?:es)?) |: | ?= ?)(?P<value>.+)",
        r"^(?P<subject>.+?) (?:on|at|in|with|as|from) (?P<value>.+)",
    )
]
# For each shape, what shows that its subject can have only one value: "for tests" does, and "in production" does not.
_CHOOSES = r"\b(?:for|as|prefers?|switch\w*|choose|pick)\b"
_SETS = (
    r"\b(?:my|our|user['’]s|preferred|favou?rite|default|now)\b|[:=]|\d|\b(?:is|are|lives?|runs?|go(?:es)?)"
    r" (?:at|on|in|to)\b"
)
_COPULA, _QUALITY = 4, "quality"
_ONE_VALUE = [re.compile(f"(?i){sign}") for sign in ("", "", _CHOOSES, _CHOOSES, _SETS, "(?!)")]
_ONLY_ONE = re.compile(r"(?i)\b(?:preferred|favou?rite|default)\b|^[^/]*?(?::\s|=)")
"""What shows that "X is …" can be true of only one thing, whatever that is."""
_LATELY = re.compile(
    r"(?i)\b(?:current(?:ly)?|nowadays|these days|at the moment|lately|as of (?:now|today)"
    r"|(?:new|latest)(?= (?:preferred|favou?rite|default)))\b,? ?"
)
_LABEL = re.compile(
    r"(?i)^(?:note|fyi|tip|important|remember|reminder|warning|todo|rule|fact|preference|update)\s*:\s*"
)
_MOVED = re.compile(r"(?i)\b(?:moved|switched|migrated|changed)(?: \w+)? from (.+?) to \S")
_BARE = re.compile(rf"(?i)^(?:(?:i|we|please|always|now) )*{_VERB} [\w.+#-]+$")
_QUANTITY = re.compile(rf"(?i)\b{_VERB}\b|\d [a-z]")
_RATHER = re.compile(
    r"(?i),? (?:over|instead of|rather than|not) ([\w.+#-]+(?: [\w.+#-]+)??)(?= (?:for|in|as|when|on|with)\b|\W*$)"
)
_DENIES = re.compile(r"(?i)\b(?:never|not|no longer|avoid|stop)\b|n['’]t\b")
_FILLER = (
    "always never avoid stop longer prefer preferred favorite favourite default use using like want user now don"
    " doesn anymore usual tool choice option"
)


class _Claim(NamedTuple):
    subject: frozenset[str]
    value: frozenset[str]
    words: frozenset[str]
    displaces: frozenset[str]
    is_denial: bool
    is_setting: bool
    """Whether its subject can have only one value."""
    is_bare: bool
    """Whether it names a choice and not what for, as "I prefer tabs" does."""
    respect: str
    """In which respect "X is …" speaks of X, as `_respect_of` names it. It is "" for any other statement."""


def _words(text: str, words_of: Callable[[str], list[str]] = content_words) -> frozenset[str]:
    spelled_out = re.sub(r"(?<=\w)#", "sharp", text.replace("++", "pp"))
    return frozenset(words_of(spelled_out)).difference(words_of(_FILLER))


def _without_asides(text: str) -> str:
    """Return a statement without a label such as "Note:", and without what it says that it replaces."""
    return _RATHER.sub("", _LABEL.sub("", text.strip())).rstrip(".!")


@lru_cache(maxsize=1 << 14)
def _claim(text: str) -> _Claim:
    displaced = _RATHER.search(text) or _MOVED.search(text)
    plain = _LATELY.sub("", _without_asides(text)).strip(" ,")
    at, found = next(((at, found) for at, shape in enumerate(_SHAPES) if (found := shape.search(plain))), (0, None))
    subject, value = (_words(found[part]) if found else frozenset() for part in ("subject", "value"))
    return _Claim(
        subject,
        value,
        _words(plain),
        _words(displaced[1]) if displaced else frozenset(),
        bool(_DENIES.search(plain)),
        bool(found and _ONE_VALUE[at].search(plain)),
        bool(_BARE.match(plain)),
        _respect_of(found["value"]) if found and at == _COPULA and not _ONLY_ONE.search(plain) else "",
    )


def _respect_of(value: str) -> str:
    """Tell by its form what kind of thing follows "X is". Two of different kinds can both be true.

    It is a `name`, a `number`, a place by its preposition, or else a `quality`, of which a thing has many.
    """
    first, *rest = re.sub(r"(?i)^(?:(?:now|not|no longer|an?|the) )+", "", value).split() or [""]
    if rest and first in ("at", "on", "in", "to", "under"):
        return first
    if first[:1].isdigit():
        return f"number {' '.join(content_words(' '.join(rest[:1])))}"
    return "name" if not re.fullmatch(r"[a-z-]+", first) else _QUALITY


def relation(newer: str, older: str) -> str | None:
    """Say how a newer statement stands to an older one.

    It is `same` if it says the same, `replaces` if it says otherwise of the same thing, `doubt` if it may do so, and
    None if it is about something else.
    """
    new, old = _claim(newer), _claim(older)
    if new.words == old.words and new.words:
        return "same" if new.is_denial == old.is_denial else "replaces"
    is_same_subject = bool(new.subject) and new.subject == old.subject
    respects = {new.respect, old.respect} - {""}
    # A name in lower case looks like a quality, but one word that is "now" so takes the place of another.
    is_an_update = len(new.value) == len(old.value) == 1 and bool(_LATELY.search(newer) or " now " in newer)
    is_one_value = (
        new.is_setting and old.is_setting and len(respects) < 2 and (_QUALITY not in respects or is_an_update)
    )
    if is_same_subject and is_one_value and not (new.is_denial or old.is_denial):
        return "replaces"
    is_same_place = new.subject == old.subject or not new.subject or bool(_MOVED.search(newer))
    if new.displaces and new.displaces <= old.words and not old.is_denial and is_same_place:
        return "replaces"
    if new.words & old.words and all(word.isdigit() for word in new.words ^ old.words) and new.subject == old.subject:
        return "replaces" if _QUANTITY.search(newer) and not new.is_denial else None
    if new.is_bare and old.is_bare:
        return "doubt"
    if len(respects) > 1 and len(new.value) + len(old.value) > 2:
        return None
    if new.subject and old.subject:
        is_nested = new.subject <= old.subject or old.subject <= new.subject
        return "doubt" if is_nested and new.value != old.value else None
    return "doubt" if len(new.words & old.words) >= 0.5 * len(new.words | old.words) > 0 else None


def in_doubt(notes: Mapping[str, tuple[str | None, str]]) -> dict[str, list[str]]:
    """Return for each Note, given as its project and text, the others that may disagree with it."""
    by_word: dict[str, list[str]] = {}
    doubts: dict[str, list[str]] = {}
    for name, (project, text) in notes.items():
        words = _claim(text).words | ({""} if _claim(text).is_bare else set())
        for other in sorted({other for word in words for other in by_word.get(word, ())}):
            is_beside = None in (project, notes[other][0]) or project == notes[other][0]
            if is_beside and relation(text, notes[other][1]) in ("doubt", "replaces"):
                doubts.setdefault(name, []).append(other)
                doubts.setdefault(other, []).append(name)
        for word in words:
            by_word.setdefault(word, []).append(name)
    return doubts


def preferences_in(run: Run) -> list[str]:
    """Return what the user said that they want as a rule, in their words. A sub-agent's user is another agent."""
    sentences = (sentence for _, text in messages_of(run) for sentence in own_sentences(text))
    stated = (found[1] for sentence in sentences if len(sentence) < 240 and (found := _STATED.match(sentence)))
    return [one_line(text, 240).rstrip(".!") for text in stated if not _ONE_OFF.search(text) and _claim(text).words]


def key_of(text: str) -> list[str]:
    """Return the words by which a Note is known in a hub. Their spelling is part of the stored format."""
    return sorted(_words(_without_asides(text), key_words))
