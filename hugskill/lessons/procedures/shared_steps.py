"""The path that Runs share, with gaps, repeats and stray calls between its steps."""

from collections import Counter
from collections.abc import Container, Sequence
from functools import partial
from math import ceil, comb
from typing import NamedTuple

from hugskill.cases.case import Case
from hugskill.english import plain_words
from hugskill.grouping import grouped
from hugskill.traces.achievements import name_of
from hugskill.traces.steps import Step, Words

Path = tuple[Words, ...]
SHARED = 0.75
_LONGEST = 15
_SPELLED_IN = 0.3


class Trace(NamedTuple):
    """A Case as the names of the steps that it got done."""

    case: Case
    names: list[Words]
    steps: list[Step | None]
    """The step behind each name. A Skill that was loaded has none."""

    def places(self, path: Path) -> list[int] | None:
        """Return where the path's steps first occur in order."""
        found = [-1]
        try:
            for name in path:
                found.append(self.names.index(name, found[-1] + 1))
        except ValueError:
            return None
        return found[1:]

    def all(self, name: Words) -> list[Step]:
        """Return each step with this name."""
        return [step for other, step in zip(self.names, self.steps, strict=True) if other == name and step]

    def before(self, step: Step, name: Words) -> list[Step]:
        """Return each step with this name that came before another step."""
        return [other for other in self.all(name) if other.number < step.number]


def traces_of(cases: Sequence[Case]) -> list[Trace]:
    """Make a Trace of each Case. A word after a program is part of a step's name only if it recurs."""
    done = [case.method_steps for case in cases]
    uses = Counter(name for steps in done for name in {name_of(step)[:size] for step in steps for size in range(1, 6)})
    asked = {name for case in cases for name in case.once("named by task", partial(_named_by_task, case))}
    choices = Counter(name[:-1] for name in asked)

    def name(step: Step) -> Words:
        words = name_of(step)
        words = words[
            : next(
                (
                    at
                    for at in range(len(step.stem), len(words))
                    if choices[words[:at]] > 1 and words[: at + 1] in asked
                ),
                None,
            )
        ]
        while len(words) > len(step.stem):
            is_first_word = len(words) == len(step.stem) + 1
            if uses[words] >= (3 if is_first_word else max(3, _SPELLED_IN * uses[words[:-1]])):
                break
            words = words[:-1]
        return words

    return [Trace(case, [name(step) for step in steps], list(steps)) for case, steps in zip(cases, done, strict=True)]


def _named_by_task(case: Case) -> set[Words]:
    """Return the names whose last word came from the request and went to another program too, as a service's would."""
    steps = case.method_steps
    task = set(plain_words(case.run.task[:2000])) if steps else ()
    return {
        step.head[: at + 1]
        for step in steps
        for at in range(len(step.stem), len(step.head))
        if step.head[at] in task
        if any(step.head[at] in plain_words(other.text) for other in steps if other.stem != step.stem)
    }


def support(path: Path, traces: Sequence[Trace]) -> int:
    """Count the Runs that make a path's steps in order."""
    return sum(trace.places(path) is not None for trace in traces)


def shared_path(traces: Sequence[Trace], goal: Words, among: Container[Words] | None = None) -> Path:
    """Grow a path from its goal, each time by the step and place that most Runs agree on."""
    needed = ceil(SHARED * len(traces))
    common = sorted(name for name, runs in presence(traces).items() if runs >= needed and name != goal)
    common = [name for name in common if among is None or name in among]
    path: Path = (goal,)
    while common and len(path) < _LONGEST:
        fits = Counter(insertion for trace in traces for insertion in _insertions(trace, path))
        name, at = max(((name, at) for name in common for at in range(len(path) + 1)), key=fits.__getitem__)
        if fits[name, at] < needed:
            break
        path = (*path[:at], name, *path[at:])
        common.remove(name)
    return path


def _insertions(trace: Trace, path: Path) -> set[tuple[Words, int]]:
    """Return each step and place with which a Run that keeps to the path would still do so."""
    earliest, backwards = trace.places(path), trace._replace(names=trace.names[::-1]).places(path[::-1])
    if earliest is None or backwards is None:
        return set()
    latest = [len(trace.names) - 1 - place for place in reversed(backwards)]
    gaps = zip([-1, *earliest], [*latest, len(trace.names)], strict=True)
    return {(name, at) for at, (after, before) in enumerate(gaps) for name in trace.names[after + 1 : before]}


def presence(traces: Sequence[Trace]) -> Counter[Words]:
    """Count in how many of the Runs each step occurs."""
    return Counter(name for trace in traces for name in set(trace.names))


def optional_steps(traces: Sequence[Trace], path: Path) -> dict[int, list[Words]]:
    """Return the steps that many Runs make, always at one place, by the index of the path's step that they precede."""
    found: list[tuple[int, Words]] = []
    for name, runs in sorted(presence(traces).items()):
        if name not in path and runs >= max(2, len(traces) / 3):
            at = max(range(len(path) + 1), key=lambda at: support((*path[:at], name, *path[at:]), traces))
            if support((*path[:at], name, *path[at:]), traces) == runs:
                found.append((at, name))
    return {at: [name for _, name in group] for at, group in grouped(found, lambda item: item[0]).items()}


def paths_by_chance(path: Path, goal: Words, traces: Sequence[Trace], everything: Sequence[Trace]) -> float:
    """Return how many paths this long, and this well shared, would turn up if Runs made their calls at random."""
    calls = Counter(name for trace in everything for name in trace.names)
    shares = {name: calls[name] / calls.total() for name in path}
    at = path.index(goal)
    odds = []
    for trace in traces:
        before, after = (
            len(trace.names) - 1 - trace.names[::-1].index(goal),
            len(trace.names) - 1 - trace.names.index(goal),
        )
        odds.append(
            _odds([shares[name] for name in path[:at]], before)
            * _odds([shares[name] for name in path[at + 1 :]], after)
        )
    mean, size = sum(odds) / len(odds), min(len(traces), 500)
    least = support(path, traces) * size // len(traces)
    tail = sum(comb(size, runs) * mean**runs * (1 - mean) ** (size - runs) for runs in range(least, size + 1))
    return float(tail * (len(calls) - 1) ** len(path))


def _odds(shares: list[float], length: int) -> float:
    """Return the chance that so many random calls hold these steps in order."""
    reached = [1.0] + [0.0] * len(shares)
    for _ in range(length):
        for at in range(len(shares) - 1, -1, -1):
            moved = reached[at] * shares[at]
            reached[at], reached[at + 1] = reached[at] - moved, reached[at + 1] + moved
    return reached[-1]
