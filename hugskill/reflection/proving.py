"""Prove one project's drafts, and write those that hold as Proposals."""

from collections.abc import Iterator, Sequence

from hugskill.cases.system_prompts import system_prompt_of
from hugskill.check.judge import Judge
from hugskill.check.report import Report
from hugskill.decoding import decode
from hugskill.git.store import Store
from hugskill.git.tree import Tree
from hugskill.learning.choosing import CheckedDraft, checked_draft, skill_in, write_draft
from hugskill.learning.masking import masked_candidate
from hugskill.learning.prior import OpenProposals, prior_decisions
from hugskill.learning.project_learner import ProjectLearner
from hugskill.ledger.open_proposals import Proposal, open_proposals
from hugskill.lessons.drafts import Candidate, Declined, Draft, NoLesson
from hugskill.lessons.project import Project
from hugskill.library import yamlfile
from hugskill.library.lessons import Lesson
from hugskill.library.skills import GUARDS
from hugskill.proposals.dropping import lessons_in, withdraw_lessons
from hugskill.reflection.candidates import FILLED_IN, candidate_from, candidate_of
from hugskill.reflection.drafts_file import AgentDraft
from hugskill.reflection.grounding import Record
from hugskill.text import listed, one_line


class Prover:
    """Proves drafts for one project. The caller holds the lock.

    It collects the Proposals in `proposals`, and each draft that did not hold in `declined`, with the reason.
    `notices` say what has changed in other Proposals.
    """

    def __init__(self, store: Store, judge: Judge, project: Project, again: bool) -> None:
        self._store, self._judge, self._project = store, judge, project
        self._opened = OpenProposals.of(store, open_proposals(store))
        self._ours = [one for one in self._opened.drafted if not one.is_edited and one.is_local]
        self._theirs = [one for one in (*self._opened.mined, *self._opened.drafted) if one not in self._ours]
        prior = prior_decisions(store, self._ours, again, "reflect")
        still_open = {key for one in self._theirs for key in one.lessons}
        self._prior = prior._replace(refused={key: why for key, why in prior.refused.items() if key not in still_open})
        self.proposals: list[CheckedDraft] = []
        self.declined: list[tuple[AgentDraft, Declined]] = []
        self.notices: list[str] = []

    def run(self, drafts: Sequence[AgentDraft], model: str) -> None:
        """Prove the drafts. Lessons that earlier drafts put into an open Proposal stay in it."""
        found = self._located(drafts, model)
        reasons: dict[str, Declined] = {}
        sound, keys = self._with_those_waiting(list(found.values()), reasons)
        for report, draft in sound:
            if any(lesson.keys & keys for lesson in draft.lessons):
                self.proposals.append((write_draft(self._store, self._judge, report, draft), draft))
        passed = [lesson for _, draft in self.proposals for lesson in draft.lessons]
        for at, candidate in found.items():
            if all(lesson.id != candidate.lesson.id for lesson in passed) or not candidate.lesson.keys & keys:
                self.declined.append((drafts[at], reasons[candidate.lesson.summary]))
        self._withdraw_replaced(passed)

    def _with_those_waiting(
        self, new: list[Candidate], reasons: dict[str, Declined]
    ) -> tuple[list[CheckedDraft], set[str]]:
        """Return the Skills that pass, and the keys of the new lessons. One that fails displaces no waiting lesson."""
        keys, topics = {key for one in new for key in one.lesson.keys}, {one.topic for one in new}
        waiting = [one for one in self._carried_over() if one.topic in topics]
        sound = list(self._passing([*(one for one in waiting if keys.isdisjoint(one.lesson.keys)), *new], reasons))
        passed = {lesson.id for _, draft in sound for lesson in draft.lessons}
        failed = {key for one in new if one.lesson.id not in passed for key in one.lesson.keys}
        if any(one.lesson.keys & failed for one in waiting):
            return self._with_those_waiting([one for one in new if one.lesson.id in passed], reasons)
        return sound, keys

    def _located(self, drafts: Sequence[AgentDraft], model: str) -> dict[int, Candidate]:
        """Return the candidates of the drafts whose quotes and names are in the Cases, by their places."""
        record, found = Record(self._project, system_prompt_of(self._store, self._project.name)), dict[int, Candidate]()
        evidence = self._project.evidence
        waiting = [lesson for one in (*self._theirs, *self._ours) for _, lesson in self._lessons_in(one)]
        for at, draft in enumerate(drafts):
            try:
                candidate = masked_candidate(candidate_from(draft, model, self._project, record, waiting), evidence)
                if any(other.lesson.id == candidate.lesson.id for other in found.values()):
                    raise NoLesson("An earlier draft begins with the same sentence.")
                if edited := [one for one in self._theirs if one.is_edited and one.lessons & candidate.lesson.keys]:
                    raise NoLesson(f"The Proposal {edited[0].id} has this lesson, and a person has edited that.")
                found[at] = candidate
            except NoLesson as reason:
                self.declined.append((draft, Declined(one_line(draft.text, 200), str(reason))))
        return found

    def _lessons_in(self, proposal: Proposal) -> list[tuple[str, Lesson]]:
        return [pair for pair in lessons_in(self._store, proposal) if pair[1].project == self._project.name]

    def _carried_over(self) -> Iterator[Candidate]:
        for proposal in self._ours:
            tree = Tree(self._store.repo, proposal.tip)
            for folder, lesson in (pair for pair in self._lessons_in(proposal) if not pair[1].steps):
                file = tree.file(folder + GUARDS) if lesson.guard else None
                guards = yamlfile.load(decode(file.data), GUARDS).value["constraints"] if file else []
                specs = (guard for guard in guards if guard["id"] == lesson.guard)
                guard = {key: value for key, value in next(specs, {}).items() if key not in FILLED_IN}
                yield candidate_of(lesson, guard, self._project)

    def _passing(self, candidates: list[Candidate], reasons: dict[str, Declined]) -> Iterator[CheckedDraft]:
        """Yield the drafts of Skills that pass. Where one fails, its lessons are tried singly to find the culprits."""
        for draft in self._drafts(candidates, reasons):
            report = self._checked(draft)
            own = [one for one in candidates if any(one.lesson.id == lesson.id for lesson in draft.lessons)]
            if report.verdict != "pass" and own[1:]:
                sound = [one for one in own if list(self._passing([one], reasons))]
                if len(sound) < len(own):
                    yield from self._passing(sound, reasons)
                    continue
            if report.verdict == "pass":
                yield report, draft
            else:
                reasons |= {one.lesson.summary: Declined(one.lesson.summary, _why(report), one.seen) for one in own}

    def _drafts(self, candidates: list[Candidate], reasons: dict[str, Declined]) -> list[Draft]:
        taken = {name for one in self._theirs if (name := skill_in(one))}
        result = ProjectLearner(self._project, self._prior, taken).take(candidates)
        reasons |= {declined.summary: declined for declined in result.declined}
        return result.drafts

    def _checked(self, draft: Draft) -> Report:
        taken = [one.id for one in self._theirs]
        return checked_draft(self._store, self._judge, draft, self._ours, taken)

    def _withdraw_replaced(self, passed: Sequence[Lesson]) -> None:
        """Take the lessons that drafts have replaced out of the other open Proposals."""
        keys = {key for lesson in passed for key in lesson.replaces}
        written = {report.proposal.id for report, _ in self.proposals}
        for proposal in (*self._opened.mined, *self._ours):
            if proposal.lessons & keys and proposal.id not in written and proposal.is_learned and proposal.is_local:
                replaced = [one.id for _, one in self._lessons_in(proposal) if one.keys & keys]
                withdraw_lessons(self._store, proposal, keys)
                self.notices.append(f"Drafts have taken the place of {listed(replaced)} in {proposal.id}.")


def _why(report: Report) -> str:
    finding = next(finding for finding in report.findings if finding.level in ("error", "pending"))
    if finding.level == "pending" and report.replay.benefits and report.replay.benefits[0].shortfall:
        return f"It waits: {report.replay.benefits[0].shortfall}."
    return f"{finding.message} {finding.fix}"
