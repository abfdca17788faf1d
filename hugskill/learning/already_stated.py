"""Lessons that a project's CLAUDE.md or AGENTS.md already states. Writing them down again would not help."""

import re
from collections.abc import Iterator
from dataclasses import replace

from hugskill.lessons.drafts import Candidate, Declined
from hugskill.lessons.project import Project
from hugskill.lessons.subjects import subject
from hugskill.library.advice import lines_of
from hugskill.library.teachings import teachings_of
from hugskill.text import content_words
from hugskill.traces.remarks import Correction


def unless_stated(project: Project, candidate: Candidate) -> Iterator[Candidate | Declined]:
    name = next((name for name, text in project.instructions if _states(project, text, candidate)), None)
    if name is None:
        yield candidate
        return
    then = "Only its guard is proposed." if candidate.guard else "It has no guard, so there is nothing to propose."
    yield Declined(candidate.lesson.summary, f"It is written down in {name}, but ignored. {then}", candidate.seen)
    if candidate.guard:
        note = f"{name} states this lesson, and agents went against it all the same. This Skill only holds its guard."
        yield replace(
            candidate,
            sections={"Pitfalls": note},
            subjects=frozenset([f"stated: {candidate.lesson.id}"]),
            home=None,
            swaps=(),
            metadata={"stated-in": name},
        )


def _states(project: Project, text: str, candidate: Candidate) -> bool:
    lesson = candidate.lesson
    if candidate.seen.mends:
        return False
    if candidate.names:
        patterns = [re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])") for name in candidate.names]
        return any(all(pattern.search(line) for pattern in patterns) for line in text.split("\n"))
    if lesson.kind == "correction":
        rule = Correction(0, lesson.said)
        sentences = (part for line in text.split("\n") for part in re.split(r"(?<=[.!])\s", line))
        words = frozenset.union(*rule.meaning)
        return any(words <= set(content_words(part)) and rule.says_the_same(Correction(0, part)) for part in sentences)
    if lesson.kind != "pitfall" or not lesson.fix:
        return False
    fix, teachings = lesson.fix, teachings_of(text)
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
        for line in lines_of(text)
        if wrong != right
    )
