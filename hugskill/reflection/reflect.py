"""`hugskill reflect`: from a hub's Cases to briefs, and from an agent's drafts to Proposals."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from hugskill.cases.casebook import Ingested
from hugskill.check.judge import Judge
from hugskill.errors import BadInput
from hugskill.git.store import Store
from hugskill.grouping import grouped
from hugskill.learning.choosing import CheckedDraft
from hugskill.learning.gathering import read_instructions
from hugskill.learning.learn import Learned
from hugskill.lessons.drafts import Declined, NoLesson
from hugskill.lessons.project import Library, Project
from hugskill.progress import Progress
from hugskill.reflection.briefs import Brief, Briefing
from hugskill.reflection.drafts_file import AgentDraft, draft_from
from hugskill.reflection.known import Known
from hugskill.reflection.proving import Prover
from hugskill.reflection.state import ReflectionState, Unproven
from hugskill.text import as_text, code, listed, one_line
from hugskill.transcripts.redaction import Redactor

_NEWEST = 2000
"""How many of a project's newest Cases are read beside its sample, which keeps only what the miners can see."""


class Reflection:
    """A hub as it stands for one reflection. With `again`, what was covered or rejected before is taken up anew."""

    def __init__(self, store: Store, again: bool, progress: Progress, state: ReflectionState | None = None) -> None:
        self.store, self._again, self._progress = store, again, progress
        self.judge = Judge.of(store, progress)
        self.judge.require_sound_base()
        self.state = state or ReflectionState(store)
        self._library = Library(self.judge.base, self.judge.ontology.rules, self.judge.inbox, read_instructions(store))

    def caught_up(self) -> "Reflection":
        """Return this reflection on the hub as it stands now, with what its briefs have shown."""
        return Reflection(self.store, self._again, self._progress, self.state)

    def project(self, name: str) -> Project:
        """Return a project with its newest Cases. Raises BadInput if the hub has no Case of it."""
        evidence = self.judge.evidence
        if name not in evidence.projects:
            known = f"It has {listed(sorted(evidence.projects)[:20])}." if evidence.projects else ""
            raise BadInput(f"The hub has no Cases of a project {code(name)}.", known or "Run `hugskill learn` first.")
        newest = (card.id for card in evidence.projects[name][-_NEWEST:])
        return Project(name, evidence.including(newest), self.judge.config, self._library)

    def briefings(self, project: str | None) -> Iterator[Briefing]:
        """Yield the material of this project, or else of each, if there is anything new to reflect on."""
        known = Known(self.store)
        for name in self._progress([project] if project else sorted(self.judge.evidence.projects), "Briefing"):
            if (briefing := Briefing(self.project(name), known, self.state, self._again)).has_news:
                yield briefing

    def prove(self, records: Sequence[Any], model: str, project: str | None) -> Learned:
        """Prove drafts, and propose those that hold. `project` is for any that name none. The caller holds the lock."""
        evidence = self.judge.evidence
        project = project or (next(iter(evidence.projects)) if len(evidence.projects) == 1 else None)
        drafts, declined = _read(records, project)
        proposals: list[CheckedDraft] = []
        notices: list[str] = []
        by_project = grouped(drafts, lambda draft: draft.project)
        for name in self._progress(list(by_project), "Proving"):
            try:
                prover = Prover(self.store, self.judge, self.project(name), self._again)
            except BadInput as error:
                declined += [
                    Declined(one_line(one.text, 200), f"{error.message} {error.hint}") for one in by_project[name]
                ]
                continue
            prover.run(by_project[name], one_line(model, 60) or "a model")
            proposals += prover.proposals
            notices += prover.notices
            declined += [item for _, item in prover.declined]
            waiting = [(draft, item) for draft, item in prover.declined if item.reason.startswith("It waits")]
            self.state.answer(
                name,
                (Unproven(draft.text, list(draft.quotes), item.reason) for draft, item in waiting),
                {quote for _, draft in prover.proposals for lesson in draft.lessons for quote in lesson.quotes},
            )
        for name in () if records else [project] if project else self.state.awaited:
            self.state.answer(name, (), set())
        self.state.save()
        return self.result(proposals, declined, notices)

    def result(self, proposals: list[CheckedDraft], declined: list[Declined], warnings: Sequence[str] = ()) -> Learned:
        """Return what came of drafts in the form of `learn`, with no transcript read."""
        evidence, nothing = self.judge.evidence, Ingested(0, 0, 0, 0, [], list(warnings), {})
        return Learned(
            proposals, declined, len(evidence.cards), len(set(evidence.sessions.values())), [], nothing, False
        )


def _read(records: Sequence[Any], project: str | None) -> tuple[list[AgentDraft], list[Declined]]:
    drafts, declined = [], []
    for number, record in enumerate(records, 1):
        try:
            drafts.append(draft_from(record, project))
        except NoLesson as reason:
            text = record.get("text") if isinstance(record, Mapping) else None
            declined.append(Declined(one_line(Redactor().text(as_text(text or f"Draft {number}")), 200), str(reason)))
    return drafts, declined


def briefs(store: Store, project: str | None, again: bool, progress: Progress) -> list[Brief]:
    """Return the briefs on what is new, for one project or for all."""
    with store.lock():
        reflection = Reflection(store, again, progress)
        parts = [part for briefing in reflection.briefings(project) for part in briefing.parts()]
        reflection.state.save()
    return parts


def prove(
    store: Store, records: Sequence[Any], model: str, project: str | None, again: bool, progress: Progress
) -> Learned:
    """Prove drafts, and propose those that hold."""
    with store.lock():
        return Reflection(store, again, progress).prove(records, model, project)
