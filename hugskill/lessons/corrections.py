"""The miner of corrections: what users keep having to say becomes a hard rule, in their words."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from hugskill.cases.case import Case
from hugskill.english import content_words
from hugskill.friction.directions import Remark, remarks_in, repeated, shape_of
from hugskill.grouping import grouped
from hugskill.lessons.drafts import Candidate, Declined, Frequency
from hugskill.lessons.kind import Instructions, LessonKind, Mining, Proof, ProofInputs, attested
from hugskill.lessons.pitfalls.guards import rules_of, selector_for
from hugskill.lessons.project import Project
from hugskill.lessons.subjects import HOUSE_RULES, TOPICS, subject
from hugskill.library.lessons import Lesson
from hugskill.ontology.rules import literal
from hugskill.replay.evidence import try_guard
from hugskill.replay.quotes import Lines
from hugskill.text import count, listed, prose
from hugskill.traces.remarks import Correction
from hugskill.traces.steps import Step

_CASES_CITED = 3
_ATTACHED_FILE = re.compile(r"(?<!\S)@\S+\.\w")
"""A sentence with a file attached is often a request about that file, so it has to come back more often."""


def _mine(mining: Mining) -> Iterator[Candidate | Declined]:
    project = mining.project
    groups = repeated(remarks_in(mining.spoken, project.evidence.sessions))
    for remarks in groups:
        firsts = [same[0] for same in grouped(remarks, lambda remark: project.session(remark.case)).values()]
        is_rule = 2 * sum(remark.direction.is_rule for remark in remarks) >= len(remarks)
        if not is_rule and (
            not _is_a_habit(remarks, len(firsts), project.config.min_sessions) or _varies(remarks, groups)
        ):
            continue
        text = _plainest(remarks)
        failed = sum(remark.case.outcome == "failure" for remark in firsts)
        seen = Frequency(project.name, len(firsts), len(remarks), failed, {"said": text})
        rule = _worded(text, remarks)
        if name := _written_in(project, Correction(0, text)):
            yield Declined.covered(rule, name, seen)
        elif len(firsts) < (project.config.min_sessions if _ATTACHED_FILE.search(text) else 2):
            if any(remark.correction.after_call >= 0 for remark in remarks):
                yield Declined(
                    rule, f"A user said it in {'one session' if len(firsts) == 1 else 'two'}. It needs one more.", seen
                )
        elif any(_overturns(other, remarks) for other in groups if other[-1].direction.is_rule):
            yield Declined(rule, "A user has since said the opposite.", seen)
        else:
            yield _candidate(project, rule, seen, firsts, remarks, is_rule)


def _is_a_habit(remarks: list[Remark], sessions: int, min_sessions: int) -> bool:
    """Say whether people keep adding a direction to their requests, in messages that are not all the same."""
    added = [remark for remark in remarks if remark.direction.request]
    messages = {shape_of(remark.direction.message) for remark in added}
    return sessions >= min_sessions and len(messages) >= min_sessions and 2 * len(added) > len(remarks)


def _varies(remarks: list[Remark], groups: list[list[Remark]]) -> bool:
    """Say whether people more often say something else about the same thing."""
    words = frozenset.union(*remarks[0].correction.meaning)
    others = (frozenset.union(*other[0].correction.meaning) for other in groups if len(other) > len(remarks))
    return any(2 * len(words & theirs) > len(words) for theirs in others)


def _worded(text: str, remarks: list[Remark]) -> str:
    """Word a rule as people did. One that mostly came with the same request is limited to such requests."""
    text = text.lower() if text.isupper() else text
    requests = [shape_of(remark.direction.request) for remark in remarks if remark.direction.request]
    uses = Counter(word for request in requests for word in set(content_words(request)))
    usual = {word for word, times in uses.items() if 2 * times > len(remarks)}
    fitting = Counter(request for request in requests if usual and usual <= set(content_words(request)))
    rule = prose(text[0].upper() + text[1:] if text.split()[0].isalpha() else text, 240)
    if not fitting or 2 * sum(remark.direction.is_rule for remark in remarks) >= len(remarks):
        return rule
    request = re.sub(r" ?…", "", min((request for request, _ in fitting.most_common(3)), key=len)).rstrip(":, ")
    return f"For requests like “{prose(request, 140)}”: {rule}"


def _plainest(remarks: list[Remark]) -> str:
    """Return the wording that most of the others agree with.

    Among equals it has the commonest words, and so no typo.
    """
    wordings = Counter(remark.correction.text for remark in remarks)
    common = [Correction(0, text) for text, _ in wordings.most_common(20)]
    uses = Counter(word for remark in remarks for word in set(remark.correction.text.lower().split()))

    def merit(one: Correction) -> tuple[int, int, bool, int]:
        is_odd = len(remarks) > 2 and any(uses[word] == 1 for word in one.text.lower().split())
        return sum(map(one.says_the_same, common)), wordings[one.text], not is_odd, len(one.text)

    return max(common, key=merit).text


def _overturns(later: list[Remark], earlier: list[Remark]) -> bool:
    wanted, unwanted = later[-1].correction.meaning
    is_opposite = bool(earlier[0].correction.meaning[0]) and earlier[0].correction.meaning[0] <= unwanted - wanted
    is_opposite = is_opposite or later[-1].correction.revises(earlier[0].correction)
    return is_opposite and later[-1].case.order > earlier[-1].case.order


def _written_in(project: Project, rule: Correction) -> str | None:
    words = frozenset.union(*rule.meaning)
    for name, skill in project.skills.items():
        said = [lesson.said for lesson in project.lessons(name) if lesson.said]
        lines = [line for line in skill.body.split("\n") if len(words) > 1 and words <= set(content_words(line))]
        if any(rule.says_the_same(Correction(0, text)) for text in (*said, *lines)):
            return name
    return None


def _candidate(
    project: Project, rule: str, seen: Frequency, firsts: list[Remark], remarks: list[Remark], is_rule: bool
) -> Candidate:
    text, cited = seen.example["said"], [remark.case.id for remark in firsts]
    lesson = Lesson("correction", project.name, rule, tuple(cited), said=text)
    evidence = f"Users said so in {count(len(firsts), 'session')}, such as {listed(cited[:_CASES_CITED])}."
    wrong = _wrong_call(firsts, text) if is_rule else None
    return Candidate(
        lesson,
        seen,
        {"Hard rules": f"- **{rule}.** {evidence}"},
        HOUSE_RULES,
        TOPICS[HOUSE_RULES][1],
        frozenset([subject(wrong.stem)] if wrong else []),
        wrong and _guard(project, wrong, rule),
        said_after=frozenset((remark.case.id, remark.correction.after_call) for remark in remarks),
        aliases=frozenset(key for remark in remarks for key in lesson._replace(said=remark.correction.text).keys),
    )


def _wrong_call(remarks: list[Remark], text: str) -> Step | None:
    """Return what was always corrected, if each time the agent went on to use a program or tool that the user named."""
    steps = [remark.step for remark in remarks]
    if not (first := steps[0]) or any(step is None or step.stem != first.stem for step in steps):
        return None
    wanted = Correction(0, text).meaning[0]

    def switched(remark: Remark) -> bool:
        later = (
            step for step in remark.case.steps if step.number > remark.correction.after_call and not step.only_looks
        )
        following = next(later, None)
        return bool(
            following and following.stem != first.stem and set(content_words(subject(following.stem))) <= wanted
        )

    return first if all(map(switched, remarks)) else None


def _guard(project: Project, wrong: Step, rule: str) -> dict[str, Any] | None:
    """Return a guard if the corrected calls had failed or been refused. A guard on calls that work would do harm."""
    spec = {**selector_for([wrong.stem], wrong.command is not None), "forbid": True}
    if try_guard(rules_of(spec), project.cases).false_share > project.config.max_false_flags:
        return None
    return {**spec, "message": "Users have corrected this before.", "fix": literal(f"{rule}.")}


def _said_again(inputs: ProofInputs) -> Proof:
    rule, evidence = Correction(0, inputs.lesson.said), inputs.evidence
    remarks = remarks_in(inputs.cases, evidence.sessions)
    return attested(evidence.one_each(remark.case for remark in remarks if remark.agrees_with(rule)))


def _quote(lesson: Lesson, case: Case) -> Lines:
    remarks = (Remark(case, direction) for direction in case.directions)
    return [("said", one.correction.text) for one in remarks if one.agrees_with(Correction(0, lesson.said))][:1]


def _is_stated(project: Project, lesson: Lesson, instructions: Instructions) -> bool:
    """Tell whether one sentence of the instructions has all the words of the rule, and means the same."""
    rule = Correction(0, lesson.said)
    words = frozenset.union(*rule.meaning)
    sentences = (part for passage in instructions.closest for part in re.split(r"(?<=[.!])\s", passage))
    return any(words <= set(content_words(part)) and rule.says_the_same(Correction(0, part)) for part in sentences)


CORRECTION = LessonKind(
    "correction",
    "Users keep having to say it.",
    mine=_mine,
    is_stated=_is_stated,
    benefit=_said_again,
    quote=_quote,
    witnesses=2,
    is_attested=True,
)
