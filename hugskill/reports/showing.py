"""Find what `hugskill show NAME` means: a Proposal, a Skill, a Workflow, a Note or a Case."""

from hugskill.cases.case_page import render_case
from hugskill.cases.casebook import archive_of
from hugskill.check.judge import Judge
from hugskill.check.report import Report
from hugskill.errors import BadInput
from hugskill.git.store import Store
from hugskill.ledger.messages import PREFIX
from hugskill.ledger.open_proposals import open_proposals
from hugskill.library.notes import current_notes
from hugskill.library.schemas import suggestion
from hugskill.ranking.stages import LEVELS
from hugskill.recall.loading import Shown, load, page_paths
from hugskill.transcripts.readers.native import run_to_json


def show(store: Store, name: str, level: str) -> Shown | Report:
    """Return the report of the Proposal with this name, or else the text of the Skill, Note or Case."""
    proposals = {proposal.id: proposal for proposal in open_proposals(store)}
    if proposal := proposals.get(name.removeprefix(PREFIX)):
        return Judge.of(store).check_branch(proposal)
    pages = page_paths(store.base())
    if name in pages or level not in LEVELS:
        return load(store, name, level)
    if note := next((note for note in current_notes(store.base(), store.inbox()) if note.id == name), None):
        return Shown("note", name, note.text, {"note": note.to_json()})
    if case := (archive := archive_of(store)).find(name):
        card = archive.cards[case.id]
        return Shown("case", case.id, render_case(case), {"case": card.to_json(), "run": run_to_json(case.run)})
    hint = suggestion(name, [*pages, *proposals])
    raise BadInput(
        f"There is no Skill, Case or Proposal called {name}.", f"{hint} `hugskill cases` lists the Cases.".strip()
    )
