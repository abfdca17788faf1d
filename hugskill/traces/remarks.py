"""What users said to put the agent right."""

import re
from typing import NamedTuple

from hugskill.runs import Run
from hugskill.text import content_words, one_line

_LONGEST = 240
_SENTENCE_END = re.compile(r"(?<=[.!?;。])\s+|\n")
_LEAD = re.compile(
    r"(?i)^(?:(?:no|nope|wrong|stop|wait|careful|again|remember|note|hey|hmm+|actually|please|ugh|sorry|and|but|also"
    r"|that['’]?s (?:wrong|not right)|(?:as |like )?i (?:told you|said|keep telling you)(?: to|"
    r" that)?)\b[\s,.!:;–—-]*)+"
)
_OBJECTS = re.compile(r"(?i)\b(?:no|nope|wrong|stop|careful|again|remember|told you|said|telling)\b")
_STANDING = re.compile(
    r"(?i)^(?:don['’]?t|do not|never|always|avoid|we (?:use|never|always|only|don['’]?t|do not))\b"
    r"|\b(?:must(?! have| be (?:an?|some)\b)|should (?:always|never|not))\b|^you (?:must|should|have to|need"
    r" to|forgot)\b"
    r"|\b(?:does(?: not|n['’]t)|do(?: not|n['’]t)) (?:mean|prove|imply|count|equal)\b|\bnot the same as\b"
    r"|^(?:use|prefer)\b.*(?:\bhere\b|\binstead of\b|\brather than\b|, not |\bin this (?:repo|project|codebase))"
    r"|^(?:不要|别|请用|总是|必须)"
)
_DIRECTIVE = re.compile(
    r"(?i)^(?:use|prefer|only|run|put|keep|leave|write|call|check|add|ask|cite|name|make|verify|include|send|look)\b"
    r"|\b(?:go|goes|belongs?|lives?|stays?) (?:in|into|to|under|out)\b|\binstead of\b|, not \w"
)
_MAXIM = re.compile(r"(?i)^(?!it\b|th(?:at|is|ere|e)\b)(?:[\w-]+ ){1,5}(?:is|are)(?: not|n['’]t) (?!\w+(?:ing|ed)\b)\w")
_PERSONAL = re.compile(r"(?i)\b(?:i|my|me|mine|thanks?|still|anymore|worry|mind)\b|\?")
_CHANGED_MIND = re.compile(
    r"(?i)\b(?:changed? (?:my mind|of plans?)|never ?mind|on second thought|scratch that|forget (?:that|it|about|the)"
    r"|no longer (?:need|want)|do(?: not|n['’]t) (?:need|want) .{0,30}any ?more|actually\b.{0,80}\binstead(?! of)"
    r"|requirements? (?:have |has )?changed|my (?:mistake|bad)|gave you the wrong|leave it there|called off|postponed"
    r"|(?:customer|client) (?:has )?cancell?ed)"
)
_THIS_ONCE = re.compile(r"(?i)\b(?:today|tonight|this (?:time|once|week)|for now|just yet|right now)\b")
_ORDERS = re.compile(r"(?i)\b(?:before|after|over)\b")
_NEGATES = re.compile(r"(?i)\b(?:not|never|avoid|instead of|rather than)\b|n['’]t\b")
_EMPHASIS = frozenset(
    "alway never avoid instead rather prefer use only don doesn isn must repo project mean straight directly".split()
)


class Correction(NamedTuple):
    after_call: int
    text: str
    """In the user's own words, without the "No," before them."""

    @property
    def meaning(self) -> tuple[frozenset[str], frozenset[str]]:
        """The words of what is wanted, and of what is not."""
        wanted: set[str] = set()
        unwanted: set[str] = set()
        for clause in re.split(r"[,;.:]\s|\s(?=but )", self.text):
            before, *after = _NEGATES.split(clause)
            wanted.update(content_words(before))
            unwanted.update(content_words(" ".join(after)))
        return frozenset(wanted - _EMPHASIS), frozenset(unwanted - wanted - _EMPHASIS)

    def says_the_same(self, other: "Correction") -> bool:
        (wanted, unwanted), (others, not_others) = self.meaning, other.meaning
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

    def _differs_in_detail(self, other: "Correction") -> bool:
        """Other numbers, or the same things in the opposite order."""
        numbers, others = (set(re.findall(r"\d+", one.text)) for one in (self, other))
        if numbers and others and numbers != others:
            return True
        ours, theirs = (_sides(one.text) for one in (self, other))
        return bool(ours[0] & theirs[1] and ours[1] & theirs[0])


def _sides(text: str) -> tuple[set[str], set[str]]:
    """The words of what comes first, and of what comes second."""
    if not (found := _ORDERS.search(text)):
        return set(), set()
    left, right = set(content_words(text[: found.start()])), set(content_words(text[found.end() :]))
    return (right - left, left - right) if found[0].lower() == "after" else (left - right, right - left)


def changes_the_request(text: str) -> bool:
    return bool(_CHANGED_MIND.search(text))


def corrections_in(run: Run) -> list[Correction]:
    """Sentences that say how to work from now on. What the user wants for themselves, this once, is not one."""
    found = []
    for said in (said for said in run.user_messages if not changes_the_request(said.text)):
        call = run.calls[said.after_call] if said.after_call >= 0 else None
        follows_a_misstep = call is not None and (call.blocked == "user" or bool(call.failed and call.command))
        lead = _LEAD.match(said.text.strip())
        objects = follows_a_misstep or bool(lead and _OBJECTS.search(lead[0]))
        sentences = [_LEAD.sub("", sentence) for sentence in _SENTENCE_END.split(said.text.strip()[:2000])]
        for at, sentence in enumerate(filter(None, sentences)):
            is_rule = _STANDING.search(sentence) or (objects and at < 2 and _DIRECTIVE.search(sentence))
            is_maxim = _MAXIM.match(sentence) and (objects or len(sentences) < 3)
            is_own = _PERSONAL.search(sentence) or _THIS_ONCE.search(sentence)
            if (is_rule or is_maxim) and len(sentence) <= _LONGEST and not is_own:
                found.append(Correction(said.after_call, one_line(sentence, _LONGEST).rstrip(".!;。 ")))
    return [correction for correction in found if any(correction.meaning)]
