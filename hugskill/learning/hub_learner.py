"""Learn from a whole hub: each project by itself, and then the upkeep of the library."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from hugskill.learning.overridden_guards import overridden_guards
from hugskill.learning.prior import PriorDecisions
from hugskill.learning.project_learner import ProjectDrafts, ProjectLearner
from hugskill.learning.sharing import shared_draft
from hugskill.lessons.drafts import Declined, Draft
from hugskill.lessons.project import Library, Project
from hugskill.library.config import Config
from hugskill.progress import Progress, no_progress
from hugskill.replay.evidence import Evidence
from hugskill.text import count, digest
from hugskill.upkeep.health import Examiner
from hugskill.upkeep.tidying import upkeep

_PASSED_OVER = {
    "code": ("failing tests or faulty code", "The code was wrong, not the way it was run."),
    "search": ("searches that found nothing", "Finding nothing is an answer, not a mistake."),
    "protocol": ("other errors of the host's own tools", "They are one-offs, or about how to use the host."),
    "environment": ("outages, rate limits and other faults of the environment", "The fault was outside."),
    "model": ("malformed or cut-off output of the model", "No Skill can mend that."),
    "knowledge": ("missing knowledge", "A person said so."),
    "user": ("changed or unsupported requests", "A person said so."),
    "unclear": ("unclear causes", "A person said so."),
    "orchestration": ("Skills in the wrong order, left out or in a loop", "They count for a Workflow."),
    "silent": ("failures with no message", "Nothing says that they failed in the same way."),
    "once": ("one-off errors", "Each was seen in one session, with no fix that would carry over."),
    "blocked": ("blocked calls", "They never ran, so they are no evidence."),
}


@dataclass
class HubLearner:
    """Collects the drafts of all projects in `drafts`, and what was not drafted, with the reason, in `declined`."""

    evidence: Evidence
    config: Config
    library: Library
    prior: PriorDecisions
    drafts: list[Draft] = field(default_factory=list)
    declined: list[Declined] = field(default_factory=list)
    frictions: list[dict[str, Any]] = field(default_factory=list)

    def run(self, progress: Progress = no_progress) -> "HubLearner":
        """Learn from each project, then draft what projects share and what the library needs for upkeep."""
        results: dict[str, ProjectDrafts] = {}
        for project in progress(sorted(self.evidence.projects), "Learning"):
            results[project] = self._learn_project(project, results)
        portable = [candidate for result in results.values() for candidate in result.portable]
        if shared := shared_draft(portable, self.evidence, self.config, self.library):
            self.drafts.append(shared)
            for project in sorted({lesson.project for lesson in shared.lessons}):
                del results[project]
                results[project] = self._learn_project(project, results, shared.keys)
        noise: Counter[str] = Counter()
        for result in results.values():
            self.drafts += result.drafts
            self.declined += result.declined
            self.frictions += result.frictions
            noise += result.noise
        # Upkeep goes last, so that a patch to a Skill is tried before its retirement.
        self.take(overridden_guards(self.library, self.evidence, self.config, {draft.name for draft in self.drafts}))
        self.take(upkeep(Examiner(self.evidence, self.config, self.library), {draft.name for draft in self.drafts}))
        self.drafts.sort(key=lambda draft: -draft.saving)
        self.declined.sort(
            key=lambda item: (
                not item.seen,
                not (item.seen and item.seen.calls),
                -(item.seen.sessions if item.seen else 0),
            )
        )
        self.declined += [
            Declined(f"{count(noise[kind], 'call')}: {what}", why)
            for kind, (what, why) in _PASSED_OVER.items()
            if noise[kind]
        ]
        return self

    def take(self, found: Iterable[Draft | Declined]) -> None:
        """Add drafts that come whole, unless people have turned them down."""
        for item in found:
            if isinstance(item, Declined):
                self.declined.append(item)
            elif reason := self.prior.refusal(item.keys):
                self.declined.append(Declined(item.title, reason))
            else:
                self.drafts.append(item)

    def _learn_project(
        self, project: str, others: dict[str, ProjectDrafts], shared: frozenset[str] = frozenset()
    ) -> ProjectDrafts:
        """Mine a project, unless nothing that its last drafts rested on has changed."""
        memo, slot = self.evidence.archive.memo, ("drafts", project, bool(shared))
        taken = {draft.name for other in others.values() for draft in other.drafts if not draft.is_patch}
        inputs = digest(
            self.evidence.stamp(project), self.library.stamp(project), self.config, sorted(shared), length=32
        )
        kept: tuple[str, ProjectDrafts] | None = memo.get(slot)
        if kept and kept[0] == inputs and kept[1].stands(self.prior, taken | {one.name for one in self.library.skills}):
            return kept[1]
        result = ProjectLearner(
            Project(project, self.evidence, self.config, self.library), self.prior, taken, shared
        ).run()
        memo.put(slot, (inputs, result))
        return result
