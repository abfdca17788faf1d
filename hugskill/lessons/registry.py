"""Every kind of lesson. To add one, write its module, name it here and add it to lessons.schema.json."""

from hugskill.lessons.contrasts import CONTRAST
from hugskill.lessons.conventions.kind import CONVENTION
from hugskill.lessons.corrections import CORRECTION
from hugskill.lessons.facts.kind import FACT
from hugskill.lessons.kind import LessonKind
from hugskill.lessons.notes import NOTE
from hugskill.lessons.pitfalls.kind import DESCRIPTION, PITFALL, REPLACEMENT
from hugskill.lessons.procedures.kind import CHECKPOINT, PROCEDURE, WORKFLOW
from hugskill.lessons.settings import SETTING
from hugskill.lessons.tools import TOOL
from hugskill.library.lessons import Lesson

KINDS = (
    WORKFLOW,
    PROCEDURE,
    CHECKPOINT,
    PITFALL,
    REPLACEMENT,
    CONVENTION,
    FACT,
    SETTING,
    CORRECTION,
    CONTRAST,
    DESCRIPTION,
    TOOL,
    NOTE,
)
"""They mine in this order, each seeing what the earlier ones found, and they stand in a Skill in this order."""

_BY_NAME = {kind.name: kind for kind in KINDS}


def kind_of(lesson: Lesson) -> LessonKind:
    """Return the LessonKind of a lesson."""
    return _BY_NAME[lesson.kind]
