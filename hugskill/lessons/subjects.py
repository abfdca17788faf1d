"""What lessons are about. Those that share a subject go into one Skill, which is named after their topic."""

import posixpath

from hugskill.library.lessons import Lesson
from hugskill.traces import activity
from hugskill.traces.setbacks import Trouble
from hugskill.traces.steps import Words

FILES, COMMANDS, CHECKS, HOUSE_RULES = "finding files", "commands", "passing the checks", "house rules"
PREFERENCES, TROUBLESHOOTING, POLICIES = "preferences", "troubleshooting", "policies"
"""Drafted lessons have Skills of their own, so that `learn` and `reflect` never propose changes to one file."""
TOPICS = {
    FILES: ("Where files really are, and which are too large to read whole", "before you look for or open a file"),
    COMMANDS: ("The commands and tools that fail, and what works instead", "before you run a command"),
    CHECKS: ("What the linters and hooks keep refusing, and what mends it", "before you write code or commit"),
    HOUSE_RULES: ("How people want the work done", "before you start a task"),
    PREFERENCES: ("What this team expects of your work without being asked", "before you start a task"),
    TROUBLESHOOTING: (
        "What keeps going wrong here, why, and what works",
        "before you run commands, and after an error",
    ),
    POLICIES: ("What failed Runs did, and successful ones did not", "before a call that changes anything"),
}
"""For each topic, what its Skill holds and when to read it."""


def topic_of(cause: Words) -> str:
    """Return the topic under which a lesson about this cause stands."""
    if cause[0] in (Trouble.ABSENT, Trouble.TOO_LARGE):
        return FILES
    return CHECKS if cause[0] in (Trouble.RULE, Trouble.REFUSED, Trouble.DENIED) else COMMANDS


def drafted_topic(kind: str) -> str:
    """Return the topic under which a drafted lesson of this kind stands."""
    return {"correction": PREFERENCES, "companion": PREFERENCES, "contrast": POLICIES}.get(kind, TROUBLESHOOTING)


def subjects_of(lesson: Lesson) -> frozenset[str]:
    """Return what a lesson is about: its topic, or else its programs and the set-up that they need."""
    if lesson.kind in ("playbook", "sequence"):
        return frozenset()
    if lesson.model:
        return frozenset([drafted_topic(lesson.kind)])
    if lesson.cause:
        return frozenset([topic_of(lesson.cause)])
    if lesson.said:
        return frozenset([HOUSE_RULES])
    subjects = {subject(trigger.call) for trigger in lesson.triggers}
    if lesson.goal:
        subjects.add(subject(lesson.goal))
    if lesson.fix and lesson.fix.kind == "replace":
        subjects.add(subject(lesson.fix.words))
    elif lesson.fix and lesson.fix.kind in ("setup", "env"):
        subjects.add(f"needs {' '.join(lesson.fix.words)}")
    return frozenset(subjects)


def subject(words: Words) -> str:
    """Return the program or tool that these words are about."""
    rest = [word for word in words[1:] if not word.startswith("-")]
    return posixpath.basename(rest[0] if rest and activity.is_interpreter(posixpath.basename(words[0])) else words[0])
