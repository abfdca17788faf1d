"""Settings: an option or a value that people keep having to ask for, and that nearly every such call then has."""

from collections.abc import Iterator

from hugskill.cases.case import Case
from hugskill.grouping import grouped
from hugskill.lessons.drafts import Candidate, Declined, Frequency
from hugskill.lessons.kind import LessonKind, Mining, Proof, ProofInputs, attested
from hugskill.lessons.subjects import HOUSE_RULES, TOPICS
from hugskill.library.lessons import Lesson
from hugskill.replay.quotes import Lines
from hugskill.text import code, count, prose
from hugskill.traces.requests import settings_of
from hugskill.traces.steps import Step, Words

_USUAL = 0.6
"""In this share of the sessions that make the call, it must have the setting. Else it is a choice, and no custom."""


def _mine(mining: Mining) -> Iterator[Candidate | Declined]:
    project = mining.project
    asked = [(case, *one) for case in mining.spoken for one in case.settings]
    known = {
        lesson.goal: name for name in project.skills for lesson in project.lessons(name) if lesson.kind == SETTING.name
    }
    for setting, same in grouped(asked, lambda one: one[1]).items():
        cases = project.evidence.one_each(case for case, _, _, _ in same)
        if len(cases) < project.config.min_sessions or not _is_usual(mining, setting):
            continue
        sentence = min((sentence for _, _, sentence, _ in same), key=lambda one: abs(len(one) - 45))
        seen = Frequency(project.name, len(cases), len(same), example={"said": sentence})
        if setting in known:
            yield Declined.covered(_summary(setting), known[setting], seen)
            continue
        detail = f"People keep asking for that, as in “{prose(sentence, 160)}”."
        cited = tuple(case.id for case in cases)
        lesson = Lesson(
            SETTING.name, project.name, _summary(setting), cited, goal=setting, said=sentence, detail=detail
        )
        bullet = f"- **{lesson.summary}.** {detail} They did in {count(len(cases), 'session')}, such as {cited[0]}."
        yield Candidate(
            lesson,
            seen,
            {"Hard rules": bullet},
            HOUSE_RULES,
            TOPICS[HOUSE_RULES][1],
            frozenset([HOUSE_RULES]),
            names=setting[1:],
        )


def _summary(setting: Words) -> str:
    call, name, *value = map(code, setting)
    given = f"Call {call} with {name} set to {value[0]}" if value else f"Run {call} with {name}"
    return f"{given}, unless you are told otherwise"


def _is_usual(mining: Mining, setting: Words) -> bool:
    """Say whether most sessions that make the call use the setting, and so does the latest."""
    uses = [
        (mining.project.session(case), setting in settings_of(step))
        for case in mining.project.cases
        for step in case.steps
        if " ".join(step.head) == setting[0] and not step.error
    ]
    having = {session for session, has_it in uses if has_it}
    return len(having) >= _USUAL * len(dict(uses)) and any(has_it for _, has_it in uses[-3:])


def _requests(lesson: Lesson, case: Case) -> list[tuple[str, Step]]:
    return [(said, step) for setting, said, step in case.settings if setting == lesson.goal]


def _asked_again(inputs: ProofInputs) -> Proof:
    return attested(inputs.evidence.one_each(case for case in inputs.cases if _requests(inputs.lesson, case)))


def _quote(lesson: Lesson, case: Case) -> Lines:
    return [line for said, step in _requests(lesson, case)[:1] for line in (("said", said), ("worked", step.text))]


SETTING = LessonKind(
    "setting",
    "Users keep asking for the same setting, and nearly every such call has it.",
    mine=_mine,
    benefit=_asked_again,
    quote=_quote,
    witnesses=2,
    is_attested=True,
)
