"""Every kind of lesson. To add one, write its module, name it here and add it to lessons.schema.json."""

from hugskill.lessons.contrasts import CONTRAST
from hugskill.lessons.conventions.kind import CONVENTION
from hugskill.lessons.corrections import CORRECTION
from hugskill.lessons.drafted.companions import COMPANION
from hugskill.lessons.drafted.errors import DRAFTED_ERRORS
from hugskill.lessons.drafted.sayings import DRAFTED_CORRECTION
from hugskill.lessons.facts.kind import FACT
from hugskill.lessons.kind import LessonKind
from hugskill.lessons.notes import NOTE
from hugskill.lessons.pitfalls.kind import DESCRIPTION, PITFALL, REPLACEMENT
from hugskill.lessons.playbooks.kind import PLAYBOOK
from hugskill.lessons.playbooks.sequences import SEQUENCE
from hugskill.lessons.procedures.kind import CHECKPOINT, PROCEDURE, WORKFLOW
from hugskill.lessons.settings import SETTING
from hugskill.lessons.tools import TOOL
from hugskill.library.lessons import Lesson

KINDS = (
    WORKFLOW,
    SEQUENCE,
    PLAYBOOK,
    PROCEDURE,
    CHECKPOINT,
    PITFALL,
    REPLACEMENT,
    CONVENTION,
    FACT,
    SETTING,
    CORRECTION,
    DRAFTED_CORRECTION,
    COMPANION,
    *DRAFTED_ERRORS,
    CONTRAST,
    DESCRIPTION,
    TOOL,
    NOTE,
)
"""They mine in this order, each seeing what the earlier ones found, and they stand in a Skill in this order."""

_BY_NAME = {(kind.name, kind.is_drafted): kind for kind in KINDS}


def kind_of(lesson: Lesson) -> LessonKind:
    """Return the LessonKind of a lesson. Some names have a second one, for what a model has drafted."""
    return _BY_NAME.get((lesson.kind, bool(lesson.model))) or _BY_NAME[lesson.kind, False]
