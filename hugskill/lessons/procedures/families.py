"""Group successful Runs into task families, by what was done and what was asked."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from hugskill.english import key_words
from hugskill.grouping import chance_of_split, learning_share
from hugskill.lessons.procedures.flows import inputs_of
from hugskill.lessons.procedures.shared_steps import Path, Trace, presence, shared_path
from hugskill.lessons.project import Project
from hugskill.lessons.topics import telling_stems
from hugskill.traces.achievements import only_reads, words_in
from hugskill.traces.steps import Words

_MOSTLY = 0.8
_NEARLY_ALL = 0.9
_ENOUGH_TO_TRUST = 6


class Family(NamedTuple):
    """The successful Runs of one kind of task, and the path of steps that they share."""

    goal: Words
    asked: str
    traces: list[Trace]
    """One a session, oldest first."""
    learning: list[Trace]
    path: Path

    def holds(self, trace: Trace) -> bool:
        """Say whether a Run is of this kind of task."""
        return self.goal in trace.names and (not self.asked or self.asked in key_words(trace.case.run.task))


def find_families(project: Project, successes: Sequence[Trace], can_be_goal: Callable[[Words], bool]) -> list[Family]:
    """Return the task families, the largest first. A goal that is only a step of a larger family gets none."""
    goals = sorted(
        name for name, runs in presence(successes).items() if runs >= project.config.min_sessions and can_be_goal(name)
    )
    candidates = [family for goal in goals for family in _Goal(project, goal, successes).families()]
    # Of the steps of one path, the last is its goal.
    candidates.sort(
        key=lambda family: (-len(family.traces), len(family.path) - family.path.index(family.goal), -len(family.path))
    )
    kept: list[Family] = []
    for family in candidates:
        later = [
            other
            for other in candidates
            if family.goal in other.path[: other.path.index(other.goal)] and _share(family, other) >= _MOSTLY
        ]
        if not later and not any(_is_within(family, larger) for larger in kept):
            kept.append(family)
    return [family for family in kept if not _is_common_part(family, kept)]


def _is_common_part(family: Family, families: list[Family]) -> bool:
    """Say whether its path is only what several fuller ones share, which between them have nearly all its Runs."""
    fuller = [other for other in families if set(family.path) < set(other.path)]
    covered = sum(any(other.holds(trace) for other in fuller) for trace in family.traces)
    return len(fuller) > 1 and covered >= _NEARLY_ALL * len(family.traces)


class _Goal:
    def __init__(self, project: Project, goal: Words, successes: Sequence[Trace]) -> None:
        self.project, self.goal = project, goal
        self.traces = [trace for trace in successes if goal in trace.names]
        self.with_goal, self.overall, self.runs = presence(self.traces), presence(successes), len(successes)

    def families(self) -> Iterator[Family]:
        """Yield the families that end in this goal. They part where a word of the task foretells steps of its own."""
        whole, least = self._family(""), self.project.config.min_sessions
        parts: list[Family] = []
        for name, runs in presence(whole.traces).most_common():
            if (
                least < runs <= _MOSTLY * len(whole.traces)
                and self._is_own(name)
                and not any(name in part.path for part in parts)
            ):
                for stem in _foretelling(whole, [trace for trace in whole.traces if name in trace.names])[:1]:
                    part = self._family(stem)
                    is_new = all(part.asked != other.asked for other in parts)
                    if is_new and sum(map(self._is_own, set(part.path) - set(whole.path))) > 1:
                        parts.append(part)
        yield from parts
        if sum(not any(part.holds(trace) for part in parts) for trace in whole.traces) >= max(
            least, len(whole.traces) / 2
        ):
            yield whole

    def _is_own(self, name: Words) -> bool:
        """Say whether a step is seldom made in a Run without this goal."""
        return self.with_goal[name] >= _MOSTLY * self.overall[name]

    def _family(self, asked: str) -> Family:
        traces = [trace for trace in self.traces if not asked or asked in key_words(trace.case.run.task)]
        firsts = list({self.project.session(trace.case): trace for trace in reversed(traces)}.values())[::-1]
        learning = firsts[: learning_share(len(firsts), self.project.config.min_sessions)]
        path = shared_path(learning, self.goal)
        # Runs that do many things share some of them by coincidence.
        if len(path) * len(learning) < _MOSTLY * presence(learning).total():
            path = shared_path(learning, self.goal, {name for name in path if self._belongs(name, learning, path)})
        return Family(self.goal, asked, firsts, learning, path)

    def _belongs(self, name: Words, learning: list[Trace], path: Path) -> bool:
        if self._is_own(name) or self.overall[name] >= _NEARLY_ALL * self.runs:
            return True
        if set(words_in(name)[1:]) & set(words_in(self.goal)[1:]) and only_reads(name):
            return True
        feeds = any(
            source.step == name for item in inputs_of(learning, path, path.index(self.goal)) for source in item.sources
        )
        return feeds or presence(learning)[name] == len(learning) >= _ENOUGH_TO_TRUST


def _foretelling(whole: Family, some: list[Trace]) -> list[str]:
    inside = {trace.case.id for trace in some}
    others = [trace.case for trace in whole.traces if trace.case.id not in inside]
    stems = telling_stems([trace.case for trace in some], others, least=_MOSTLY, words_of=key_words)
    hits = round(_MOSTLY * len(some))
    return [
        stem
        for stem, lift in stems.items()
        if lift >= _MOSTLY and chance_of_split(hits, len(some), 0, len(others)) < 0.05
    ]


def _share(family: Family, other: Family) -> float:
    return sum(map(other.holds, family.traces)) / len(family.traces)


def _is_within(family: Family, larger: Family) -> bool:
    """Say whether these are the larger family's Runs again, with no step or kind of request of their own."""
    if _share(family, larger) < _MOSTLY or family.asked:
        return False
    if family.goal in larger.path:
        return True
    rest = [trace for trace in larger.traces if not family.holds(trace)]
    elsewhere = presence(rest)
    has_own_step = any(
        2 * elsewhere[name] < len(rest) for name in family.path if name != family.goal and name not in larger.path
    )
    return not has_own_step and not (rest and _foretelling(larger, family.traces))
