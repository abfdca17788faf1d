"""Programs whose arguments are another command."""

import re
from typing import NamedTuple

from hugskill.shell.command import Command, is_option

SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ksh", "ash", "fish"})
WINDOWS_SHELLS = ("cmd", "powershell", "pwsh")
_SCRIPT_OPTIONS = {
    **dict.fromkeys(("flock", "powershell", "pwsh", "runuser", "script", "sg"), ("-c", "-command", "--command", "-qc")),
    "cmd": ("/c", "/k"),
    "nix-shell": ("--run", "--command"),
}
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")


class Wrapper(NamedTuple):
    """How a program that runs another takes its own arguments."""

    valued: str = ""
    """Its options that take a value as the next word."""
    operands: int = 0
    """How many operands of its own come before the command."""
    transparent: bool = False
    """Whether the command behaves as it would without it."""


_CONTAINER = Wrapper("-e --env -u --user -w --workdir -v --volume -p --name --network --entrypoint", 1)
_WRAPPERS = {
    "builtin": Wrapper(transparent=True),
    "caffeinate": Wrapper("-t -w", transparent=True),
    "command": Wrapper(transparent=True),
    "env": Wrapper("-u --unset -C --chdir", transparent=True),
    "exec": Wrapper("-a", transparent=True),
    "ionice": Wrapper("-c -n", transparent=True),
    "nice": Wrapper("-n --adjustment", transparent=True),
    "nohup": Wrapper(transparent=True),
    "setsid": Wrapper(transparent=True),
    "stdbuf": Wrapper("-i -o -e", transparent=True),
    "time": Wrapper("-f -o", transparent=True),
    "timeout": Wrapper("-s --signal -k --kill-after", 1, transparent=True),
    "bundle exec": Wrapper(),
    "busybox": Wrapper(),
    "chroot": Wrapper(operands=1),
    "conda run": Wrapper("-n --name -p --prefix"),
    "doas": Wrapper("-u"),
    "docker exec": _CONTAINER,
    "docker run": _CONTAINER,
    "flock": Wrapper("-w -E", 1),
    "npx": Wrapper("-p --package"),
    "parallel": Wrapper("-j -S"),
    "pipenv run": Wrapper(),
    "pnpm exec": Wrapper(),
    "podman exec": _CONTAINER,
    "podman run": _CONTAINER,
    "poetry run": Wrapper(),
    "ssh": Wrapper("-b -c -D -E -e -F -i -J -L -l -m -O -o -p -R -S -W -w", 1),
    "strace": Wrapper("-e -o -p -s -u"),
    "sudo": Wrapper("-u --user -g --group -h -p -C -D -R -T -U"),
    "uv run": Wrapper("--with --python -p --project --directory --extra --group"),
    "watch": Wrapper("-n --interval"),
    "xargs": Wrapper("-I -n -P -L -d -a -s -E"),
    "xvfb-run": Wrapper("-s -n -f"),
}
_WRAPPING = frozenset(name.split()[0] for name in _WRAPPERS)


class Wrapped(NamedTuple):
    """The command inside a wrapper, with the variables that the wrapper sets."""

    argv: tuple[str, ...]
    env: dict[str, str]
    transparent: bool


def unwrap(command: Command) -> Wrapped | None:
    """Return the command that a wrapper such as `timeout` or `sudo` runs."""
    if command.program not in _WRAPPING:
        return None
    name = next(
        (key for key in (" ".join((command.program, *command.args[:1])), command.program) if key in _WRAPPERS), None
    )
    if name is None or (name == "command" and command.args[:1] in (("-v",), ("-V",))):
        return None
    return after_options(_WRAPPERS[name], command.argv[len(name.split()) :], is_env=name == "env")


def after_options(wrapper: Wrapper, args: tuple[str, ...], is_env: bool = False) -> Wrapped | None:
    """Return the command that follows a wrapper's own options and operands."""
    env: dict[str, str] = {}
    rest, own = list(args), wrapper.operands
    while rest:
        if is_env and rest[0] in ("-S", "--split-string"):
            rest[1:2] = "".join(rest[1:2]).split()
        elif rest[0] in wrapper.valued.split():
            del rest[:1]
        elif _ASSIGNMENT.match(rest[0]):
            env.update([rest[0].partition("=")[::2]])
        elif not rest[0].startswith("-"):
            if not own:
                return Wrapped(tuple(rest), env, wrapper.transparent)
            own -= 1
        del rest[:1]
    return None


def quoted_script(command: Command) -> str:
    """Return the script that a program other than a POSIX shell is given to run, as in `pwsh -Command`."""
    program = command.program.lower()
    for at, word in enumerate(command.args if program in _SCRIPT_OPTIONS else (), 1):
        if word.lower() in _SCRIPT_OPTIONS[program]:
            return " ".join(command.args[at:] if program in WINDOWS_SHELLS else command.args[at : at + 1])
    return " ".join(command.args) if program == "powershell" and not command.flags else ""


def found_commands(command: Command) -> list[tuple[str, ...]]:
    """Return what `find -exec` runs."""
    found = []
    args = command.args if command.program == "find" else ()
    for start, word in enumerate(args, 1):
        if word in ("-exec", "-execdir", "-ok", "-okdir"):
            end = next((at for at in range(start, len(args)) if args[at] in (";", "+")), len(args))
            found.append(args[start:end])
    return [argv for argv in found if argv]


def script_of(command: Command) -> str:
    """Return the shell source that a command runs: from `sh -c` or `eval`, or sent to a shell's standard input."""
    if command.program == "eval":
        return " ".join(command.args)
    if command.program == "trap":
        return "".join(command.operands[:1])
    if command.program not in SHELLS and command.program != "su":
        return ""
    for at, word in enumerate(command.args):
        if word == "--command" or (is_option(word) and word[1] != "-" and "c" in word):
            return next((arg for arg in command.args[at + 1 :] if not arg.startswith("-")), "")
    if command.operands not in ([], ["-"]) and "-s" not in command.flags:
        return ""
    echoed = [argv[1:] for argv in command.fed_by if argv[0] in ("echo", "printf")]
    words = [word for args in echoed for word in args if word not in ("-e", "-n")]
    return command.stdin or " ".join(words).replace("\\n", "\n")
