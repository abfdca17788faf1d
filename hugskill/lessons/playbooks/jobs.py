"""Find the jobs of a project: words that requests share, and the moves that agents then make."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations
from statistics import median
from typing import NamedTuple

from hugskill.cases.case import Case
from hugskill.english import key_words
from hugskill.grouping import chance_of_split, grouped, learning_share
from hugskill.lessons.project import Project
from hugskill.traces.moves import ANY_EDIT, Move, Verb, is_everyday
from hugskill.traces.requests import request_in
from hugskill.traces.steps import Words

SHARED = 0.6
"""The share of a job's Runs that must make a move, or have a word, for it to belong to the job."""
_FEWEST_STEPS, _MOST_STEPS = 3, 14
_MOST_WORDS = 3
_ALIKE = 0.4
"""How much of a typical request must be words that most of the others have too."""
_STEADY = 0.75
_CHANCE = 0.001


class Job(NamedTuple):
    """Something that people keep asking for, and how it is done."""

    words: Words
    """What all its requests have, as `english.key_words` spells them."""
    cases: list[Case]
    """One for each session, oldest first."""
    learning: list[Case]
    """The earliest of those. The steps are drawn from them alone."""
    steps: tuple[Words, ...]
    own_steps: tuple[Words, ...]
    """Those that other tasks seldom take."""

    def moves(self, name: Words) -> list[list[Move]]:
        """Return for each Run that it is drawn from, and that took this step, its moves with that name."""
        each = ([move for move in case.moves if name in move.names] for case in self.learning)
        return [moves for moves in each if moves]


def words_asked(case: Case) -> set[str]:
    """Return the words of a Case's request, without its numbers."""
    return case.once("words asked", lambda: words_of(request_in(case.run)))


def usual_words(cases: Sequence[Case]) -> set[str]:
    """Return the words that most of these Cases' requests have."""
    uses = Counter(word for case in cases for word in words_asked(case))
    return {word for word, runs in uses.items() if runs >= SHARED * len(cases)}


def words_of(request: str) -> set[str]:
    """Return the words by which requests are compared."""
    return set(_words_of(request))


@lru_cache(maxsize=1 << 12)
def _words_of(request: str) -> frozenset[str]:
    words = key_words(spaced_out(re.sub(r"\w+://\S+", " ", request)))
    return frozenset(word for word in words if len(word) > 1 and not re.search(r"\d", word))


def spaced_out(text: str) -> str:
    """Part the words of a name such as `ReleaseNotes`, which other people write as two."""
    return re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z]{3})", " ", text)


def names_made(case: Case) -> set[Words]:
    """Return every name of the moves of a Case."""
    return case.move_names


def shared_steps(cases: Sequence[Case]) -> tuple[Words, ...]:
    """Return the moves that most of these Runs make, in their usual order and each under its most exact shared name.

    A command that the requests name is kept with half as many Runs, since in the others it may have been done already.
    """
    uses, asked = Counter(name for case in cases for name in names_made(case)), usual_words(cases)

    def is_shared(name: Words, runs: int) -> bool:
        is_named = name[0] == Verb.RUN and len(name) == 3 and runs > 1 and bool(words_of(name[-1]) & asked)
        return runs >= SHARED * len(cases) / (2 if is_named else 1)

    common = {name for name, runs in uses.items() if 2 * runs >= SHARED * len(cases) and is_shared(name, runs)}
    places: dict[Words, list[float]] = {}
    for case in cases:
        making = (move.names for move in case.moves if not common.isdisjoint(move.names))
        names = [next(filter(common.__contains__, names)) for names in making]
        # A file is read before it is first needed, and written when it is last changed.
        order = sorted(set(names), key=lambda name: _last(names, name) if _is_a_result(name) else names.index(name))
        for at, name in enumerate(order):
            places.setdefault(name, []).append((at + 0.5) / len(order))
    kept = [name for name, found in places.items() if is_shared(name, len(found))]
    kept = [name for name in kept if not _is_too_vague(name, kept, cases)]
    kept = sorted(kept, key=lambda name: -len(places[name]))[:_MOST_STEPS]
    return tuple(sorted(kept, key=lambda name: (median(places[name]), sum(places[name]) / len(places[name]), name)))


def _is_too_vague(name: Words, steps: list[Words], cases: Sequence[Case]) -> bool:
    """Say whether a name is only the start of another step's, or of commands that share no more, as `npm run` is."""
    if any(other != name and other[: len(name)] == name for other in steps):
        return True
    if name[0] != Verb.RUN:
        return False
    exact = Counter(one for case in cases for one in {move.names[0] for move in case.moves if name in move.names})
    subcommands = sum(runs for one, runs in exact.items() if one != name and runs > 1)
    return 2 * subcommands > exact.total()


def _is_a_result(name: Words) -> bool:
    return name[0] == Verb.WRITE and name != ANY_EDIT


def _last(names: list[Words], name: Words) -> int:
    return len(names) - 1 - names[::-1].index(name)


def find_jobs(project: Project, cases: Iterable[Case]) -> list[Job]:
    """Return the jobs among these Cases, the best first. No Run belongs to two."""
    search = _Search(project, [case for case in cases if case.outcome != "failure" and not case.run.parent])
    jobs: list[Job] = []
    taken: set[str] = set()
    for job in sorted(search.jobs(), key=_worth, reverse=True):
        is_new = 3 * sum(case.id in taken for case in job.cases) < len(job.cases)
        if is_new and not any(_does_the_same(job, other) for other in jobs):
            jobs.append(job)
            taken.update(case.id for case in search.asking[job.words])
    return jobs


def _worth(job: Job) -> tuple[int, int, int]:
    """Rank a job by how often its own steps were taken, less how often they were not."""
    return (
        sum(3 * len(job.moves(name)) - 2 * len(job.learning) for name in job.own_steps),
        len(job.cases),
        len(job.words),
    )


def _does_the_same(job: Job, other: Job) -> bool:
    """Say whether a job has hardly a step of its own beside those of a better one."""
    return 2 * len(set(job.own_steps) - set(other.steps)) <= len(job.own_steps)


def _is_more_than_mending(job: Job) -> bool:
    """Say whether a job has steps of its own beside those that failed or got past a failure.

    Where a project has no other tasks to compare with, any recurring mistake would look like a job.
    """
    troubled = {one.step.stem for case in job.learning for one in case.setbacks if one.step.command}
    mending = {
        id(remedy.step) for case in job.learning for failure in case.failures for remedy in failure.remedies.values()
    }

    def is_plain(name: Words) -> bool:
        steps = [move.step for moves in job.moves(name) for move in moves]
        return 2 * sum(id(step) in mending or step.stem in troubled for step in steps) < len(steps)

    plain = list(filter(is_plain, job.own_steps))
    return len(plain) > 1 and any(name[0] not in (Verb.READ, Verb.WRITE) for name in plain)


class _Search:
    """Tries each word, and each pair of words, that the requests of enough sessions have."""

    def __init__(self, project: Project, cases: list[Case]) -> None:
        self.project, self.least = project, project.config.min_sessions
        self.cases = [case for case in cases if case.moves]
        self.words = {case.id: words_asked(case) for case in self.cases}
        self.made = {case.id: names_made(case) for case in self.cases}
        self.overall = Counter(name for names in self.made.values() for name in names)
        self.asking: dict[Words, list[Case]] = {}

    def jobs(self) -> Iterator[Job]:
        uses = Counter(word for words in self.words.values() for word in words)
        groups: dict[Words, list[Case]] = {}
        for case in self.cases:
            common = sorted(word for word in self.words[case.id] if uses[word] >= self.least)
            for words in (*combinations(common, 1), *combinations(common, 2)):
                groups.setdefault(words, []).append(case)
        distinct = {tuple(case.id for case in group): group for group in groups.values() if len(group) >= self.least}
        for group in distinct.values():
            shared = set.intersection(*(self.words[case.id] for case in group))
            words = tuple(sorted(sorted(shared, key=lambda word: (uses[word], word))[:_MOST_WORDS]))
            if job := self._job(words, group):
                self.asking[words] = group
                yield job

    def _job(self, words: Words, group: list[Case]) -> Job | None:
        firsts = [same[0] for same in grouped(group, self.project.session).values()]
        learning = firsts[: learning_share(len(firsts), self.least)]
        if len(firsts) < self.least:
            return None
        uses = Counter(name for case in learning for name in self.made[case.id])
        if not any(runs >= SHARED * len(learning) and not is_everyday(name) for name, runs in uses.items()):
            return None
        steps = shared_steps(learning)
        own = tuple(name for name in steps if not is_everyday(name) and self._is_own(name, group))
        job = Job(words, firsts, learning, steps, own)
        return job if len(set(steps) - {ANY_EDIT}) >= _FEWEST_STEPS and self._is_a_job(job, group) else None

    def _is_a_job(self, job: Job, group: list[Case]) -> bool:
        """Tell a job from a subject. Requests about one part of the code also share a word, and some files.

        A job has several calls of its own, or else it is asked for in much the same words each time.
        """
        if len(self.cases) - len(group) < self.least and not _is_more_than_mending(job):
            return False
        usual = usual_words(job.learning)
        likeness = median(len(self.words[case.id] & usual) / len(self.words[case.id]) for case in job.learning)
        calls = [name for name in job.own_steps if name[0] not in (Verb.READ, Verb.WRITE, Verb.AGENT)]
        steady = sum(len(job.moves(name)) >= _STEADY * len(job.learning) for name in calls)
        gets_done = any(name[0] != Verb.READ for name in job.own_steps)
        is_only_editing = all(name[0] in (Verb.READ, Verb.WRITE) for name in job.steps) and len(job.own_steps) < 3
        return steady > 1 or (likeness >= _ALIKE and len(usual) > 1 and gets_done and not is_only_editing)

    def _is_own(self, name: Words, group: list[Case]) -> bool:
        """Say whether these requests bring a move about: other Runs make it far less often, if there are others."""
        hits, others = sum(name in self.made[case.id] for case in group), len(self.cases) - len(group)
        other_hits = self.overall[name] - hits
        if others < len(group):
            return others < self.least or other_hits * len(group) <= hits * others / 2
        is_rare = other_hits * len(group) <= hits * others / 3
        return is_rare and chance_of_split(hits, len(group), other_hits, others) < (_CHANCE if others > 50 else 0.05)
