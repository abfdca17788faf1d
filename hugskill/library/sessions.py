"""Which Cases are independent evidence."""

from collections.abc import Iterable

from hugskill.library.cases import Case


def sessions_of(cases: Iterable[Case]) -> dict[str, str]:
    """For each Case, the id of its session's first Case.

    The tasks of one session, its sub-agents and theirs are one session. Runs that merely share an id are not.
    """
    ordered = sorted(cases, key=lambda case: case.order)
    parents = {case.run.parent for case in ordered}
    leader: dict[str, str] = {}

    def root(name: str) -> str:
        while leader.setdefault(name, name) != name:
            leader[name] = leader[leader[name]]
            name = leader[name]
        return name

    for case in ordered:
        run = case.run
        for name in (run.session, run.parent, run.id if run.id in parents else None):
            if name:
                leader[root(f"named {name}")] = root(case.id)
    first: dict[str, str] = {}
    return {case.id: first.setdefault(root(case.id), case.id) for case in ordered}
