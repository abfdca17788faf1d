"""The sections of a brief about calls: errors, what agents did about them, and the commands that work.

`every` is all of a project's Frictions, which the caller finds once.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from statistics import median

from hugskill.friction.clusters import Friction, Occurrence
from hugskill.grouping import grouped, learning_share
from hugskill.lessons.drafted.errors import meetings, without_numbers
from hugskill.lessons.project import Project
from hugskill.library.lessons import Lesson
from hugskill.reflection.excerpts import Labels, answer_line, call_line
from hugskill.reflection.sections import Item, Section
from hugskill.text import count, one_line
from hugskill.traces.moves import Verb, label_of
from hugskill.traces.setbacks import Trouble
from hugskill.traces.splitting import call_steps, did_fail
from hugskill.traces.symptoms import error_text

_EXAMPLES, _NEXT_CALLS, _LINES, _COMMANDS, _ONE_OFFS = 3, 4, 3, 60, 120
_SLOW = 20
"""A command that mostly takes this many seconds is shown with its time."""
_INTRO = (
    "These keep costing calls. Each has a few of its earliest sessions, with the calls that came next. Its later"
    " sessions are kept back to test your draft on."
)


def frictions_section(
    project: Project, every: Sequence[Friction], known: Sequence[Lesson], new: Collection[str], labels: Labels
) -> Section:
    """Show the Frictions that no `known` lesson ends, and that one of the `new` Cases has met."""
    recurring = (one for one in every if one.trouble is not Trouble.UNMATCHED and len(one.sessions) > 1)
    unexplained = (
        friction._replace(occurrences=[one for one in friction.occurrences if not _is_known(one, known)])
        for friction in recurring
    )
    frictions = [
        friction
        for friction in unexplained
        if len(friction.sessions) > 1 and any(one.case.id in new for one in friction.occurrences)
    ]
    frictions.sort(key=lambda friction: -len(friction.sessions))
    lone = grouped(_one_offs(project, every), lambda one: one.step.head)

    def kin(friction: Friction, scale: float) -> Iterator[str]:
        """Yield the one-off errors of a small Friction's command, which may have its cause."""
        step = friction.occurrences[0].step
        for one in lone.get(step.head, [])[:_EXAMPLES] if step.command and len(friction.sessions) < 4 else ():
            answer = answer_line(one.case, one.step.call, 160 * scale, one.setback.said)
            yield f"  in another session, {call_line(one.case, one.step.call, 140 * scale)} → {answer}"

    def items_at(scale: float) -> list[Item]:
        return [
            Item("\n".join([*_lines(one, labels, scale), *kin(one, scale)]), -len(one.sessions)) for one in frictions
        ]

    return Section("Frictions with no lesson yet", _INTRO, items_at, 2)


def remedies_section(
    every: Sequence[Friction], waiting: Sequence[Lesson], new: Collection[str], labels: Labels
) -> Section:
    """Show what agents did about the errors of the mined lessons that wait, so that a draft can say it better."""
    met: list[tuple[Lesson, list[Occurrence]]] = []
    for lesson in (lesson for lesson in waiting if not lesson.model):
        own = [one for friction in every for one in friction.occurrences if _is_known(one, [lesson])]
        drawn = [one for one in own if one.case.id in lesson.learned_from]
        if drawn and any(one.case.id in new for one in own):
            met.append((lesson, [same[0] for same in grouped(drawn, lambda one: one.session).values()]))

    def items_at(scale: float) -> list[Item]:
        return [
            Item("\n".join([f"Lesson {lesson.id}", *_example(firsts[-1], labels, scale, 3)]), -len(firsts))
            for lesson, firsts in met
        ]

    intro = (
        "These lessons were found by counting. Where one only repeats its error, or misses what people want done, draft"
        " what to do in its place, with its id as `replaces`. Name the same rule, command or path."
    )
    return Section("What agents did about the lessons that wait", intro, items_at)


def _one_offs(project: Project, every: Sequence[Friction]) -> list[Occurrence]:
    """Return the errors that one session had alone. Those of the last third of sessions are kept back."""
    sessions = list(dict.fromkeys(map(project.session, project.cases)))
    early = set(sessions[: learning_share(len(sessions), 1)])
    return [
        friction.occurrences[0]
        for friction in every
        if len(friction.sessions) == 1 and friction.occurrences[0].session in early
        if friction.trouble not in (Trouble.UNMATCHED, Trouble.PROTOCOL, Trouble.CODE)
    ]


def one_offs_section(project: Project, every: Sequence[Friction], new: Collection[str], labels: Labels) -> Section:
    """Show the one-off errors of the `new` Cases. They get only the room that the other sections leave."""
    shown = [one for one in _one_offs(project, every) if one.case.id in new][-_ONE_OFFS:]

    def items_at(scale: float) -> list[Item]:
        return [Item("\n".join(_example(one, labels, 0.7 * scale, 2))) for one in shown]

    intro = (
        "Each came in one session. Several may have one cause in different words, and later sessions may have it too."
    )
    return Section("Other errors", intro, items_at, 0.001)


def _is_known(one: Occurrence, known: Sequence[Lesson]) -> bool:
    error = one.step.error
    return any(
        (lesson.cause and one.setback.shows(lesson.cause))
        or (error and any(trigger.fits(one.step.head, error.signature) for trigger in lesson.triggers))
        or (lesson.model and not lesson.steps and one.setback in meetings(lesson, one.case))
        for lesson in known
    )


def _lines(friction: Friction, labels: Labels, scale: float) -> Iterator[str]:
    sessions = list(grouped(friction.occurrences, lambda one: one.session).values())
    shown = sessions[: learning_share(len(sessions), 1)]
    yield f"Friction in {count(len(sessions), 'session')}: {friction.summary}"
    most = _EXAMPLES if len(sessions) > 5 else 1 if friction.trouble is Trouble.PROTOCOL else 2
    # Examples are spread over time, since a cause or its remedy may have changed.
    for same in shown[:: -(-len(shown) // most)]:
        yield from _example(same[0], labels, scale, _NEXT_CALLS if scale > 0.7 else _NEXT_CALLS - 1)
    if friction.trouble in (Trouble.CODE, Trouble.ERROR, Trouble.SLOW):
        yield from (f"  in {times} of its answers: {line}" for line, times in _recurring_lines(shown))


def _example(one: Occurrence, labels: Labels, scale: float, next_calls: int) -> Iterator[str]:
    case, number = one.case, one.step.number
    yield f"  call ({labels.of(case)}): {call_line(case, one.step.call, 200 * scale)}"
    yield f"    answer: {answer_line(case, one.step.call, 400 * scale, one.setback.said)}"
    following = list(enumerate(case.run.calls))[number + 1 : number + 13]
    acting = {step.number for step in case.steps if step.edits or (step.command and not step.only_looks)}
    # Looking around is the remedy for a wrong path, and for other errors only the way to it.
    chosen = [pair for at, pair in enumerate(following) if at < 1 or pair[0] in acting or one.step.only_looks]
    for _, call in chosen[:next_calls]:
        result = "refused" if call.blocked else "failed" if did_fail(call) else "worked"
        is_telling = result != "worked" or call.command or call.tool in ("Glob", "Grep")
        answer = f": {answer_line(case, call, 110 * scale)}" if is_telling and call.result else ""
        yield f"    next: {call_line(case, call, 220 * scale)} → {result}{answer}"


def _recurring_lines(sessions: list[list[Occurrence]]) -> list[tuple[str, int]]:
    """Return the lines of output that several sessions got. A cause that they share may be among them."""
    spelled: dict[str, str] = {}
    uses: Counter[str] = Counter()
    for same in sessions:
        lines = (line for one in same for line in error_text(one.step.call.result).split("\n") if len(line.split()) > 3)
        own = {without_numbers(line[:200]): one_line(line, 160) for line in lines}
        spelled = own | spelled
        uses.update(own.keys())
    return [(spelled[line], times) for line, times in uses.most_common(_LINES) if times > 1]


def commands_section(project: Project) -> Section:
    """Show the commands that have worked in the most sessions, so that a draft can name the right one."""
    moves = ((case, move) for case in project.cases for move in case.moves if move.names[0][0] == Verb.RUN)
    calls = ((case, call) for case in project.cases for call in case.run.calls if call.blocked == "user")
    stops = {
        (step.head, project.session(case)) for case, call in calls for step in call_steps(call._replace(blocked=None))
    }
    stopped = Counter(head for head, _ in stops)
    usual: list[tuple[int, str, str]] = []
    for name, same in grouped(moves, lambda pair: pair[1].names[0]).items():
        if (sessions := len({project.session(case) for case, _ in same})) >= project.config.min_sessions:
            [(text, times)] = Counter(move.step.text for _, move in same).most_common(1)
            seconds = median([move.step.call.seconds or 0 for _, move in same])
            notes = f" (takes {seconds:.0f} s)" if seconds >= _SLOW else ""
            notes += f" (people stopped it in {stopped[name[1:]]})" if stopped[name[1:]] > 1 else ""
            # The most frequent form can still be a rare one, such as a commit that skips its hooks.
            usual.append((sessions, text if 2 * times > len(same) else f"{label_of(name)} …", notes))
    usual = sorted(usual, key=lambda one: -one[0])[:_COMMANDS]

    def items_at(scale: float) -> list[Item]:
        return [
            Item(f"{sessions}: {one_line(text, int(110 * scale))}{notes}", -sessions) for sessions, text, notes in usual
        ]

    return Section("Commands that work", "Each has the number of sessions in which it worked.", items_at)
