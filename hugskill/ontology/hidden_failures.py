"""Tell from a call's output whether a command worked, when a pipe, a fallback or a later command hid its status."""

import re
from collections.abc import Sequence

from hugskill.runs import Call
from hugskill.shell import Command, flow_of, parse
from hugskill.text import printable
from hugskill.traces import symptoms

_ENDING = 12
"""A program that fails says so within this many lines of its end."""
_FAILED = re.compile(
    r"(?m)^\S*make(?:\[\d+\])?: \*\*\* |^npm (?:ERR!|error) |\bELIFECYCLE\b|\bERROR task failed|^\W*(?:\[\S+\] )?FAIL"
    r"|(?<![\w.])[1-9]\d* (?:tests? |specs? )?(?:fail(?:ed|ing|ures?)?\b|errors?\b|issues:)|^not ok \d|^\W*fail [1-9]"
    r"|(?i:\bfailures[=:] ?[1-9]|\bexit(?:ed)?(?: with)?(?: exit)?[ _-]?(?:code|status)\W{1,3}[1-9]|\bbuild fail)"
)
"""How build tools, test runners and linters sum up a failure."""
_PASSED = re.compile(r"(?m)\b[1-9]\d* (?:tests? )?pass(?:ed|ing)?\b|\b0 fail|^(?:ok|OK|PASS)\b|^\W*[✓✔]")
_COMPLAINT = re.compile(
    r"(?m)^\S+:\d+:\d+: (?!warning|note|info)|^\W*(?:\[\w+\] )?(?i:error|fatal|panic)\b(?:\[\w+\]|\]| \w+\d)?[: ] ?\S"
    r"|^[\w.]*(?:Error|Exception|\.error): |\bFAIL(?:ED|URE)\b|(?i:\b(?:checks?|command|compilation|tests?) failed\b)"
    r"|\bissues found in\b|\bno tests ran\b|^Traceback \(most recent|^\S+ ERROR |\blevel=error\b"
)
"""What a program says when something is wrong. Tests that pass print such lines too."""
_SHOW_ALL = frozenset({"cat", "head", "less", "more", "tail", "tee"})
_SEARCHES = frozenset({"egrep", "fgrep", "grep", "rg"})
_PRINT = ("echo", "printf")
_TO_A_FILE = re.compile(r"(?:\s*2>\s*\S+)?\s*[1&]?>>?\s*([^\s;&|]+)")


def has_worked(call: Call, at: int) -> bool:
    """Say whether the command at this place in a call that worked did so itself. If nothing could show it, no."""
    commands, flow = parse(call.command), flow_of(call.command)
    command, later = commands[at], range(at + 1, len(commands))
    text = printable(symptoms.error_text(call.result))
    lines = [line.strip() for line in text.splitlines()]
    for other in later:
        if commands[other].program in _PRINT and not commands[other].writes and not commands[other].piped:
            said = " ".join(word for word in commands[other].args if word not in ("-e", "-n")).strip()
            if (verdict := _told_by(said, lines, flow.waits_for(other, at), flow.is_fallback(other, at))) is not None:
                return verdict
            if "$?" in said and other == _next_typed(commands, at) and not command.piped:
                start, _, end = said.partition("$?")
                return f"{start}0{end}" in lines
    if _is_about_files(command):
        return not any(symptoms.without_shell_prefix(line).startswith(f"{command.program}:") for line in lines)
    has_fallback = any(flow.is_fallback(other, at) for other in later)
    if call.result is None:
        return not (command.piped or has_fallback)
    # What later commands print can push a failure away from the end.
    if any(command.argv not in one.fed_by for one in commands[at + 1 :]) and _sums_up_a_failure(text):
        return False
    return not _is_out_of_sight(command, call.command, commands[at + 1 :], lines) and not shows_failure(text)


def _sums_up_a_failure(text: str) -> bool:
    lines = (line[:400] for line in text.split("\n"))
    return any(_FAILED.search(line) and not re.match(r"\W*[✓✔]", line) for line in lines)


def shows_failure(text: str) -> bool:
    """Say whether some output reports a failure. An error is overruled by a later line that sums up a success."""
    ending = "\n".join(line[:400] for line in text.rstrip().split("\n")[-_ENDING:])
    if _sums_up_a_failure(ending) or re.search(r"(?m)^(?:--- )?FAIL\b|^not ok \d", text):
        return True
    if passes := list(_PASSED.finditer(ending)):
        text = ending = ending[passes[-1].end() :].partition("\n")[2]
    line = symptoms.error_line("\n".join(ending.split("\n")[-3:]))
    return bool(_COMPLAINT.search(ending)) or symptoms.blames_the_code(text) or symptoms.is_plain_error(line)


def _told_by(said: str, lines: list[str], if_it_worked: bool, if_it_failed: bool) -> bool | None:
    """Return what the line's own `&& echo` or `|| echo` says of the command, if anything."""
    plain = said.partition("$")[0].strip()
    if not plain or not (if_it_worked or if_it_failed):
        return None
    is_printed = any(line == plain or ("$" in said and line.startswith(plain)) for line in lines)
    return is_printed if if_it_worked else False if is_printed else None


def _next_typed(commands: tuple[Command, ...], at: int) -> int | None:
    """Return the place of the next command that is not merely run by this one."""
    return next((other for other in range(at + 1, len(commands)) if commands[other].text != commands[at].text), None)


def _is_about_files(command: Command) -> bool:
    """Say whether a command only shows or moves files, so that an error in its output may be a file's own text."""
    from hugskill.traces import activity

    return activity.is_system_utility(command.program) or activity.only_looks(command) or command.program == "cd"


def _is_out_of_sight(command: Command, line: str, later: Sequence[Command], lines: list[str]) -> bool:
    """Say whether the end of a command's output, where a failure would show, was thrown away."""
    before, _, rest = line.rpartition(command.text) if command.text else ("", "", "")
    if sent := _TO_A_FILE.match(rest):
        readers = [one for one in later if sent[1] != "/dev/null" and sent[1] in (*one.args, *one.reads)]
        return not any(_would_show_a_failure(one, lines) for one in readers)
    if re.match(r"(?:\s*2>\s*\S+)?\s*&(?![&>])", rest):
        return True
    if (variable := re.search(r"(\w+)=\"?\$\(\s*$", before[-200:])) and not re.search(rf"\$\{{?{variable[1]}\b", rest):
        return True
    filters = [one for one in later if command.argv in one.fed_by] if command.piped else []
    return not all(_would_show_a_failure(one, lines) for one in filters)


def _would_show_a_failure(viewer: Command, lines: list[str]) -> bool:
    """Say whether a program that is given some output lets the report of a failure through."""
    words = " ".join(viewer.args)
    if viewer.program == "head":
        limit = next((int(word) for word in re.findall(r"(?<![^\s=n-])\d{1,9}\b", words)), 10)
        return len(lines) < limit and not re.search(r"(?<!\S)(?:-c|--bytes)", words)
    if viewer.program in _SHOW_ALL:
        return viewer.program == "tee" or not viewer.writes or any(lines)
    if viewer.program == "wc" or not any(lines):
        return False
    if viewer.program in _SEARCHES:
        flags = "".join(word for word in viewer.args if re.fullmatch(r"-[A-Za-z]+", word))
        # A search must look for failures, or else only leave out other things.
        return not set(flags) & set("clqo") and bool(re.search(r"(?i)fail|error", words)) != ("v" in flags)
    return not (viewer.program == "sed" and "-n" in viewer.args)
