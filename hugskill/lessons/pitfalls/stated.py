"""Tell whether a project's own instructions already warn of a pitfall."""

from hugskill.lessons.kind import Instructions
from hugskill.lessons.project import Project
from hugskill.lessons.subjects import subject
from hugskill.library.advice import lines_of
from hugskill.library.lessons import Lesson
from hugskill.library.teachings import teachings_of


def is_stated(project: Project, lesson: Lesson, instructions: Instructions) -> bool:
    """Tell whether the instructions advise the call that worked, and not the one that failed."""
    if not lesson.fix:
        return False
    fix, teachings = lesson.fix, teachings_of(instructions.text)
    failures = [
        failure
        for case_id in lesson.learned_from
        for failure in project.evidence.load([case_id])[0].failures
        if lesson.explains(failure) and fix in failure.remedies
    ]
    for failure in failures:
        remedy = failure.remedies[fix]
        if teachings.advises(remedy.setup or remedy.step) and (remedy.setup or not teachings.advises(failure.step)):
            return True
    if fix.kind not in ("replace", "add", "env") or any(teachings.advises(failure.step) for failure in failures):
        return False
    # In plain prose, one line has to name both what goes wrong and the fix.
    wrong, right = subject(lesson.triggers[0].call), fix.words[-1]
    return any(
        wrong in line.text and (at := line.text.find(right)) >= 0 and line.advises(at, at + len(right))
        for line in lines_of(instructions.text)
        if wrong != right
    )
