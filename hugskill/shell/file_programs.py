"""The files of the programs that name them in a way of their own: git, patch, dd, archivers and downloaders."""

import posixpath
import re
from collections.abc import Callable, Iterator

from hugskill.shell.arguments import Arguments
from hugskill.shell.command import Command
from hugskill.shell.downloads import CURL, WGET
from hugskill.shell.files import FileUse
from hugskill.shell.patches import changed_by

_GIT = "-b -B -c -C -e -m -n -s -L --source --orphan --git-dir --work-tree --directory"
_LIKE_A_PATH = r"(?:^|/)\.[^/]*$|\.[A-Za-z]\w*$|/$|^\./|\*"
"""What `git checkout` is given, if that is no branch."""


def _git(command: Command) -> Iterator[FileUse]:
    args = Arguments(command.args, _GIT.replace(" -n", "") if "log" not in command.args else _GIT)
    verb, *paths = args.operands or [""]
    after_dashes = list(command.args[command.args.index("--") + 1 :]) if "--" in command.args else None
    uses: list[FileUse] = []
    if args.has("--dry-run --check --stat --numstat --name-only --name-status --cached -n") and verb != "log":
        return
    if verb == "checkout" and not args.has("-b -B --orphan"):
        named = paths if paths and re.search(_LIKE_A_PATH, paths[0]) else paths[1:]
        uses = [FileUse(path, True, is_deep=True) for path in after_dashes or named]
    elif verb in ("rm", "clean") or (verb == "restore" and (args.has("-W --worktree") or not args.has("-S --staged"))):
        uses = [FileUse(path, True, "", verb != "restore", True) for path in paths]
    elif verb == "mv" and len(paths) > 1:
        *sources, target = paths
        uses = [FileUse(path, True, "", True, True) for path in sources]
        uses += [] if target.endswith("/") else [FileUse(target, True)]
        if "." not in posixpath.basename(target)[1:]:
            uses += [FileUse(posixpath.join(target, posixpath.basename(path)), True) for path in sources]
    elif verb in ("apply", "am"):
        uses = _patched(command, Arguments(command.args, "-p"), "".join(args.values("--directory")))
    elif verb in ("show", "cat-file"):
        uses = [FileUse(path.partition(":")[2]) for path in paths if ":" in path]
    elif verb in ("blame", "diff", "grep"):
        named = [path for path in paths[verb == "grep" and not args.has("-e") :] if re.search(_LIKE_A_PATH, path)]
        uses = [FileUse(path, is_sure=verb == "blame") for path in after_dashes or named]
    folders = Arguments(command.args[: command.args.index(verb)] if verb in command.args else (), "-C -c").values("-C")
    yield from (use._replace(path=posixpath.join(*folders, use.path)) for use in uses)


def _patched(command: Command, args: Arguments, folder: str = "") -> list[FileUse]:
    """Return the files of a patch that the line holds: in a here-document, in an argument or after `echo`."""
    echoed = (word.replace("\\n", "\n") for argv in command.fed_by for word in argv[1:])
    text = "\n".join([command.stdin, *(word for word in (*command.args, *echoed) if "\n" in word)])
    strip = next((int(value) for value in args.values("-p --strip") if re.fullmatch("[0-9]{1,3}", value)), None)
    return [FileUse(posixpath.join(folder, path), True, added, True) for path, added in changed_by(text, strip).items()]


def _patch(command: Command) -> Iterator[FileUse]:
    args = Arguments(command.args, "-d -i -o -p -r --directory --input --output --strip")
    if args.has("--dry-run"):
        return
    folder = "".join(args.values("-d --directory"))
    uses = _patched(command, args, folder)
    named = args.values("-o --output") or (args.operands[:1] if command.program == "patch" else [])
    added = "\n".join(use.content for use in uses)
    yield from [FileUse(posixpath.join(folder, path), True, added, bool(uses)) for path in named] or uses


def _dd(command: Command) -> Iterator[FileUse]:
    yield from (FileUse(word[3:], word.startswith("of=")) for word in command.args if word.startswith(("if=", "of=")))


def _tar(command: Command) -> Iterator[FileUse]:
    words = [word if at or word.startswith("-") else f"-{word}" for at, word in enumerate(command.args)]
    args = Arguments(words, "-C -f -T -X --directory --exclude --file")
    packs, folders = args.has("-c -r -u --create"), args.values("-C --directory")
    yield from (FileUse(path, packs) for path in args.values("-f --file"))
    if packs:
        yield from (FileUse(posixpath.join(*folders, path), is_deep=True) for path in args.operands)
    elif args.has("-x --extract") and not args.has("-O"):
        members = args.operands or ([""] if folders else [])
        yield from (FileUse(posixpath.join(*folders, path), True) for path in members)


def _zip(command: Command) -> Iterator[FileUse]:
    args = Arguments(command.args[: (*command.args, "-x").index("-x")], "-d -P")
    if command.program == "unzip":
        yield from (*map(FileUse, args.operands[:1]), *(FileUse(f"{path}/", True) for path in args.values("-d")))
    else:
        yield from (FileUse(path, not at, is_deep=bool(at)) for at, path in enumerate(args.operands))


def _curl(command: Command) -> Iterator[FileUse]:
    args = Arguments(command.args, CURL)
    yield from (FileUse(path, True) for path in args.values("-o --output"))
    yield from map(FileUse, args.values("-T --upload-file"))
    yield from (FileUse(word[7:]) for word in args.operands if word.startswith("file://"))
    sent = args.values("-d -F --data --data-ascii --data-binary --data-urlencode --form --json")
    yield from (FileUse(found[1]) for value in sent if (found := re.match(r"(?:[\w-]+=)?[@<]([^;]+)", value)))


def _wget(command: Command) -> Iterator[FileUse]:
    args = Arguments(command.args, WGET)
    yield from (FileUse(path, True) for path in args.values("-O --output-document"))
    yield from map(FileUse, args.values("--post-file --body-file"))


def _openssl(command: Command) -> Iterator[FileUse]:
    yield from (FileUse(path, name != "-in") for name in ("-in", "-out") for path in command.options.get(name, ()))


KNOWN: dict[str, Callable[[Command], Iterator[FileUse]]] = {
    "apply_patch": _patch,
    "applypatch": _patch,
    "curl": _curl,
    "dd": _dd,
    "git": _git,
    "openssl": _openssl,
    "patch": _patch,
    "tar": _tar,
    "unzip": _zip,
    "wget": _wget,
    "zip": _zip,
}
