"""Put together what people keep telling their agents, and leave out what scripts keep sending."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hugskill.cases.case import Case
from hugskill.grouping import grouped
from hugskill.traces.own_words import messages_of, own_sentences
from hugskill.traces.remarks import Correction
from hugskill.traces.requests import Direction
from hugskill.traces.splitting import call_steps
from hugskill.traces.steps import Step

_SAME_PROMPT = 3
"""A prompt that is the whole of this many sessions, numbers and paths aside, is a script's. It must also be long, or
be a probe: one that leads to no call.
"""
_SAME_SENTENCE = 8
"""So is a sentence that comes letter for letter in this many sessions, in none of which anyone speaks again."""
_SHORTEST_TEMPLATE = 3


class Remark(NamedTuple):
    """A direction, with the Case in which a person gave it."""

    case: Case
    direction: Direction

    @property
    def correction(self) -> Correction:
        """The direction's sentence."""
        return self.direction.correction

    @property
    def step(self) -> Step | None:
        """What the agent had just done, or tried to."""
        at = self.correction.after_call
        steps = call_steps(self.case.run.calls[at]._replace(blocked=None)) if at >= 0 else []
        return next((step for step in reversed(steps) if not step.only_looks), None)

    def agrees_with(self, other: Correction) -> bool:
        """Say whether this repeats another.

        One that is not worded as a rule must be closer, since it can be any request.
        """
        sizes = sorted(len(frozenset.union(*one.meaning)) for one in (self.correction, other))
        return (self.direction.is_rule or 3 * sizes[0] >= 2 * sizes[1]) and other.says_the_same(self.correction)


def remarks_in(cases: Sequence[Case], sessions: Mapping[str, str]) -> list[Remark]:
    """Return the directions that people gave in these Cases, oldest first."""
    messages = [(sessions[case.id], text) for case in cases for _, text in messages_of(case.run)]
    turns = Counter(session for session, _ in messages)
    prompts = Counter(shape_of(text) for session, text in messages if turns[session] == 1)

    def is_scripted(remark: Remark) -> bool:
        message = remark.direction.message
        is_long, is_a_probe = len(own_sentences(message)) >= _SHORTEST_TEMPLATE, not remark.case.run.calls
        is_repeated = turns[sessions[remark.case.id]] == 1 and prompts[shape_of(message)] >= _SAME_PROMPT
        return is_repeated and (is_long or is_a_probe)

    remarks = [Remark(case, direction) for case in cases for direction in case.directions]
    boilerplate = {
        text
        for text, same in grouped(remarks, lambda remark: remark.correction.text).items()
        if len(same) >= _SAME_SENTENCE and all(turns[sessions[remark.case.id]] == 1 for remark in same)
    }
    return [remark for remark in remarks if remark.correction.text not in boilerplate and not is_scripted(remark)]


def shape_of(text: str) -> str:
    """Return a text with `…` for each of its numbers, paths and addresses."""
    return re.sub(
        r"…(?:\W*…)+", "…", re.sub(r"(?<!\S)(?:\S*\d\S*|[@~./]\S+|\S*/\S*[._-]\S*|\S*[._:-]\S*/\S*)", "…", text[:2000])
    )


def repeated(remarks: Sequence[Remark]) -> list[list[Remark]]:
    """Group the remarks that say the same, each group oldest first."""
    groups: list[list[Remark]] = []
    by_word: dict[str, list[list[Remark]]] = {}
    for remark in remarks:
        words = sorted(frozenset.union(*remark.correction.meaning))
        near = {id(group): group for word in words for group in by_word.get(word, ())}.values()
        if group := next((group for group in near if remark.agrees_with(group[0].correction)), None):
            group.append(remark)
        else:
            groups.append([remark])
            for word in words:
                by_word.setdefault(word, []).append(groups[-1])
    return groups
