"""A lesson about a program or the host that two projects have each proven is proposed once, for the whole hub."""

from dataclasses import replace

from hugskill.grouping import grouped
from hugskill.learning import composer
from hugskill.lessons.drafts import Draft, Piece
from hugskill.lessons.pitfalls.guards import rules_of
from hugskill.lessons.project import Library, Scene
from hugskill.lessons.subjects import COMMANDS
from hugskill.library.config import Config
from hugskill.replay.evidence import Evidence

NAME = "shared-commands"


def shared_draft(portable: list[Piece], evidence: Evidence, config: Config, library: Library) -> Draft | None:
    """One Skill for every project. Each project's proof is kept, and the advice is written once."""
    pieces = []
    for same in grouped(portable, lambda piece: (piece.lesson.summary, piece.lesson.machine)).values():
        first, *rest = sorted(same, key=lambda piece: -piece.seen.sessions)
        # The guard would speak in every project, so the Cases of every project must bear it out.
        if rest and first.guard and evidence.trial(rules_of(first.guard)).false_share <= config.max_false_flags:
            pieces += [replace(first, topic=COMMANDS), *(replace(other, topic=COMMANDS, sections={}) for other in rest)]
    return composer.compose(Scene("", evidence, config, library), NAME, pieces) if pieces else None
