"""What users said to put the agent right."""

import re
from collections.abc import Callable
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple

from hugskill.english import content_words, key_words, plain_words
from hugskill.runs import Run
from hugskill.text import one_line
from hugskill.traces.own_words import own_sentences

_LONGEST = 240
_LEAD = re.compile(
    r"(?i)^(?:(?:nope|hey|hmm+|actually|please|ugh|sorry|and|but|also|again|remember(?: to| that)?"
    r"|that['’]?s (?:wrong|not right)|(?:as |like )?i (?:told you|said|keep telling you)(?: to| that)?)\b[\s,.!:;–—-]*"
    # These words can also begin the rule itself, as in "No secrets in the repo" and "Stop using npm".
    r"|(?:no|stop|wait|wrong|careful|note)(?:\s*[,.!:;–—]+\s*|\s+-\s*|$"
    r"|\s+(?=(?:no|use|don['’]?t|do not|never|always)\b)))+"
)
_OBJECTS = re.compile(r"(?i)\b(?:no|nope|wrong|stop|careful|again|remember|told you|said|telling)\b")
_STANDING = re.compile(
    r"(?i)^(?:don['’]?t|do not|never|always|avoid|stop \w+ing|no \w+ (?:\w+ )?(?:in|into|on)"
    r"|we (?:use|never|always|only|don['’]?t|do not))\b"
    r"|\b(?:(?<!\ba )must(?! have| be (?:an?|some)\b)|should (?:always|never|not))\b|^you (?:must|should|have to|need"
    r" to|forgot)\b"
    r"|\b(?:does(?: not|n['’]t)|do(?: not|n['’]t)) (?:mean|prove|imply|count|equal)\b|\bnot the same as\b"
    r"|^(?:use|prefer)\b.*(?:\bhere\b|\binstead of\b|\brather than\b|, not |\bin this (?:repo|project|codebase))"
    r"|^(?:不要|别|请用|总是|必须)"
)
_DIRECTIVE = re.compile(
    r"(?i)^(?:use|prefer|only|run|put|keep|leave|write|call|check|add|ask|cite|name|make|verify|include|send|look)\b"
    r"|\b(?:go|goes|belongs?|lives?|stays?) (?:in|into|to|under|out)\b|\binstead of\b|, not \w"
)
_MAXIM = re.compile(
    r"(?i)^(?!it\b|th(?:at|is|ere|e)\b)(?:[\w-]+ ){1,5}(?:is|are)(?: not|n['’]t) "
    # What it is not must be a thing. "Login is not possible" describes a state, and is a bug report.
    r"(?:an? \w|(?!\w+(?:ing|ed|ble|ly)\b|(?:in|on|at|up|there|yet)\b)\w+ (?!(?:in|on|at|for|to|with|yet|now)\b)\w+$)"
)
_PERSONAL = re.compile(r"(?i)\b(?:i|my|me|mine|thanks?|still|anymore|worry|mind)\b|\?")
_CHANGED_MIND = re.compile(
    r"(?i)\b(?:changed? (?:my mind|of plans?)|never ?mind|on second thought|scratch that|forget (?:that|it|about|the)"
    r"|no longer (?:need|want)|do(?: not|n['’]t) (?:need|want) .{0,30}any ?more|actually\b.{0,80}\binstead(?! of)"
    r"|requirements? (?:have |has )?changed|my (?:mistake|bad)|gave you the wrong|leave it there|called off|postponed"
    r"|(?:customer|client) (?:has )?cancell?ed)"
)
_THIS_ONCE = re.compile(
    r"(?i)\b(?:today|tonight|this (?:time|once|week)|for now|yet|right now|option [\da-d]"
    r"|the (?:first|second|third|last|other|former|latter)(?: one| option| approach|$))\b"
)
_ORDERS = re.compile(r"(?i)\b(?:before|after|over)\b")
_NEGATES = re.compile(r"(?i)\b(?:not|never|avoid|instead of|rather than)\b|n['’]t\b")
_ALSO_NEGATES = re.compile(r"(?i)^(?:no|stop|dont|do no)\b")
_POINTS = re.compile(r"(?i)(?:all of )?(?:it|that|this|them|those|these|so)\b")
_OPENING = re.compile(r"(?i)(?:(?:do not?|don['’]?t|never|always|just|only|you|we|must|should|have to|need to|not) )*")
_SHORTEST_UNSPACED = 10
_EMPHASIS = "always never avoid instead rather prefer use only don doesn isn must repo project mean straight directly"


class Correction(NamedTuple):
    """A sentence in which a person told the agent how to work."""

    after_call: int
    text: str
    """In the user's own words, without the "No," before them."""

    @property
    def meaning(self) -> tuple[frozenset[str], frozenset[str]]:
        """The words of what is wanted, and of what is not."""
        if not (found := _ALSO_NEGATES.match(self.text)):
            return _sides_of(self.text)
        first, *rest = re.split(r"(?=[,;.:]\s)", self.text[found.end() :], maxsplit=1)
        (unwanted, wanted), (more, less) = _sides_of(first), _sides_of("".join(rest))
        return wanted | more, (unwanted | less) - wanted - more

    @property
    def key(self) -> list[str]:
        """The words by which it is known among stored lessons. These never change, or a rejected rule would return."""
        wanted, unwanted = _sides_of(self.text, key_words)
        return sorted(wanted or unwanted)

    def says_the_same(self, other: "Correction") -> bool:
        """Say whether both ask for the same in nearly the same words, typos aside."""
        wanted, unwanted = self.meaning
        others, not_others = (_spelled_as(words, wanted | unwanted) for words in other.meaning)
        if (wanted & not_others and not wanted & others) or (unwanted & others and not wanted & others):
            return False
        if (wanted & not_others and unwanted & others) or self._differs_in_detail(other):
            return False
        ours, theirs = wanted | unwanted, others | not_others
        shared = len(ours & theirs)
        is_within = shared == min(len(ours), len(theirs)) and 3 * shared >= max(len(ours), len(theirs))
        return bool(shared) and (
            is_within or shared >= 0.6 * len(ours | theirs) or (shared > 2 and 2 * shared >= len(ours | theirs))
        )

    def revises(self, other: "Correction") -> bool:
        """Say whether it has the same words as another, but other numbers or the opposite order."""
        ours, theirs = ({word for word in frozenset.union(*one.meaning) if not word.isdigit()} for one in (self, other))
        return ours == theirs and self._differs_in_detail(other)

    def _differs_in_detail(self, other: "Correction") -> bool:
        """Say whether the two have other numbers, or the same things in the opposite order."""
        numbers, others = (set(re.findall(r"\d+", one.text)) for one in (self, other))
        if numbers and others and numbers != others:
            return True
        ours, theirs = (_in_order(one.text) for one in (self, other))
        return bool(ours[0] & theirs[1] and ours[1] & theirs[0])


@lru_cache(maxsize=1 << 14)
def _sides_of(text: str, words_of: Callable[[str], list[str]] = content_words) -> tuple[frozenset[str], frozenset[str]]:
    wanted: set[str] = set()
    unwanted: set[str] = set()
    for clause in re.split(r"[,;.:]\s|\s(?=but )", text):
        before, *after = _NEGATES.split(clause)
        wanted.update(words_of(before))
        unwanted.update(words_of(" ".join(after)))
    emphasis = set(words_of(_EMPHASIS))
    return frozenset(wanted - emphasis), frozenset(unwanted - wanted - emphasis)


def _spelled_as(words: frozenset[str], known: frozenset[str]) -> frozenset[str]:
    """Put right each typo of a known word. Short words that differ by a letter are different words."""

    def mended(word: str) -> str:
        near = [other for other in known - words if other[0] == word[0] and other.isalpha()]
        return next(iter(get_close_matches(word, near, 1, 0.8)), word) if near and len(word) > 4 else word

    return frozenset(word if word in known else mended(word) for word in words)


def _in_order(text: str) -> tuple[set[str], set[str]]:
    """Return the words of what comes first, and of what comes second."""
    if not (found := _ORDERS.search(text)):
        return set(), set()
    left, right = set(content_words(text[: found.start()])), set(content_words(text[found.end() :]))
    return (right - left, left - right) if found[0].lower() == "after" else (left - right, right - left)


@lru_cache(maxsize=256)
def changes_the_request(text: str) -> bool:
    """Say whether a message takes back or changes what the user had asked for."""
    return bool(_CHANGED_MIND.search(text))


def corrections_in(run: Run) -> list[Correction]:
    """Return the sentences that say how to work from now on. What a user wants only this once is not one."""
    found = []
    for said in (said for said in run.user_messages if not changes_the_request(said.text)):
        call = run.calls[said.after_call] if said.after_call >= 0 else None
        follows_a_misstep = call is not None and (call.blocked == "user" or bool(call.failed and call.command))
        found += [Correction(said.after_call, rule) for rule in rules_in(said.text, run, follows_a_misstep)]
    return found


def rules_in(message: str, run: Run, follows_a_misstep: bool = False) -> list[str]:
    """Return the sentences of a message that are worded as a rule, or give a direction right after an objection."""
    lead = _LEAD.match(message.strip())
    objects = follows_a_misstep or bool(lead and _OBJECTS.search(lead[0]))
    sentences, found = directions_of(message), []
    for at, sentence in enumerate(sentences):
        is_rule = _STANDING.search(sentence) or (objects and at < 2 and _DIRECTIVE.search(sentence))
        is_maxim = _MAXIM.match(sentence) and (objects or len(sentences) < 3)
        if (is_rule or is_maxim) and could_hold_again(sentence, run):
            found.append(sentence)
    return found


def directions_of(message: str) -> list[str]:
    """Return a person's own sentences, each without the "No," before it and the full stop after it."""
    sentences = (_LEAD.sub("", sentence) for sentence in own_sentences(message))
    return [one_line(sentence, _LONGEST + 1).rstrip(".!;。 ") for sentence in sentences if sentence.strip(".!;。 ")]


def could_hold_again(sentence: str, run: Run) -> bool:
    """Say whether a sentence names something, and is about neither its speaker nor this one moment."""
    if len(sentence) > _LONGEST or _PERSONAL.search(sentence) or _THIS_ONCE.search(sentence):
        return False
    if not any(Correction(0, sentence).meaning):
        return False
    if not sentence[0].isascii():
        return len(sentence) >= _SHORTEST_UNSPACED or bool(re.search("[A-Za-z]{2}", sentence))
    verb, _, rest = _OPENING.sub("", sentence, count=1).partition(" ")
    things = [word for word in plain_words(rest) if not word.endswith(("ing", "ly"))]
    if _POINTS.match(rest):
        return len(things) > 1 and not re.match(r"(?i)(?:all of )?the[ms]", rest)
    if re.match(r"(?i)(?:if|when|unless)\b", rest):
        things = []
    # With no object, the verb itself has to be something that the agent did, as in "Don't push".
    return bool(things) or any(verb.lower() in call.command.split() for call in run.calls)
