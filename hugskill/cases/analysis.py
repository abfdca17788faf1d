"""Work out ahead of time all that cards and miners ask of a Case, so that it can be done on several cores and kept."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from hugskill.cases.cards import card_of
from hugskill.cases.case import Case, Record, read_records
from hugskill.cases.endings import judged
from hugskill.cores import on_all_cores
from hugskill.git.memo import Memo, packed, unpacked
from hugskill.git.repository import Repo
from hugskill.library.config import Config
from hugskill.text import digest

_CALLS_A_SECOND = 8000
_ASKED = [name for name, member in vars(Case).items() if isinstance(member, cached_property)]


def seconds_for(cases: Sequence[Case]) -> float:
    """Guess how long one core takes to analyse these Cases."""
    return sum(1 + len(case.run.calls) for case in cases) / _CALLS_A_SECOND


def analysed(case: Case) -> Case:
    """Return the Case, which now holds all that miners ask of it."""
    for name in _ASKED:
        getattr(case, name)
    return case


def unsaved_stamp(case: Case) -> str:
    """Return the stamp of a Case that has no files."""
    return case.once(
        ("stamp", case.outcome, repr(case.ruling)),
        lambda: digest(case.id, case.run, case.outcome, case.ruling, case.excerpts),
    )


def analyse_unsaved(cases: Sequence[Case], config: Config) -> None:
    """Analyse Cases that are only in memory, unless that has been done."""

    def work(case: Case) -> Case:
        ended = judged(analysed(case), config)
        card_of(ended, unsaved_stamp(ended))
        return case

    new = [case for case in cases if "steps" not in vars(case)]
    for case, done in zip(new, on_all_cores(work, new, seconds_for(new)), strict=True):
        # The Run is taken over too, since the steps hold its calls.
        vars(case).update(vars(done))


def keep(memo: Memo, case: Case, run_file_id: str) -> None:
    """Keep an analysed Case and its card in the memo, with the object id of the file of its Run."""
    card_of(case, "")
    bare = case.amended(given_outcome=None, ruling=None, amendments=0)
    memo.put(("case", case.id), (run_file_id, packed(bare)))


def is_kept(memo: Memo, case_id: str, run_file_id: str) -> bool:
    """Say whether the memo has a Case as this file has its Run."""
    return bool(_packed(memo, case_id, run_file_id))


def read_analysed(repo: Repo | None, memo: Memo, files: Mapping[str, Sequence[Record]]) -> Iterator[Case]:
    """Do as `read_records` does, but take the Runs that the memo has from there, with their analysis."""
    kept = ((name, _packed(memo, name, records[0][1])) for name, records in files.items())
    return read_records(repo, files, {name: unpacked(data) for name, data in kept if data})


def _packed(memo: Memo, case_id: str, run_file_id: str) -> bytes:
    file_id, data = memo.get(("case", case_id)) or ("", b"")
    return data if file_id == run_file_id else b""
