"""Find the command that a program runs, where `wrappers` does not know the program.

What is found here is for Rules alone. Lessons name a command by its wrappers, and their keys must not change.
"""

from collections.abc import Iterator

from hugskill.shell.command import Command, is_option
from hugskill.shell.wrappers import SHELLS, Wrapper, after_options, unwrap

_IN_A_SERVICE = Wrapper("-e --env -u --user -w --workdir -v --volume -p --name --entrypoint", 1)
_RUNNERS = {
    "bun x": Wrapper(),
    "bunx": Wrapper(),
    "chronic": Wrapper(),
    "direnv exec": Wrapper(operands=1),
    "docker compose exec": _IN_A_SERVICE,
    "docker compose run": _IN_A_SERVICE,
    "docker-compose exec": _IN_A_SERVICE,
    "docker-compose run": _IN_A_SERVICE,
    "gtimeout": Wrapper("-s --signal -k --kill-after", 1),
    "kubectl exec": Wrapper("-n --namespace -c --container --context", 1),
    "npm exec": Wrapper("-p --package -w --workspace"),
    "pipx run": Wrapper("--spec --python"),
    "pnpm dlx": Wrapper("--package"),
    "rtk err": Wrapper(),
    "rtk proxy": Wrapper(),
    "rtk summary": Wrapper(),
    "rtk test": Wrapper(),
    "rtk": Wrapper(),
    "unbuffer": Wrapper(),
    "uv tool run": Wrapper("--from --with --python -p"),
    "uvx": Wrapper("--from --with --python -p"),
    "wsl": Wrapper("-d --distribution -u --user --cd"),
    "yarn dlx": Wrapper("-p --package"),
    "yarn exec": Wrapper(),
}
_RUNNING = frozenset(name.split()[0] for name in _RUNNERS)
_TAKE_WORDS = frozenset(
    ": [ ag alias apropos awk cat cd chmod command cp echo egrep export fd fgrep file find git grep head help hugskill"
    " info kill killall less ln logger ls man mkdir mv pgrep pkill printf rg rm say sed set stat tail tee test tldr"
    " touch type wc whatis whereis which".split()
)
"""Programs whose arguments are text, names or files, however much they look like a command."""
_HAVE_VERBS = frozenset(
    "apk apt apt-get aws az brew bun cargo conda dnf docker docker-compose dvc gcloud gem gh go gsutil helm hg jj"
    " kubectl make mc npm pip pip3 pnpm podman rclone svn terraform uv yarn yum".split()
)
"""Programs with subcommands of their own, such as `docker rm`."""
_NO_VERBS = frozenset("curl dd env git perl rsync sed sudo tee truncate wget xargs".split()) | SHELLS
"""Programs after which no subcommand is named."""
_ALSO_VERBS = frozenset("cat chmod cp find grep head mv rm tail touch".split())
_RUN = ("exec", "run", "x")
_MOST_OWN = 4
"""The most operands that a runner has before the command."""


def run_by(command: Command) -> tuple[str, ...]:
    """Return the words of the command that this one runs, if it is a known runner or its arguments show that it is."""
    program, args = command.program, command.args
    if program in _RUNNING:
        for length in (3, 2, 1):
            if runner := _RUNNERS.get(" ".join((program, *args[: length - 1]))):
                wrapped = after_options(runner, args[length - 1 :])
                return wrapped.argv if wrapped else ()
    if len(args) < 2 or program in _TAKE_WORDS or program in _HAVE_VERBS or program in SHELLS:
        return ()
    if "--" in args:
        wrapped = after_options(Wrapper(), args[args.index("--") :][:2])
        if wrapped and "." not in wrapped.argv[0].rpartition("/")[2]:
            return args[args.index("--") + 1 :]
    for at in _starts(args):
        name, rest = args[at].removeprefix("/usr").removeprefix("/bin/"), args[at + 1 :]
        own = [word for word in args[:at] if word[:1].isalpha()]
        follows_runner = not own or own[0] in _RUN or is_option(args[at - 1]) or is_option(args[0])
        # `tool rm build` may be the tool's own `rm`, but such a verb is seldom given `-rf` or a path from the top.
        is_as_in_unix = any(word in ("-rf", "-fr", "-Rf") or word.startswith(("/", "~")) for word in rest)
        if rest and follows_runner and (name in _NO_VERBS or (name in _ALSO_VERBS and is_as_in_unix)):
            return args[at:]
    return ()


def perhaps_run_by(command: Command) -> Iterator[Command]:
    """Yield each command that an unknown program might run. Only a match of several words makes one credible."""
    program = command.program
    if program in _TAKE_WORDS or (program in _HAVE_VERBS and set(_RUN).isdisjoint(command.args)):
        return
    if not unwrap(command) and not run_by(command):
        for at in _starts(command.args):
            yield command._replace(argv=command.args[at:], via=(*command.via, program))


def _starts(args: tuple[str, ...]) -> list[int]:
    """Return the places of the first operands, unless the program is only asked for help."""
    places = [at for at, word in enumerate(args) if word and not word.startswith("-")][: _MOST_OWN + 1]
    return [] if places and args[places[0]] in ("explain", "help", "search") else places
