"""The section of a brief about changes that sessions keep pairing with another step."""

import posixpath
from collections import Counter
from collections.abc import Collection
from itertools import product

from hugskill.cases.case import Case
from hugskill.english import plain_words
from hugskill.grouping import grouped, learning_share
from hugskill.lessons.drafted.companions import actions_in, changes_in
from hugskill.lessons.project import Project
from hugskill.reflection.sections import Item, Section
from hugskill.text import one_line
from hugskill.traces.moves import Move

_MOST, _MOST_FOR_ONE_CHANGE = 40, 2
_USUALLY, _MORE_OFTEN = 0.6, 2.5
_SWEEPING = 40
"""A Run with more changes than this ties none of them together."""
_INTRO = (
    "In most sessions that made the first change, the same task took the second step, which other tasks seldom do. Most"
    " pairs only belong to one feature. Draft one as a `fact` only if the project needs the second step and an agent"
    " could miss it: a list to register a file in, a twin to keep equal, something to build again. Its `quotes` are"
    " the two names before and after the arrow, in that order, and its text names both."
)


def companions_section(project: Project, new: Collection[str]) -> Section:
    """Show the strongest pairs that one of the `new` Cases has. The last third of each pair's sessions is kept back."""
    changes = {case.id: made for case in project.cases if 0 < len(made := changes_in(case)) <= _SWEEPING}
    cases = [case for case in project.cases if case.id in changes]
    actions = {case.id: actions_in(case) for case in cases}

    def sessions_with(steps: dict[str, dict[str, Move]]) -> Counter[str]:
        return Counter(name for name, _ in {(name, project.session(case)) for case in cases for name in steps[case.id]})

    changing, acting, sessions = sessions_with(changes), sessions_with(actions), len(set(map(project.session, cases)))
    least, together = project.config.min_sessions, dict[tuple[str, str], list[Case]]()
    for case in cases:
        for first, second in product(changes[case.id], actions[case.id]):
            is_another = changes[case.id][first].step is not actions[case.id][second].step
            if min(changing[first], acting[second]) > least and is_another and not _is_its_test(first, second):
                together.setdefault((first, second), []).append(case)
    found = []
    for (first, second), same in together.items():
        firsts = project.evidence.one_each(same)
        share, elsewhere = (
            len(firsts) / changing[first],
            (acting[second] - len(firsts)) / max(1, sessions - changing[first]),
        )
        is_strong = len(firsts) > least and share >= max(_USUALLY, _MORE_OFTEN * elsewhere)
        if is_strong and "*" not in second and any(case.id in new for case in same):
            shown = firsts[: learning_share(len(firsts), least)]
            examples = [actions[case.id][second] for case in (shown[0], shown[-1])]
            found.append((len(firsts) * (share - elsewhere), first, f"{first} → {second}", len(firsts), examples))
    by_change = grouped(sorted(found, key=lambda pair: -pair[0]), lambda pair: pair[1]).values()
    best = sorted((pair for same in by_change for pair in same[:_MOST_FOR_ONE_CHANGE]), key=lambda pair: -pair[0])

    def items_at(scale: float) -> list[Item]:
        return [
            Item("\n".join([f"{pair} (in {times} of {changing[first]} sessions)", *_lines(examples, scale)]), -weight)
            for weight, first, pair, times, examples in best[:_MOST]
        ]

    return Section("Steps that go together", _INTRO, items_at)


def _is_its_test(path: str, other: str) -> bool:
    """Say whether two files differ in name only by the word that marks a test. Any agent keeps those together."""
    ours, theirs = (set(plain_words(posixpath.basename(name).replace("_", " "))) for name in (path, other))
    return bool(ours ^ theirs) and ours ^ theirs <= {"test", "spec"}


def _lines(examples: list[Move], scale: float) -> list[str]:
    return [f"  such as: {one_line(text, int(200 * scale))}" for text in dict.fromkeys(map(_what_it_did, examples))]


def _what_it_did(move: Move) -> str:
    """Return a command, or an edit from where it first differs from the text that it replaced."""
    old, new = (move.step.call.args.get(key) for key in ("old_string", "new_string"))
    if isinstance(old, str) and isinstance(new, str):
        start = max(0, len(posixpath.commonprefix([old, new])) - 40)
        return ("…" if start else "") + new[start:]
    return move.step.text
