"""Notice what cost a Run something, and name its cause in words that are the same in every session.

This is generous, and knows nothing of fixes. Whether a setback can teach anything is for the miners to find out.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from hugskill.runs import Call, Run
from hugskill.text import as_text, one_line, printable
from hugskill.traces import activity, culprits, paths, symptoms
from hugskill.traces.complaints import COMPILING, complaints_in
from hugskill.traces.splitting import call_steps
from hugskill.traces.steps import Error, Step, Words


class Trouble(StrEnum):
    """The first word of a cause. The comments say which words follow it."""

    ABSENT = "absent"  # a path
    UNMATCHED = "unmatched"  # the folder in which a search found nothing
    TOO_LARGE = "too-large"  # a path
    IGNORED = "ignored"  # a path that git will not add
    ASTRAY = "astray"  # nothing: something was not found from a folder that an earlier call had moved to
    MISSING = "missing"  # a program that the command line names, or nothing if one of its scripts does
    REJECTED = "rejected"  # the program that spoke, and its error with `*` for the word that it does not know
    UNQUOTED = "unquoted"  # the program whose argument the shell took for a pattern
    SLOW = "slow"  # the first words of a command that ran out of time
    UNKNOWN = "unknown"  # one of the host's tools, and the name that it does not know
    RULE = "rule"  # the id of a rule that a check enforces
    REFUSED = "refused"  # what a hook of the project said
    DENIED = "denied"  # the first words of a command on a line that a hook refused without saying why
    PROTOCOL = "protocol"  # one of the host's tools, and the signature of an error about how to use it
    CODE = "code"  # the first words of a command that reported failing tests
    ERROR = "error"  # the signature of any other error


_OF_PATHS = (Trouble.ABSENT, Trouble.TOO_LARGE, Trouble.IGNORED, Trouble.RULE)
"""Causes that also stand for those below them: the files of a folder, or the rules of a family."""

HOOKED = (("git", "commit"), ("git", "push"))
"""The commands that run a project's hooks."""

_TOO_LARGE = re.compile(r"(?i)exceeds? (?:the )?maximum|too (?:large|big|long)")
_TIMED_OUT = re.compile(
    r"(?im)^(?:Exit code \d+\n)?command timed out\b.*"
    r"|^(?:command was automatically cancelled|\w+ tool terminated command) [^.\n]*timeout (?:of )?[\d.]+ \w+"
)
_BY_A_HOOK = re.compile(
    r"(?is).{0,60}?(?:PreToolUse\S*|blocked by \w* ?hook|^Tool execution blocked)"
    r"(?: hook)?(?: \w+)?:? *(?:\[.*?\]:)?\s*(.+)"
)
_IN_ITS_PLACE = re.compile(r"([\w-]+: [^\n]{0,60}\b(?:blocked|denied|refused)\. [^\n]{20,500})\s*$")
_NO_REASON = re.compile(r"(?i)(?:denied )?this tool\.?|no stderr output|")
_IGNORED = re.compile(r"ignored by one of your \.gitignore files:\s*\n(\S+)")
_USAGE = re.compile(r"(?im)^usage:\s+(\S+)")
_NO_SUCH_NAME = re.compile(r"(?i)unknown|not found|no such|not available")
_QUOTED_NAME = re.compile(r"""(?<!\w)['"][\w.@-]+['"]""")
_LACKS_A_MODULE = re.compile(r"(?i)(no module named|cannot find (?:module|package)) \S+")
_NO_PROGRAM = re.compile(r"([\w.+-]+): (?:command )?not found|command not found: ([\w.+-]+)")
_HOST_TAG = re.compile(r"</?tool_use_error>")


class Setback(NamedTuple):
    """One time that something cost a Run a call. `cause` is the same for each time that it happens."""

    cause: Words
    step: Step
    said: str
    """What the tool or the check answered."""
    detail: str = ""
    """The word that was rejected, the path or pattern as it was written, or the file that a check complained of."""

    @property
    def trouble(self) -> Trouble:
        """The kind of its cause."""
        return Trouble(self.cause[0])

    def shows(self, cause: Words) -> bool:
        """Say whether this is a case of that cause."""
        if cause[0] == Trouble.ABSENT and self.trouble is Trouble.UNMATCHED:
            return paths.is_within(self.cause[1], cause[1])
        if cause[0] == self.cause[0] and self.trouble in _OF_PATHS:
            return any(paths.is_within(self.cause[1], path) for path in cause[1:])
        return cause == self.cause


def setbacks_of(run: Run, steps: Sequence[Step]) -> list[Setback]:
    """Return the setbacks of a Run, in order. `steps` are the Run's own."""
    calls: dict[int, list[Step]] = {}
    for step in steps:
        calls.setdefault(step.number, []).append(step)
    return [
        setback
        for number, call in enumerate(run.calls)
        for setback in (list(_refusal(call, number)) or _of_call(calls.get(number, []), run.root))
    ]


def endings_of(setbacks: Iterable[Setback]) -> tuple[str, ...]:
    """Return the endings of the files that checks complained of in these setbacks, such as `.go`."""
    endings = {posixpath.splitext(one.detail)[1] for one in setbacks if one.trouble is Trouble.RULE}
    return tuple(sorted(endings - {""}))


def _refusal(call: Call, number: int) -> Iterator[Setback]:
    """Yield a hook's refusal. Some hooks put their message in place of the command, which then seems to have worked."""
    if not isinstance(call.result, str) or (call.blocked != "host" and not (call.worked and call.command)):
        return
    found = (_BY_A_HOOK if call.blocked else _IN_ITS_PLACE).match(call.result)
    if not found or (not call.blocked and found[1].partition(":")[0] in call.command):
        return
    said = one_line(_HOST_TAG.sub("", found[1]), 300)
    steps = [step._replace(call=call) for step in call_steps(call._replace(blocked=None, ok=True, result=None), number)]
    if _NO_REASON.fullmatch(said):
        work = {step.head: step for step in steps if not step.only_looks and step.stem != ("cd",)}
        yield from (Setback((Trouble.DENIED.value, *head), step, one_line(call.result)) for head, step in work.items())
    elif steps:
        step = next((step for step in steps if _names(said, step.stem[0])), steps[-1])
        yield Setback((Trouble.REFUSED.value, symptoms.signature(said)), step, said)


def _of_call(steps: list[Step], root: str | None) -> Iterator[Setback]:
    if not steps:
        return
    last = steps[-1]
    if complaints := list(_complaints(steps)):
        yield from complaints
    elif last.error:
        yield from _of_error(last, last.error, root)
    elif (folder := paths.searched_folder(last, root)) and symptoms.is_empty_search(as_text(last.call.result)[:80]):
        yield Setback(
            (Trouble.UNMATCHED.value, folder), last, one_line(as_text(last.call.result)), paths.pattern_of(last)
        )


def _complaints(steps: list[Step]) -> Iterator[Setback]:
    """Yield what a check complained of, unless it is known to have passed all the same."""
    call = steps[0].call
    checks = [
        step
        for step in steps
        if step.command and not step.only_looks and not step.edits
        if step.error or culprits.hides_its_status(step, step is steps[-1])
    ]
    if checks and not any(_reads_a_file(step) for step in steps if call.ok):
        for complaint in complaints_in(symptoms.error_text(call.result)):
            # Code that does not compile breaks no rule. That a commit is the first to find out is a cause of its own.
            is_late = complaint.rule == COMPILING and checks[-1].head[-2:] in HOOKED
            rule = f"{COMPILING}/{' '.join(checks[-1].head[-2:])}" if is_late else complaint.rule
            yield Setback((Trouble.RULE.value, rule), checks[-1], complaint.message, complaint.file)


def _reads_a_file(step: Step) -> bool:
    return step.only_looks and step.command is not None and not step.command.fed_by and step.stem[0] in ("cat", "grep")


def _of_error(step: Step, error: Error, root: str | None) -> Iterator[Setback]:
    """Name the cause of one error, by the first kind of trouble that it fits."""
    line = _HOST_TAG.sub("", symptoms.without_shell_prefix(error.line))
    named = [place for place in paths.places_of(step, root) if not step.command or _names(line, place.written)]

    def setback(trouble: Trouble, *words: str, said: str = line, detail: str = "") -> Setback:
        return Setback((trouble.value, *words), step, said, detail)

    is_absence = symptoms.is_absence(line) or "not in the working tree" in line
    is_absence &= not (step.edits and not step.command and activity.is_about_editing(line))
    if step.command and (ignored := _IGNORED.search(error.text)):
        yield setback(Trouble.IGNORED, paths.locate(root, ignored[1]))
    elif step.command and (late := _TIMED_OUT.search(error.text)):
        yield setback(Trouble.SLOW, *step.head, said=late[0].split("\n")[-1])
    elif step.command and (word := symptoms.rejected_word(error.line)) and culprits.has_word(step.command, word):
        usage = _USAGE.search(error.text)
        speaker = posixpath.basename(usage[1] if usage and usage[1].islower() else step.stem[-1])
        sentence = re.sub(rf"(?<![\w-]){re.escape(word)}(?![\w-])|(?<=-- )\w$", "*", line)
        yield setback(Trouble.REJECTED, speaker, symptoms.signature(sentence), detail=word)
    elif step.command and (program := _missing_program(error.line)):
        is_named = program in re.findall(r"[\w.+-]+", step.call.command)
        yield setback(Trouble.MISSING, *([program] if is_named else []), detail=program)
    elif step.command and line.startswith("no matches found: "):
        yield setback(Trouble.UNQUOTED, step.stem[0], detail=line.partition(": ")[2])
    elif named and not step.command and _TOO_LARGE.search(line):
        yield setback(Trouble.TOO_LARGE, _lasting_name(named[0].path))
    elif named and is_absence:
        place = max(named, key=lambda place: len(place.written))
        yield setback(Trouble.ABSENT, place.path, detail=place.written)
    elif not step.command and (name := _unknown_name(step, line)):
        yield setback(Trouble.UNKNOWN, step.call.tool, name)
    elif activity.is_host_protocol(step.call, error.text):
        yield setback(Trouble.PROTOCOL, step.call.tool, error.signature)
    elif lacking := _LACKS_A_MODULE.search(line) or _LACKS_A_MODULE.search(printable(error.text)):
        yield setback(Trouble.ERROR, f"{lacking[1].lower()} *", said=one_line(lacking[0], 200))
    elif symptoms.blames_the_code(error.text) and not (line := symptoms.cause_in_report(error.text) or ""):
        yield setback(Trouble.CODE, *step.head, said=error.line)
    elif line:
        yield setback(Trouble.ERROR, symptoms.signature(_QUOTED_NAME.sub("'*'", line)), said=line)
    elif step.stem == ("ls",) and len(listed := paths.places_of(step, root)) == 1:
        yield setback(Trouble.ABSENT, listed[0].path, detail=listed[0].written)
    if step.command and step.call.cwd and (folder := paths.locate(root, step.call.cwd)) and paths.is_inside(folder):
        # A path that repeats the working directory was written for the root, whatever the error says of it.
        doubled = [place for place in named if paths.is_within(place.written.removeprefix("./"), folder)]
        written = (doubled or named)[-1].written if named else ""
        is_lost = doubled or (is_absence and not _missing_program(error.line))
        if is_lost and paths.is_inside(written) and not step.command.cwd.startswith(("~", "/")):
            yield setback(Trouble.ASTRAY, detail=written)


def _lasting_name(path: str) -> str:
    """Return a name that lasts: a scratch file is new each time, so it is known by its folder and extension."""
    if not paths.is_scratch(path):
        return path
    return f"*/{posixpath.basename(posixpath.dirname(path))}/*{posixpath.splitext(path)[1]}"


def _missing_program(line: str) -> str | None:
    found = _NO_PROGRAM.fullmatch(symptoms.without_shell_prefix(line))
    is_meant = "command not found" in line or symptoms.is_from_the_shell(line)
    return found[1] or found[2] if found and is_meant else None


def _names(line: str, path: str) -> bool:
    return bool(re.search(rf"(?<![\w.-]){re.escape(path.rstrip('/'))}(?![\w-])", line))


def _unknown_name(step: Step, line: str) -> str | None:
    """Return the name of a tool, Skill or kind of agent that the host says it does not have."""
    if not _NO_SUCH_NAME.search(line):
        return None
    if re.search(r"(?i)(?:no such|unknown) tool", line) and step.call.tool in line:
        return step.call.tool
    names = (step.call.args.get(key) for key in ("skill", "subagent_type", "agent_type", "name", "command"))
    is_ours = activity.is_host_tool(step.call.tool)
    return next((name for name in names if is_ours and isinstance(name, str) and name and name in line), None)
