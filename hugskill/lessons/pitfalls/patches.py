"""A pitfall that an existing Skill has to answer for: by wrong advice, by a gap, or by not being found."""

import shlex
from dataclasses import replace

from hugskill.grouping import grouped, learning_share
from hugskill.lessons.drafts import DESCRIPTION, Candidate, Declined
from hugskill.lessons.pitfalls import wording
from hugskill.lessons.pitfalls.mistakes import Mistake, sessions_in
from hugskill.lessons.pitfalls.pitfall import Pitfall
from hugskill.lessons.pitfalls.wording import Wording, new_value
from hugskill.lessons.project import Project
from hugskill.lessons.topics import telling_words
from hugskill.library.lessons import Lesson
from hugskill.library.teachings import Teachings, carries_out
from hugskill.replay.benefits import RecallComparison
from hugskill.text import code, listed
from hugskill.traces.steps import Step
from hugskill.traces.symptoms import lacks_program


def placed(project: Project, candidate: Candidate, pitfall: Pitfall, mistake: Mistake) -> Candidate | Declined:
    """Give a pitfall to the Skill that advised the failed call or lacked the warning, or leave it for a new one."""
    example = Wording(pitfall).example
    failed, remedy = example.failure.step, example.failure.remedies[pitfall.fix]

    def loaded(name: str) -> int:
        return len(sessions_in(sighting for sighting in mistake if name in sighting.case.run.skills))

    for name in sorted(project.skills, key=loaded, reverse=True):
        teachings, is_loaded = project.teachings(name), 2 * loaded(name) >= len(sessions_in(mistake))
        # A Skill for every project is no place for one project's lesson, unless its Runs used it.
        is_ours = is_loaded or bool(project.skills[name].projects)
        if _teaches_fix(project, name, pitfall, failed, remedy.setup or remedy.step):
            return unheeded(project, name, mistake)
        if is_ours and teachings.advises(failed):
            return _replacement(project, name, candidate, pitfall) or replace(candidate, home=name)
        if is_loaded and teachings.mentions(failed.stem):
            return replace(candidate, home=name)
    return candidate


def _teaches_fix(project: Project, name: str, pitfall: Pitfall, failed: Step, fixing: Step) -> bool:
    teachings = project.teachings(name)
    if pitfall.fix.kind == "setup":
        return teachings.advises(fixing) and teachings.advises(failed)
    return teachings.advises(fixing) and not teachings.advises(failed)


def _replacement(project: Project, name: str, candidate: Candidate, pitfall: Pitfall) -> Candidate | None:
    """Return a patch that rewrites the failing advice where it stands, or None if the old advice must stay."""
    words, fix = Wording(pitfall), pitfall.fix
    swaps = [(old, new) for old, new in swaps_in(project.teachings(name), words) if old in project.skills[name].body]
    # Where the call only sometimes fails, the old advice stays and the lesson goes beside it.
    # So it does in a learned Skill, whose commands are quoted evidence, unless its fix itself has stopped working.
    if (
        not swaps
        or not (pitfall.guard or pitfall.has_stopped)
        or (fix.kind != "replace" and _is_learned(project, name))
    ):
        return None
    summary = f"Replace {code(swaps[0][0])}, which fails with {words.errors}, by {code(swaps[0][1])}"
    return replace(
        candidate,
        lesson=candidate.lesson._replace(kind="replacement", summary=summary, detail=""),
        sections={},
        home=name,
        swaps=tuple(swaps),
    )


def swaps_in(teachings: Teachings, words: Wording) -> list[tuple[str, str]]:
    """Return each command or tool that a page advises and that fails, with what should stand in its place."""
    failed, fix = words.example.failure.step, words.fix
    if failed.command:
        swaps = [(step.text, _mended(step, words)) for step in teachings.commands if _would_fail(step, failed)]
    else:
        swaps = [(failed.call.tool, fix.words[0])] if fix.kind == "replace" else []
    return [(old, new) for old, new in dict(swaps).items() if old != new]


def _would_fail(shown: Step, failed: Step) -> bool:
    """Say whether advice is what the failed call carried out, or needs the program that it lacked."""
    is_missing = failed.error is not None and lacks_program(failed.error.line, failed.stem[0])
    return carries_out(failed, shown) or (is_missing and shown.stem[0] == failed.stem[0])


def _is_learned(project: Project, name: str) -> bool:
    return project.skills[name].listed("origin") == ["learned"]


def _mended(shown: Step, words: Wording) -> str:
    text, failed = shown.text, words.example.failure.step
    dropped = [fix.words[0] for fix in words.changes if fix.kind == "drop"]
    for fix in sorted(words.changes, key=lambda fix: fix.kind == "drop"):
        name, value = fix.words[0], new_value(words.example, fix)
        is_constant = words.constant(fix) is not None
        if fix.kind == "replace" and failed.command and shown.command:
            size = len(words.pitfall.triggers[0].call)
            text = text.replace(" ".join(shown.command.argv[:size]), words.replacement(), 1)
        elif fix.kind == "env" and is_constant:
            text = f"{name}={shlex.quote(value)} {text}"
        elif fix.kind == "add" and (is_constant or value is None):
            start, found, end = text.partition(f" {dropped[0]}") if dropped else (text, "", "")
            text = f"{start} {words.setting(fix).strip('` ')}{found}{end}"
        elif fix.kind == "drop":
            kept = words.example.failure.remedies[fix].step.values
            values = [
                value
                for value in (shown.command.options.get(name, ()) if shown.command else ())
                if value in failed.values and value not in kept
            ]
            text = " ".join(word for word in text.split(" ") if word.partition("=")[0] != name and word not in values)
        elif fix.kind == "value" and is_constant and shown.command:
            old = shown.command.options.get(name) or [
                word for word in shown.values if word not in words.example.failure.remedies[fix].step.values
            ]
            start, found, end = text.rpartition(old[0]) if old else ("", "", text)
            text = start + (value if found else "") + end
    return text


def unheeded(project: Project, name: str, mistake: Mistake) -> Candidate | Declined:
    """Deal with a mistake that a Skill already answers. If the Skill was never loaded, patch its description."""
    recall = RecallComparison(project.library.index, project.library.index, name)
    since = max(
        (
            lesson.last_seen or "~"
            for lesson in project.lessons(name)
            if any(lesson.explains(item.failure) for item in mistake)
        ),
        default=None,
    )
    missed = [
        sighting
        for sighting in mistake
        if name not in sighting.case.run.skills
        and (since is None or (sighting.case.run.time or "") > since)
        and not recall.finds(sighting.case, recall.before, by_description=True)
    ]
    sessions = sessions_in(missed)
    learning = [
        item
        for item in missed
        if item.session in sessions[: learning_share(len(sessions), project.config.min_sessions)]
    ]
    cases = [group[0].case for group in grouped(learning, lambda sighting: sighting.session).values()]
    others = [case for case in project.cases if all(case is not sighting.case for sighting in mistake)]
    topic = telling_words(cases, others) if len(cases) >= project.config.min_sessions else []
    if not topic or project.skills[name].only_guards:
        return Declined.covered(wording.complaint(mistake), name, wording.seen(mistake))
    addition = f"Also use it for tasks about {listed(topic)}."
    triggers = Pitfall.triggers_of(learning)
    summary = f"Say that it is for tasks about {listed(topic)}, since those never loaded it"
    lesson = Lesson("description", project.name, summary, tuple(case.id for case in cases), triggers=triggers)
    return Candidate(lesson, wording.seen(missed), {DESCRIPTION: addition}, name, "", home=name)
