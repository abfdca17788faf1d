"""Where the miners find nothing, let the model draft a lesson from what sets failed Runs apart."""

from hugskill.attribution.weighing import Attributor
from hugskill.cases.case import Case
from hugskill.grouping import grouped, learning_share
from hugskill.learning import composer
from hugskill.lessons.contrasts import CONTRAST
from hugskill.lessons.drafts import Candidate, Draft, Frequency
from hugskill.lessons.pitfalls.guards import rules_of
from hugskill.lessons.project import Project
from hugskill.library.lessons import Lesson
from hugskill.library.yamlfile import BrokenFile
from hugskill.model.asking import TEXT, TEXTS, Model, shape
from hugskill.model.grounding import fault_in, shown
from hugskill.ontology.rules import literal
from hugskill.text import digest, listed, one_line

_TASK = (
    "Some of these Runs failed and some succeeded. If one habit sets the failures apart, give it as `lesson`: one"
    " imperative sentence, with commands and tools in backticks. `topic` is two or three words. If the mistake shows"
    " in one call's arguments, give that `tool`, and as `when` a CEL condition over `args` that is true only for the"
    " mistake; else leave both empty. `cases` are the failed Cases that show it. If there is no such habit, leave"
    " `lesson` empty."
)
_SCHEMA = shape(lesson=TEXT, topic=TEXT, tool=TEXT, when=TEXT, cases=TEXTS)
_SHOWN = 6


def contrasted(model: Model, project: Project) -> Draft | None:
    """Ask the model for a draft. It sees only the earliest sessions, and its guard is tested on the later ones."""
    attributor, least = Attributor(project), project.config.min_sessions

    def earliest(cases: list[Case]) -> list[Case]:
        firsts = [group[0] for group in grouped(cases, project.session).values()]
        return firsts[: min(max(_SHOWN, least), learning_share(len(firsts), least))]

    failed = earliest(
        [case for case in project.cases if case.outcome == "failure" and attributor.leaves_to("skill", case)]
    )
    good = earliest([case for case in project.cases if case.outcome == "success"])
    is_known = any(lesson.kind == CONTRAST.name for name in project.skills for lesson in project.lessons(name))
    if min(len(failed), len(good)) < least or is_known:
        return None
    cases = [*failed, *good]
    reply = model.ask(_TASK, lambda room: shown(cases, room), _SCHEMA, f"lesson for {project.name}")
    if not reply or not (text := one_line(reply["lesson"], 400).rstrip(".")):
        return None
    guard = {"tool": reply["tool"], "when": reply["when"], "forbid": True} if reply["tool"] and reply["when"] else None
    fault = fault_in(text, reply["cases"], cases) or _unfit(reply["cases"], failed, guard)
    if fault:
        model.warnings.append(f"The lesson that {model.name} drafted for {project.name} was dropped: {fault}.")
        return None
    candidate = Candidate(
        Lesson("contrast", project.name, text, tuple(case.id for case in cases), goal=(digest(guard or text),)),
        Frequency(project.name, len(set(reply["cases"])), 0, len(set(reply["cases"]))),
        {"Pitfalls": f"- **{text}.** A model drew this from failed Runs, such as {listed(reply['cases'][:3])}."},
        one_line(reply["topic"], 30) or "lesson",
        f"before calling {reply['tool']}" if guard else "before you start a task",
        guard=guard and {**guard, "message": "Runs that did this have failed.", "fix": literal(f"{text}.")},
        metadata={"model": model.name},
    )
    return composer.compose(
        project,
        composer.name_for(project.name, [candidate], {skill.name for skill in project.library.skills}),
        [candidate],
    )


def _unfit(cited: list[str], failed: list[Case], guard: dict[str, object] | None) -> str | None:
    if len(set(cited) & {case.id for case in failed}) < 2:
        return "it rests on fewer than two failed Runs"
    if guard and not any(call.tool == guard["tool"] for case in failed for call in case.run.calls):
        return "its guard is about a tool that no failed Run called"
    try:
        rules_of(guard) if guard else None
    except BrokenFile as error:
        return f"its guard is not valid ({error.findings[0].message})"
    return None
