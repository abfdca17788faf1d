"""Group the failures of one project into mistakes."""

import posixpath
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from hugskill.cases.case import Case
from hugskill.grouping import common_start, connected, grouped
from hugskill.traces.achievements import only_reads
from hugskill.traces.changes import Fix
from hugskill.traces.recovery import Failure
from hugskill.traces.steps import Words
from hugskill.traces.symptoms import is_about_a_name, is_absence

_PREFERENCE = ("value", "replace", "setup", "add", "drop", "env")
"""Between fixes that worked equally often, the later kind is the likelier cause."""


class Sighting(NamedTuple):
    """One failure, with the Case and the independent session that had it."""

    case: Case
    session: str
    failure: Failure

    @property
    def stem(self) -> Words:
        """What the failed step ran."""
        return self.failure.step.stem


Mistake = list[Sighting]


def sessions_in(sightings: Iterable[Sighting]) -> list[str]:
    """Return the independent sessions of these sightings, earliest first."""
    return list(
        dict.fromkeys(sighting.session for sighting in sorted(sightings, key=lambda sighting: sighting.case.order))
    )


def ranked_fixes(sightings: Iterable[Sighting]) -> list[tuple[Fix, int]]:
    """Return each fix with the number of sessions in which it worked, the best first."""
    sessions: dict[Fix, set[str]] = defaultdict(set)
    sure: dict[Fix, set[str]] = defaultdict(set)
    for sighting in sightings:
        for fix, remedy in sighting.failure.remedies.items():
            sessions[fix].add(sighting.session)
            if remedy.sure:
                sure[fix].add(sighting.session)

    def merit(fix: Fix) -> tuple[int, int, int, bool, int, Words]:
        return (
            len(sessions[fix]),
            len(sure[fix]),
            _PREFERENCE.index(fix.kind),
            not only_reads(fix.words),
            len(fix.words),
            fix.words,
        )

    return [(fix, len(sessions[fix])) for fix in sorted(sessions, key=merit, reverse=True)]


def heads_of(sightings: Iterable[Sighting]) -> list[Words]:
    """Return for each program the first words that all these calls of it share, the most often seen first."""
    groups = sorted(
        grouped(sightings, lambda sighting: sighting.stem).values(), key=lambda group: -len(sessions_in(group))
    )
    return [common_start(sighting.failure.step.head for sighting in group) for group in groups]


def subject_of(stem: Words) -> str:
    """Return what is really being run: `x`, `/usr/bin/x` and `python -m x` have one subject."""
    return posixpath.basename(stem[-1])


def find_mistakes(sightings: list[Sighting]) -> Iterator[Mistake]:
    """Group sightings into mistakes, each of which has one cause."""
    clusters = list(grouped(sightings, lambda sighting: (sighting.stem, sighting.failure.error.signature)).values())
    for family in connected(clusters, _links):
        yield from _by_fix(
            sorted((sighting for cluster in family for sighting in cluster), key=lambda sighting: sighting.case.order)
        )


def _links(cluster: Mistake) -> Iterator[Hashable]:
    """Yield what ties a cluster to others. Two are one mistake if they share two of subject, error and fix.

    Different errors are one cause only if each recurs or says that the subject itself is missing.
    """
    subject, error = subject_of(cluster[0].stem), cluster[0].failure.error.signature
    yield "subject and error", subject, error
    fixes, line = ranked_fixes(cluster), cluster[0].failure.error.line
    is_a_cause = len(sessions_in(cluster)) > 1 or (subject in line and (is_about_a_name(line) or is_absence(line)))
    for fix, sessions in fixes:
        if sessions == fixes[0][1] and fix.kind != "value":
            yield "error and fix", error, fix
            if fix.kind in ("replace", "setup", "env") and is_a_cause:
                yield "subject and fix", subject, fix


def _by_fix(family: Mistake) -> Iterator[Mistake]:
    """Split a family by its fixes, since `run test` and `run lint` can fail alike and need different ones."""
    while fixes := ranked_fixes(family):
        heads = heads_of(sighting for sighting in family if fixes[0][0] in sighting.failure.remedies)
        stems = {sighting.stem for sighting in family if fixes[0][0] in sighting.failure.remedies}
        parts = grouped(family, partial(_belongs, heads=heads, stems=stems))
        yield parts[True]
        family = parts.get(False, [])
    if family:
        yield family


def _belongs(sighting: Sighting, heads: list[Words], stems: set[Words]) -> bool:
    if sighting.stem not in stems:
        return not any(remedy.sure for remedy in sighting.failure.remedies.values())
    return any(sighting.failure.step.head[: len(head)] == head for head in heads)
