"""Work out from each lesson the signs that it is about to apply."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence

from hugskill.english import content_words
from hugskill.hook.tips import Tip
from hugskill.lessons.registry import kind_of
from hugskill.library.lessons import Lesson
from hugskill.library.skills import Skill
from hugskill.ranking.stages import tokens_in
from hugskill.text import one_line
from hugskill.traces.activity import is_host_tool
from hugskill.traces.paths import is_inside
from hugskill.traces.setbacks import Trouble

_SHORT_KINDS = ("pitfall", "replacement", "fact", "convention", "correction", "setting", "companion")
"""The kinds of lesson that can be told in a line. A method is recalled as a whole Skill."""
_CALLS_IN_A_CORRECTION = 3
"""What a person has to ask for costs the wrong call, their turn, and the call again."""
_NAME_A_PATH = (Trouble.ABSENT, Trouble.TOO_LARGE, Trouble.IGNORED)
_NAME_A_PROGRAM = (Trouble.MISSING, Trouble.REJECTED, Trouble.UNQUOTED, Trouble.SLOW, Trouble.DENIED)
_RUN_A_PROGRAM = ("replace", "run", "setup")
"""The kinds of fix whose first word is a program."""
_LONGEST = 500


def tips_of(pages: Iterable[tuple[Skill, Sequence[Lesson]]]) -> list[Tip]:
    """Return the short lessons of these Skills, the one that saves most first. Those that say the same become one."""
    pairs = [
        (lesson, skill)
        for skill, lessons in pages
        for lesson in lessons
        if lesson.kind in _SHORT_KINDS and not skill.is_faded
    ]
    tips: dict[str, Tip] = {}
    for lesson, skill in sorted(pairs, key=lambda pair: -_saving_of(pair[0])):
        tip = _tip_of(lesson, skill)
        if twin := tips.get(lesson.summary):
            triggers, causes, quotes = (ours + theirs for ours, theirs in zip(twin.errors, tip.errors, strict=True))
            tip = twin._replace(programs=twin.programs + tip.programs, errors=(triggers, causes, quotes))
        tips[lesson.summary] = tip
    return list(tips.values())


def is_all_tips(skill: Skill, lessons: Sequence[Lesson]) -> bool:
    """Say whether a learned Skill says nothing but its short lessons, so that the hook need not offer it as a whole."""
    summaries = [lesson.summary for lesson in lessons if lesson.kind in _SHORT_KINDS]
    lines = [line for line in skill.body.splitlines() if line[:1] not in ("", " ", "#")]
    is_plain = skill.is_reminder and not skill.is_pinned
    return is_plain and all(any(summary in line for summary in summaries) for line in lines)


def _saving_of(lesson: Lesson) -> int:
    """Return what a lesson saves, in calls. One that does not say has saved at least a call in each of its sessions."""
    sessions = len(lesson.learned_from)
    return max(lesson.saving, sessions * (_CALLS_IN_A_CORRECTION if kind_of(lesson).is_attested else 1))


def _tip_of(lesson: Lesson, skill: Skill) -> Tip:
    line = next((line for line in skill.body.splitlines() if lesson.summary in line), "")
    text = one_line(_text_of(lesson, line), _LONGEST)
    spans = re.findall(r"`([^`]+)`", lesson.text if lesson.model else lesson.summary)
    suffixes = (*lesson.files, *(found[1] for span in spans if (found := re.search(r"\*(\.\w+)$", span))))
    # The check that a convention names runs after the writing that it is about.
    programs = () if lesson.files else tuple(sorted(set(_programs_of(lesson, spans))))
    folders = tuple(sorted(set(_folders_of(lesson, spans))))
    is_guarded_or_cued = bool(lesson.guard or programs or folders or suffixes)
    return Tip(
        lesson.id,
        skill.name,
        text,
        tokens_in(f"- {text}\n"),
        is_standing=not is_guarded_or_cued or (kind_of(lesson).is_attested and not lesson.guard),
        programs=programs,
        folders=folders,
        suffixes=suffixes,
        words=tuple(sorted(set(content_words(lesson.summary)))),
        place=(lesson.platform, lesson.machine),
        errors=(
            tuple(tuple(trigger) for trigger in lesson.triggers if lesson.fix),
            (lesson.cause,) if lesson.cause else (),
            lesson.quotes if kind_of(lesson).is_drafted and lesson.kind not in ("correction", "companion") else (),
        ),
        is_on_its_page=bool(line) and not skill.only_guards and not skill.by_request,
    )


def _text_of(lesson: Lesson, line: str) -> str:
    """Return what to tell of a lesson, which has this `line` on its Skill's page.

    A mined summary says what to do by itself, but for a convention. A line that a person has edited is told whole.
    """
    if line and lesson.kind != "pitfall" and lesson.detail not in line:
        return line.removeprefix("- ").replace("**", "")
    return lesson.text if lesson.model or lesson.kind == "convention" else f"{lesson.summary}."


def _programs_of(lesson: Lesson, spans: list[str]) -> Iterator[str]:
    named = [trigger.call[0] for trigger in lesson.triggers] + list(lesson.goal[:1])
    named += lesson.cause[1:2] if lesson.cause[:1] and lesson.cause[0] in _NAME_A_PROGRAM else ()
    named += lesson.fix.words[:1] if lesson.fix and lesson.fix.kind in _RUN_A_PROGRAM else ()
    named += [span for span in spans if re.fullmatch(r"[\w./-]+ .+|[a-z][\w-]*", span)]
    for name in (name.split()[0] for name in named if name.strip()):
        if name.startswith("mcp__"):
            yield name.rpartition("__")[0]
        elif not is_host_tool(name):
            yield posixpath.basename(name)


def _folders_of(lesson: Lesson, spans: list[str]) -> Iterator[str]:
    """Yield the folder that holds each path which a lesson names. An agent is mostly there before it needs the path."""
    paths = list(lesson.cause[1:]) if lesson.cause[:1] and lesson.cause[0] in _NAME_A_PATH else []
    paths += [word for span in spans for word in span.split() if re.fullmatch(r"[\w.@-]+(?:/[\w.@*-]*)+", word)]
    for path in (posixpath.normpath(path.partition("*")[0] or ".") for path in paths if is_inside(path)):
        if folder := posixpath.dirname(path):
            yield folder
