"""What kind of thing a call does: look, edit, or run something."""

import re
from functools import lru_cache

from hugskill.hosts.registry import all_hosts
from hugskill.runs import Call
from hugskill.shell import Command, parse

_LOOKS = frozenset(
    ": [ ack ag awk basename cat column cut date df diff dirname du echo egrep env false fd fgrep file find grep"
    " head id jq less locate ls lsof man more nl printenv printf ps pwd readlink realpath rg sed set sleep sort"
    " stat tail tee test tr tree true type uname uniq wait wc whereis which whoami".split()
)
_LOOKING_VERBS = frozenset(
    "blame describe diff freeze get grep help info list log logs ls ls-files ps show status version".split()
)
_GIT_EDITS = frozenset("am apply checkout cherry-pick merge pull rebase reset restore revert stash switch".split())
_INTERPRETER = re.compile(r"(?:python|pypy|py|node|ruby|perl|php|lua|bash|sh|zsh|Rscript|tsx|ts-node)[\d.]*")
_WRITES_FILE = re.compile(r"""open\([^)\n]*["'][wa]b?\+?["']|\.write_text\(|writeFile""")
_SCRATCH = re.compile(r"/dev/|.*\.(?:log|out)$")
_EDIT_TOOL = re.compile(
    r"(?:multi|notebook)?edit|write|(?:edit|write|create|delete|patch)file|applypatch|patch|strreplace\w*|searchreplace"
)
_LOOK_TOOL = re.compile(
    r"read|readfile|view|viewfile|grep|glob|ls|listdir|listfiles|think|todowrite|todoread|sleep|wait"
    r"|mcp(?:pluginhugskill)?hugskill(?:load|recall)"
)
_HOST_TOOLS = frozenset(tool for host in all_hosts() for tool in host.own_tools)
_JOBS = {
    "test": re.compile(r"test|spec\b|jest|mocha|unit|\b(?:check|ci|e2e|nose|nox|tox|verify)\b"),
    "lint": re.compile(
        r"lint|check(?!out)|fmt|format|prettier|\b(?:black|ci|clippy|flake8|mypy|rubocop|ruff|tsc|verify|vet)\b"
    ),
    "build": re.compile(r"build|compile|\b(?:check|ci|make|tsc|verify|webpack)\b"),
}
_PROTOCOL = re.compile(r"(?i)not been read|read it first|modified since|old_str|to replace|found \d+ matches")


def commands(call: Call) -> tuple[Command, ...]:
    """Return the commands of a shell call as they were typed: `sudo make` is one command, not two."""
    try:
        return tuple(command for command in parse(call.command) if not command.via) if call.command else ()
    except RecursionError:
        return ()


@lru_cache(maxsize=1024)
def is_interpreter(program: str) -> bool:
    """Say whether a program runs scripts, as `python3` and `node` do."""
    return bool(_INTERPRETER.fullmatch(program))


def only_looks(command: Command) -> bool:
    """Say whether a command reads, prints or waits, and leaves the project as it was."""
    if command.program in _LOOKS and (command.path == command.program or command.path.startswith(("/bin/", "/usr/"))):
        return True
    asks = command.args[-1:] in (("--help",), ("-h",), ("--version",)) or command.argv[:2] == ("command", "-v")
    is_listing = command.program == "git" and command.operands in (["branch"], ["remote"], ["tag"], ["stash", "list"])
    is_listing &= {"-d", "-D", "--delete"}.isdisjoint(command.flags)
    return asks or is_listing or "--dry-run" in command.flags or bool(_LOOKING_VERBS.intersection(command.operands[:1]))


def only_judges(head: tuple[str, ...]) -> bool:
    """Say whether a command runs tests or a linter, which prepares nothing for another."""
    return bool(re.fullmatch(r"\w*(?:lint|tests?)|typecheck|vet", head[-1]))


def are_named_alike(failed: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Say whether two commands are named for one job, as `unit` and `test:unit` are, or `test` and `check`."""
    ours, theirs = (
        " ".join(word for word in one if word not in two) for one, two in ((failed, other), (other, failed))
    )
    if not ours or not theirs or ours in theirs or theirs in ours:
        return True
    if failed[1:] and failed[1:] == other[1:]:
        return True
    return any(words.search(ours) and words.search(theirs) for words in _JOBS.values())


def written_by(command: Command) -> list[str]:
    """Return the files that a command writes with a redirect or `tee`, logs aside."""
    targets = (*command.writes, *(command.operands if command.program == "tee" else ()))
    return [path for path in targets if not _SCRATCH.match(path)]


def command_edits(command: Command) -> bool:
    """Say whether one command changes files of the project."""
    if command.program in ("sed", "perl") and any(flag.startswith(("-i", "--in-place")) for flag in command.flags):
        return True
    if command.program == "git":
        return bool(_GIT_EDITS.intersection(command.operands[:1]))
    if is_interpreter(command.program) and _WRITES_FILE.search(command.stdin or command.text):
        return True
    return command.program in ("patch", "apply_patch", "ed") or (
        command.program in _LOOKS and bool(written_by(command))
    )


def edits(call: Call) -> bool:
    """Say whether a call changes files of the project, as far as its text shows."""
    if call.command:
        return any(map(command_edits, commands(call)))
    if call.tool in ("create", "replace"):
        # A team's own agent may have tools of these names that have nothing to do with files.
        return "file_text" in call.args or "old_string" in call.args
    return bool(_EDIT_TOOL.fullmatch(_plain(call.tool))) and call.args.get("command") != "view"


def tool_only_looks(call: Call) -> bool:
    """Say whether a call of a tool other than the shell leaves the project as it was."""
    return bool(_LOOK_TOOL.fullmatch(_plain(call.tool))) or (call.tool in _HOST_TOOLS and not edits(call))


def is_host_tool(tool: str) -> bool:
    """Say whether a tool is one of a coding host's own, or only a place to think."""
    return tool in _HOST_TOOLS or _plain(tool) in ("think", "todowrite", "todoread", "sleep", "wait")


def is_host_protocol(call: Call, error: str) -> bool:
    """Say whether an error is about how to use the host's own tools, which no project can teach."""
    if "<tool_use_error>" in error or call.tool in _HOST_TOOLS:
        return True
    return not call.command and edits(call) and is_about_editing(error)


def is_about_editing(error: str) -> bool:
    """Say whether an edit was refused for its text or its timing, and not for its path."""
    return bool(_PROTOCOL.search(error))


@lru_cache(maxsize=1024)
def _plain(tool: str) -> str:
    return tool.lower().replace("_", "")


def is_system_utility(program: str) -> bool:
    """Say whether a program comes with the operating system, whose version of it differs from another's."""
    return program in _LOOKS or program in ("base64", "cp", "install", "mktemp", "mv", "tar", "timeout", "xargs")
