"""A lesson about a program or the host that two projects have each proven is proposed once, for the whole hub."""

from dataclasses import replace

from hugskill.grouping import grouped
from hugskill.learning import composer
from hugskill.lessons.drafts import Candidate, Draft
from hugskill.lessons.pitfalls.guards import rules_of
from hugskill.lessons.project import Library, Project
from hugskill.lessons.subjects import COMMANDS
from hugskill.library.config import Config
from hugskill.replay.evidence import Evidence

NAME = "shared-commands"


def shared_draft(portable: list[Candidate], evidence: Evidence, config: Config, library: Library) -> Draft | None:
    """Draft one Skill for every project. Each project's proof is kept, and the advice is written once."""
    candidates = []
    for same in grouped(portable, lambda candidate: (candidate.lesson.summary, candidate.lesson.machine)).values():
        first, *rest = sorted(same, key=lambda candidate: -candidate.seen.sessions)
        # The guard would speak in every project, so the Cases of every project must bear it out.
        if rest and first.guard and evidence.trial(rules_of(first.guard)).false_share <= config.max_false_flags:
            candidates += [
                replace(first, topic=COMMANDS),
                *(replace(other, topic=COMMANDS, sections={}) for other in rest),
            ]
    return composer.compose(Project("", evidence, config, library), NAME, candidates) if candidates else None
