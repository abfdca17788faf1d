"""Which Case a Run is: a new one, a copy of one, or one that has grown.

A Case's id has two parts. The first comes from how its Run opened, so all candidates for a match share it.
The second comes from the first call where the Run has a start time, since that never changes as it grows,
and otherwise from the whole Run, since many Runs can open alike.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from hugskill.evolution.intake import Arrival
from hugskill.library.cases import Case
from hugskill.runs import Call, Run
from hugskill.text import digest
from hugskill.transcripts.results import is_still_running

_OPENING = len("case-") + 6


def opening_of(arrival: Arrival) -> str:
    return f"case-{digest(arrival.run.task, arrival.run.time, arrival.own_project, length=6)}"


def opening_in(case_id: str) -> str:
    return case_id[:_OPENING]


def reconcile(arrivals: list[Arrival], stored: Iterable[Case]) -> dict[str, Case]:
    """The Cases that are new or have changed. The order of `arrivals` makes no difference."""
    families: dict[str, dict[str, Case]] = defaultdict(dict)
    for case in stored:
        families[opening_in(case.id)][case.id] = case
    before = {case.id: case for family in families.values() for case in family.values()}
    ids = Counter(arrival.run.id for arrival in arrivals)
    renamed: dict[str | None, str | None] = {}
    for arrival in sorted(arrivals, key=lambda arrival: _order(arrival.run, ids)):
        run, opening = arrival.run, opening_of(arrival)
        family = families[opening]
        known = next((case for case in family.values() if _is_same_run(case.run, run)), None)
        case = replace(known, run=_updated(known.run, arrival)) if known else Case(_new_id(opening, run, family), run)
        family[case.id] = case
        if run.time and run.session and case.run.session and run.session != case.run.session:
            renamed[run.session] = case.run.session
    changed = {}
    for case in (case for family in families.values() for case in family.values()):
        old = before.get(case.id)
        if old is None:
            # What a copied session goes on to do belongs to the session that it was copied from.
            changed[case.id] = replace(
                case, run=case.run._replace(session=renamed.get(case.run.session, case.run.session))
            )
        elif old.run != case.run:
            changed[case.id] = replace(case, revision=old.revision + 1)
    return changed


def cases_of(arrivals: list[Arrival], cases: Iterable[Case]) -> list[Case]:
    """The Case that each Run is, among Cases that hold them all."""
    families: dict[str, list[Case]] = defaultdict(list)
    for case in cases:
        families[opening_in(case.id)].append(case)
    return [
        max(
            families[opening_of(arrival)],
            key=lambda case: (_is_same_run(case.run, arrival.run), case.run.id == arrival.run.id),
        )
        for arrival in arrivals
    ]


def _order(run: Run, ids: Counter[str | None]) -> tuple[str, int, str]:
    return run.id or "", -len(run.calls), digest(run) if ids[run.id] > 1 else ""


def _new_id(opening: str, run: Run, family: dict[str, Case]) -> str:
    content = (run.calls, run.user_messages, run.output, run.model)
    seeds = [content, (content, run.id, run.outcome), (run, len(family))]
    first = [[call[:2] for call in run.calls[:1]]] if run.time else []
    return next(case_id for seed in (*first, *seeds) if (case_id := opening + digest(seed, length=6)) not in family)


def _is_same_run(old: Run, new: Run) -> bool:
    if (old.task, old.time) != (new.task, new.time):
        return False
    outcomes_agree = "unknown" in (old.outcome, new.outcome) or old.outcome == new.outcome
    if old.id != new.id and not (outcomes_agree and (None in (old.model, new.model) or old.model == new.model)):
        return False
    if (old.calls, old.user_messages, old.output, old.model) == (new.calls, new.user_messages, new.output, new.model):
        return True
    # With no start time, only the id can show that a longer Run is the same one.
    return bool(old.time or old.id == new.id) and (extends(new, old) or extends(old, new))


def extends(later: Run, earlier: Run) -> bool:
    """Whether a transcript that gave `earlier` could have grown to give `later`."""
    if (
        len(later.calls) < len(earlier.calls)
        or later.user_messages[: len(earlier.user_messages)] != earlier.user_messages
    ):
        return False
    if later.task != earlier.task or not all(map(_completes, later.calls, earlier.calls)):
        return False
    if (later.calls, later.user_messages) != (earlier.calls, earlier.user_messages):
        return True
    is_same_model = earlier.model in (None, later.model)
    return is_same_model and (
        earlier.output in (None, later.output) or bool(later.output and later.time and later.id == earlier.id)
    )


def _completes(later: Call, earlier: Call) -> bool:
    return later == earlier or ((earlier.result is None or is_still_running(earlier)) and later[:2] == earlier[:2])


def _updated(old: Run, arrival: Arrival) -> Run:
    new = arrival.run
    longer = new if extends(new, old) else old
    return longer._replace(
        id=old.id,
        session=old.session,
        parent=old.parent,
        host=old.host,
        offered=tuple(dict.fromkeys([*old.offered, *new.offered])),
        project=new.project if arrival.is_placed else old.project,
        outcome=old.outcome if new.outcome == "unknown" else new.outcome,
    )
