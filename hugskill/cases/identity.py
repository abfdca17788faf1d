"""Which Case a Run is: a new one, a copy of one, or one that has grown.

A Case's id has two parts. The first comes from how its Run opened, so all candidates for a match share it.
The second comes from the first call where the Run has a start time, since that never changes as it grows,
and otherwise from the whole Run, since many Runs can open alike.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache

from hugskill.cases.archive import Archive
from hugskill.cases.case import Case
from hugskill.cases.intake import Arrival
from hugskill.cases.readings import hides_something, levelled
from hugskill.grouping import connected, grouped
from hugskill.runs import CLIPPED, Call, Run
from hugskill.text import as_text, digest
from hugskill.transcripts.tool_results import is_still_running

_UNBEGUN = "no call yet"
_OPENING = len("case-") + 6
_ALIKE, _TRIED = 20, 10
"""How much of a task says which Cases to try first, and how many are tried."""
_FIELDS_IN_AN_ID = Run._fields.index("cwd") + 1


def opening_of(arrival: Arrival) -> str:
    """Return the first part of the id that a Run's Case will have."""
    return arrival.opening or _opening(arrival.head.task, arrival.head.time, arrival.own_project)


@lru_cache(maxsize=1 << 12)
def _opening(task: str, time: str | None, project: str | None) -> str:
    return f"case-{digest(task, time, project, length=6)}"


def opening_in(case_id: str) -> str:
    """Return the first part of a Case's id."""
    return case_id[:_OPENING]


def traced(arrivals: list[Arrival], stored_ids: Iterable[str], archive: Callable[[], Archive]) -> list[Arrival]:
    """Give each Run the opening of its stored Case, where that was read with more or less of its task redacted.

    The archive is loaded only for a task that has a secret, or is a sub-agent's and so can repeat its parent's, and
    only if `stored_ids` does not show that Case already.
    """
    openings = set(map(opening_in, stored_ids))
    doubtful = {
        at
        for at, one in enumerate(arrivals)
        if (one.head.parent or hides_something(one.head.task)) and not (one.head.time and opening_of(one) in openings)
    }
    if not doubtful:
        return arrivals
    stored = archive()
    starts = grouped(stored.cards.values(), lambda card: card.time or card.run)

    def found(arrival: Arrival) -> Arrival:
        head = arrival.head
        cards = starts.get(head.time or head.id, [])
        if any(opening_in(card.id) == opening_of(arrival) for card in cards):
            return arrival
        likeliest = sorted(cards, key=lambda card: (card.run != head.id, card.task[:_ALIKE] != head.task[:_ALIKE]))
        cases = stored.each(card.id for card in likeliest[:_TRIED])
        same = next((case for case in cases if _is_same_run(case.run, arrival.run)), None)
        return arrival._replace(opening=opening_in(same.id)) if same else arrival

    return [found(arrival) if at in doubtful else arrival for at, arrival in enumerate(arrivals)]


def related(arrivals: list[Arrival]) -> list[list[Arrival]]:
    """Group Runs so that each group can be reconciled apart: copies open alike, or share a session's name."""
    return connected(arrivals, lambda one: [opening_of(one), *([(one.head.session,)] if one.head.session else [])])


class _Family:
    """Cases that open alike. There can be thousands, so they are found by what two of one Run must share."""

    def __init__(self) -> None:
        self.cases: dict[str, Case] = {}
        self._by_mark: dict[object, dict[str, None]] = defaultdict(dict)

    def add(self, case: Case) -> None:
        self.cases[case.id] = case
        for mark in _marks(case.run):
            self._by_mark[mark][case.id] = None

    def same_as(self, run: Run) -> Case | None:
        """Return the Case that is this Run, or an earlier or later state of it."""
        marks = [*_marks(run), _UNBEGUN] if run.time else _marks(run)
        # A first call with a secret can be stored under another mark.
        is_unmarked = run.time and (not run.calls or hides_something(as_text(run.calls[0].args)))
        names = self.cases if is_unmarked else (name for mark in marks for name in self._by_mark[mark])
        return next((self.cases[name] for name in names if _is_same_run(self.cases[name].run, run)), None)


def _marks(run: Run) -> list[object]:
    if run.time:
        return [digest(run.calls[0][:2]) if run.calls else _UNBEGUN, *([(run.id,)] if run.id else [])]
    return [(run.id,), digest([call[:2] for call in run.calls], run.output)]


def reconcile(arrivals: list[Arrival], stored: Iterable[Case]) -> dict[str, Case]:
    """Return the Cases that are new or have changed. The order of `arrivals` makes no difference."""
    families: dict[str, _Family] = defaultdict(_Family)
    before = {case.id: case for case in sorted(stored, key=lambda case: case.order)}
    for case in before.values():
        families[opening_in(case.id)].add(case)
    ids = Counter(arrival.head.id for arrival in arrivals)
    renamed: dict[str | None, str | None] = {}
    for run, arrival in sorted(((one.run, one) for one in arrivals), key=lambda pair: _order(pair[0], ids)):
        family = families[opening := opening_of(arrival)]
        if known := family.same_as(run):
            case = replace(known, run=_updated(known.run, run, arrival.is_placed))
        else:
            case = Case(_new_id(opening, run, family.cases), run)
        family.add(case)
        if run.time and run.session and case.run.session and run.session != case.run.session:
            renamed[run.session] = case.run.session
    changed = {}
    for case in (case for family in families.values() for case in family.cases.values()):
        old = before.get(case.id)
        if old is None:
            # What a copied session goes on to do belongs to the session that it was copied from.
            changed[case.id] = replace(
                case, run=case.run._replace(session=renamed.get(case.run.session, case.run.session))
            )
        elif old.run != case.run:
            changed[case.id] = replace(case, revision=old.revision + 1)
    return changed


def cases_of(arrivals: list[Arrival], archive: Archive) -> list[str]:
    """Return the id of the Case that each Run is, in an archive that holds them all."""
    families = grouped(archive.cards, opening_in)

    def case_of(arrival: Arrival) -> str:
        names, run = families[opening_of(arrival)], arrival.run
        likeliest = sorted(names, key=lambda name: archive.cards[name].run != run.id)
        same = (name for name in likeliest if len(names) == 1 or _is_same_run(archive.load([name])[0].run, run))
        return next(same, likeliest[0])

    return list(map(case_of, traced(arrivals, archive.cards, lambda: archive)))


def _order(run: Run, ids: Counter[str | None]) -> tuple[str, int, str]:
    return run.id or "", -len(run.calls), digest(run) if ids[run.id] > 1 else ""


def _new_id(opening: str, run: Run, family: dict[str, Case]) -> str:
    content = _content(run)
    seeds = [content, (content, run.id, run.outcome), (run[:_FIELDS_IN_AN_ID], len(family))]
    first = [[call[:2] for call in run.calls[:1]]] if run.time else []
    return next(case_id for seed in (*first, *seeds) if (case_id := opening + digest(seed, length=6)) not in family)


def _content(run: Run) -> tuple[object, ...]:
    return run.calls, run.user_messages, run.output, run.model


def _is_same_run(old: Run, new: Run) -> bool:
    """Say whether two Runs are one, also if a reading has redacted or clipped more of it."""
    could_be = old.time == new.time and bool(old.time or old.id == new.id)
    return _is_read_alike(old, new) or (could_be and _is_read_alike(*levelled(old, new)))


def _is_read_alike(old: Run, new: Run) -> bool:
    if (old.task, old.time) != (new.task, new.time):
        return False
    outcomes_agree = "unknown" in (old.outcome, new.outcome) or old.outcome == new.outcome
    if old.id != new.id and not (outcomes_agree and (None in (old.model, new.model) or old.model == new.model)):
        return False
    if _content(old) == _content(new):
        return True
    # With no start time, only the id can show that a longer Run is the same one.
    return bool(old.time or old.id == new.id) and (extends(new, old) or extends(old, new) or _is_read_anew(new, old))


def extends(later: Run, earlier: Run) -> bool:
    """Say whether a transcript that gave `earlier` could give `later`, after it has grown or when it is read anew."""
    if _is_read_anew(later, earlier):
        return len(later.calls) >= len(earlier.calls)
    if (
        len(later.calls) < len(earlier.calls)
        or later.user_messages[: len(earlier.user_messages)] != earlier.user_messages
    ):
        return False
    if later.task != earlier.task or not all(map(_completes, later.calls, earlier.calls)):
        return False
    if _content(later)[:2] != _content(earlier)[:2]:
        return True
    is_same_model = earlier.model in (None, later.model)
    return is_same_model and (
        earlier.output in (None, later.output) or bool(later.output and later.time and later.id == earlier.id)
    )


def _completes(later: Call, earlier: Call) -> bool:
    is_open = earlier.result is None or is_still_running(earlier)
    return later == earlier or (is_open and later[:2] == earlier[:2])


def _is_read_anew(later: Run, earlier: Run) -> bool:
    """Say whether `earlier` is what the first release made of the same calls.

    That release gave a Run no `ended`, missed some of what people said, and kept less of a long result.
    """
    if earlier.ended or not later.ended or later.task != earlier.task:
        return False
    return all(map(_keeps_the_facts, later.calls, earlier.calls))


def _keeps_the_facts(later: Call, earlier: Call) -> bool:
    was, now = as_text(earlier.result), as_text(later.result)
    is_clipped_anew = CLIPPED in was and (later.ok, later.blocked) == (earlier.ok, earlier.blocked)
    has_an_ending = bool(was) and now.startswith(f"{was}\n")
    return _completes(later, earlier) or (later[:2] == earlier[:2] and (is_clipped_anew or has_an_ending))


def _updated(old: Run, new: Run, is_placed: bool) -> Run:
    if (old.task, _content(old)) != (new.task, _content(new)):
        old, new = levelled(old, new)
    is_a_copy = _content(old) == _content(new) and bool(old.ended or not new.ended)
    longer = new if extends(new, old) and not is_a_copy else old
    return longer._replace(
        id=old.id,
        session=old.session,
        parent=old.parent,
        host=old.host,
        offered=tuple(dict.fromkeys([*old.offered, *new.offered])),
        project=new.project if is_placed else old.project,
        outcome=old.outcome if new.outcome == "unknown" else new.outcome,
    )
