"""The section of a brief with what people typed, session by session."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from hugskill.cases.case import Case
from hugskill.english import key_words
from hugskill.friction.directions import shape_of
from hugskill.grouping import grouped
from hugskill.lessons.playbooks.jobs import names_made, words_of
from hugskill.lessons.playbooks.kind import HELD_OUT
from hugskill.lessons.project import Project
from hugskill.reflection.excerpts import Labels, call_line, short_call
from hugskill.reflection.sections import Item, Section
from hugskill.text import count, one_line
from hugskill.traces.moves import Verb, label_of
from hugskill.traces.own_words import typed_in
from hugskill.traces.requests import request_in
from hugskill.traces.steps import Words

_EXAMPLES, _STEPS, _MOST_WITH_STEPS = 3, 12, 45
_TIGHT, _FEWEST_WORDS = 0.7, 4
"""Below this scale, calls that nobody stopped are left out, and so are lone messages with fewer key words."""
_RARE = 8
"""A word that no more sessions than this have ties an earlier message to a new one."""
_INTRO = (
    "These are people's own sentences, without what they pasted. `asks` opens a task. `says` came during one, and"
    " `after` is what the agent had just done, or `stopped` if the person stopped that call. A"
    " message that came again word for word stands once. `did` gives the"
    " agent's steps, for the earliest of requests that recur."
)


def talk_section(project: Project, new: Collection[str], labels: Labels) -> Section:
    """Show what people typed in the `new` Cases, and the earlier messages that may say the same."""
    return Section("What people typed", _INTRO, _Talk(project, new, labels).items_at, 6)


class _Talk:
    def __init__(self, project: Project, new: Collection[str], labels: Labels) -> None:
        self.project, self.new, self.labels = project, new, labels
        self.typed = {case.id: typed for case in project.cases if (typed := typed_in(case.run))}
        self.cases = [case for case in project.cases if case.id in self.typed]
        self.sessions = grouped(self.cases, project.session)
        shapes = ({_shape(text) for text in self._texts(cases)} for cases in self.sessions.values())
        self.repeats = Counter(shape for own in shapes for shape in own)

    def _texts(self, cases: Sequence[Case]) -> list[str]:
        return [text for case in cases for _, text in self.typed[case.id]]

    def items_at(self, scale: float) -> list[Item]:
        seen: set[str] = set()
        items = []
        for number, cases in enumerate(self.sessions.values(), 1):
            before = set(seen)
            if lines := [line for case in cases for line in self._lines(case, seen, scale)]:
                text = "\n".join([f"Session {number} ({self.labels.of(cases[0])})", *lines])
                new = tuple(case.id for case in cases if case.id in self.new)
                # Objections come during a task. Sessions that are left out come up in the next reflection.
                remarks = sum(line.startswith(("  says", "    stopped", "    did")) for line in lines)
                # A message that came again stands only in the first session that had it.
                remarks += sum(self.repeats[shape] - 1 for shape in seen - before)
                items.append(Item(text, -(remarks + 1) / len(text) if new else 0, new))
        return items

    def _lines(self, case: Case, seen: set[str], scale: float) -> Iterator[str]:
        is_tight = scale < _TIGHT
        for after_call, text in self.typed[case.id]:
            shape = _shape(text)
            if is_tight and len(words_of(text)) < _FEWEST_WORDS and self.repeats[shape] < 2:
                continue
            is_task = after_call < 0
            steps = self._steps.get(case.id, []) if is_task else []
            if (shape in seen and not steps) or not (case.id in self.new or self._is_echoed(text)):
                continue
            again = f" [in {count(self.repeats[shape], 'session')}]" if self.repeats[shape] > 1 else ""
            seen.add(shape)
            yield f"  {'asks' if is_task else 'says'}: {one_line(text, int(700 * scale))}{again}"
            if steps:
                yield f"    did: {' → '.join(one_line(step, int(110 * scale)) for step in steps)}"
            elif not is_task and len(text.split()) > 2:
                call = case.run.calls[after_call]
                if call.blocked == "user" or not is_tight:
                    shown = short_call(call, 100 * scale) if is_tight else call_line(case, call, 100 * scale)
                    yield f"    {'stopped' if call.blocked == 'user' else 'after'}: {shown}"

    def _is_echoed(self, text: str) -> bool:
        """Say whether a new message has the shape of an earlier one, or two of its rare words."""
        words = words_of(text) & self._rare_words
        return any(len(words & theirs) > 1 for theirs in self._new_words) or _shape(text) in self._new_shapes

    @cached_property
    def _new_texts(self) -> list[str]:
        return self._texts([case for case in self.cases if case.id in self.new])

    @cached_property
    def _new_words(self) -> list[set[str]]:
        return [words_of(text) for text in self._new_texts]

    @cached_property
    def _new_shapes(self) -> set[str]:
        return set(map(_shape, self._new_texts))

    @cached_property
    def _rare_words(self) -> set[str]:
        each = ({word for text in self._texts(cases) for word in words_of(text)} for cases in self.sessions.values())
        return {word for word, times in Counter(word for words in each for word in words).items() if times <= _RARE}

    @cached_property
    def _steps(self) -> dict[str, list[str]]:
        """The steps of the first few Runs whose requests have the same two words in a row, or begin alike."""
        asking = [(case, key_words(request_in(case.run))) for case in self.cases if case.moves]
        pairs = ((case, frozenset(pair)) for case, words in asking for pair in [*pairwise(words), words[:3]] if pair)
        steps: dict[str, list[str]] = {}
        for same in sorted(grouped(pairs, lambda item: item[1]).values(), key=len, reverse=True):
            firsts = self.project.evidence.one_each(case for case, _ in same)
            shown = firsts[: min(_EXAMPLES, len(firsts) * 2 // 3, len(firsts) - HELD_OUT)]
            is_new = sum(case.id in steps for case in firsts) < 2
            if len(firsts) >= self.project.config.min_sessions + HELD_OUT and is_new and len(steps) < _MOST_WITH_STEPS:
                steps |= {case.id: _steps_of(case, [other for other in shown if other is not case]) for case in shown}
        return steps


def _shape(text: str) -> str:
    return shape_of(text.lower()).strip(".!? ")


def _steps_of(case: Case, others: Sequence[Case]) -> list[str]:
    """Return a Run's commands and calls, and those of its files that another Run of the job has too."""
    shared = {name for other in others for name in names_made(other)}
    steps: dict[Words, str] = {}
    for move in case.moves:
        if move.names[0][0] in (Verb.READ, Verb.WRITE):
            if name := next((name for name in move.names if name in shared), None):
                steps.setdefault(name, f"{name[0]} {label_of(name)}".replace("write edits", "edits"))
        else:
            steps.setdefault(move.names[0], move.step.text if move.argv else call_line(case, move.step.call, 200))
    return list(steps.values())[:_STEPS]
