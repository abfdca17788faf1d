"""The files that a command reads and writes, as far as its words show."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from hugskill.shell.arguments import Arguments
from hugskill.shell.command import Command, is_option
from hugskill.shell.runners import run_by
from hugskill.shell.wrappers import unwrap


class FileUse(NamedTuple):
    """One file, folder or shell glob that a call reads or writes."""

    path: str
    """As written, so relative to where the call runs."""
    writes: bool = False
    content: str = ""
    """The text that is written, as far as the call shows it."""
    is_shown: bool = False
    """Whether `content` is all that is written."""
    is_deep: bool = False
    """Whether all below it is meant too, if it is a folder."""
    is_sure: bool = True
    """False where an unknown program is merely given the file."""


_READERS = dict.fromkeys(
    ". base32 base64 bat cat cmp comm diff hexdump less more nl od paste rev source strings tac uniq view xxd"
    " zcat".split(),
    "",
) | {"cut": "-b -c -d -f", "head": "-c -n", "sort": "-k -o -S -t -T", "tail": "-c -n", "wc": ""}
"""Programs that read all their operands, each with its options that take a value."""
_GREP = "-A -B -C -e -f -m --exclude --exclude-dir --file --include --max-count --regexp"
_SCRIPTED = {
    **dict.fromkeys(("grep", "egrep", "fgrep"), _GREP),
    **dict.fromkeys(("rg", "ag"), f"{_GREP} -g -r -t -T -M --glob --iglob --type --type-not --replace"),
    **dict.fromkeys(("sed", "gsed"), "-e -f --expression --file"),
    **dict.fromkeys(("awk", "gawk"), "-f -F -i -v"),
    **dict.fromkeys(("jq", "yq"), "-f --indent"),
    **dict.fromkeys(("perl", "ruby"), "-e -E -I -M"),
}
"""Programs whose first operand is a pattern or a script, unless an option gives that."""
_COPIERS = {
    **dict.fromkeys(("cp", "mv", "ln"), "-S -t --target-directory"),
    "install": "-g -m -o -t --group --mode --owner --target-directory",
    "rsync": "-e -f --exclude --exclude-from --filter --include --include-from --rsh",
    "scp": "-F -i -J -o -P",
}
_REMOVERS = {"rm": "", "rmdir": "", "shred": "-n -s", "trash": "", "unlink": ""}
_EMPTY_WRITERS = {"touch": "-d -r -t", "truncate": "-r -s --size"}
_EDITORS = ("ed", "ex", "nano", "nvim", "vi", "vim")
_ONLY_NAME = frozenset(
    ": [ ansible ansible-playbook basename cd chgrp chmod chown dirname du echo export fd file ls mkdir popd printf"
    " pushd readlink realpath sftp ssh ssh-add ssh-copy-id ssh-keygen stat test tree type which".split()
)
"""Programs that name a file, or use a key, without showing what is in it."""
_FIXING = ("--write", "--fix", "--in-place", "--inplace")


def files_of(command: Command) -> list[FileUse]:
    """Return what a command reads and writes, by its redirections and its arguments."""
    printed = _printed(command)
    uses = [FileUse(path) for path in command.reads]
    uses += [FileUse(path, True, printed or "", printed is not None) for path in command.writes]
    if not unwrap(command) and not run_by(command):
        uses += _by_arguments(_with_fed_files(command))
    return [use for use in uses if use.path not in ("", "-") and not use.path.startswith(("/dev/", "<(", ">("))]


def _printed(command: Command) -> str | None:
    """Return what a command prints, if the line spells that out."""
    if command.program in ("echo", "printf"):
        words = [word for word in command.args if word not in ("-e", "-n", "-ne", "-en", "--")]
        if command.program == "printf" and words[1:] and words[0] in ("%s", "%s\\n", "%b"):
            return "\n".join(words[1:])
        return " ".join(words).replace("\\n", "\n")
    if command.program == "tee" or (command.program == "cat" and not command.operands):
        fed = _printed(Command(command.fed_by[-1], {})) if command.fed_by else None
        return command.stdin or fed
    return "" if command.program in (":", "true") and not command.via else None


def _with_fed_files(command: Command) -> Command:
    """Put in the files that `find -exec`, `xargs`, a substitution or a PowerShell pipe gives to a command."""
    is_fed = any(word in ("find", "parallel", "xargs") or "-" in word[1:] for word in command.via[-1:])
    own = [word for word in command.args if word != "{}" and not (word.startswith(("$(", "`")) and word[-1] in ")`")]
    if not command.fed_by or not (is_fed or len(own) < len(command.args)) or command.program == "tee":
        return command
    is_edit = command.program in _SCRIPTED and _edits_in_place(command)
    fed = [path for argv in command.fed_by for path in _listed_by(Command(argv, {}), is_edit)]
    if "{}" in command.args:
        words = [path for word in command.args for path in (fed if word == "{}" else [word])]
    else:
        words = [*own, *fed] if is_fed or command.program not in _COPIERS else list(command.args)
    return command._replace(argv=(command.argv[0], *words), fed_by=())


def _listed_by(command: Command, at_any_depth: bool) -> list[str]:
    """Return globs for the names that a command prints."""
    between = "/**/" if at_any_depth else "/"
    if command.program == "find":
        args = command.args
        end = next((at for at, word in enumerate(args) if word[:1] in "-(!"), len(args))
        names = [
            args[at + 1].removeprefix("./")
            for at, word in enumerate(args[:-1])
            if word in ("-name", "-iname", "-path") and args[at - 1] not in ("!", "-not") and "-prune" not in args[at:]
        ]
        return [f"{start}{between}{name}" for start in args[:end] or ["."] for name in names or ["*"]]
    if command.program in ("grep", "rg") and not {"-l", "--files-with-matches"}.isdisjoint(command.flags):
        search = Arguments(command.args, _SCRIPTED[command.program])
        names = [name for name in search.values("--include -g --glob") if name[:1] != "!" and name != "*"]
        starts = search.operands[0 if search.has("-e") else 1 :] or ["."]
        below = [f"{start}{between}{name}" for start in starts if "." not in start[1:] for name in names or ["*"]]
        return [*below, *(start for start in starts if "." in start[1:])]
    if command.argv[:2] == ("git", "ls-files"):
        return command.operands[1:]
    return command.operands if command.program in ("echo", "ls", "printf") else []


def _by_arguments(command: Command) -> Iterator[FileUse]:
    program = command.program
    if program in _ONLY_NAME:
        return
    if program in _READERS:
        args = Arguments(command.args, _READERS[program])
        yield from (FileUse(path, is_deep=program == "diff") for path in args.operands)
        yield from (FileUse(path, True) for path in args.values("-o"))
    elif program in _SCRIPTED and (program != "ruby" or _edits_in_place(command)):
        yield from _scripted(command)
    elif program in _COPIERS:
        yield from _copied(command)
    elif program in _REMOVERS:
        args = Arguments(command.args, _REMOVERS[program])
        is_deep = args.has("-r -R --recursive") or program == "trash"
        yield from (FileUse(path, True, "", True, is_deep) for path in args.operands)
    elif program in _EMPTY_WRITERS:
        yield from (FileUse(path, True, "", True) for path in Arguments(command.args, _EMPTY_WRITERS[program]).operands)
    elif program in ("tee", "sponge", *_EDITORS):
        printed = _printed(command)
        yield from (FileUse(path, True, printed or command.stdin, printed is not None) for path in command.operands)
        yield from (FileUse(path) for path in command.operands if program in _EDITORS)
    elif program == "find":
        yield from (
            FileUse(path, True, "", True, True) for path in _listed_by(command, False) if "-delete" in command.args
        )
    else:
        from hugskill.shell.file_programs import KNOWN

        yield from KNOWN.get(program, _unknown)(command)


def _edits_in_place(command: Command) -> bool:
    if command.program in ("awk", "gawk"):
        return "inplace" in Arguments(command.args, "-i").values("-i")
    is_editor = command.program in ("sed", "gsed", "perl", "ruby", "yq")
    return is_editor and Arguments(command.args, _SCRIPTED[command.program]).has("-i --in-place --inplace")


def _scripted(command: Command) -> Iterator[FileUse]:
    """Yield the files of a search, a filter or an edit in place."""
    program = command.program
    # What follows `-i` is the suffix of a backup: joined to it, or on macOS the next word.
    words = [word.partition(".")[0] if is_option(word) and "i." in word[:5] else word for word in command.args]
    if "sed" in program:
        pairs = zip(["", *words], words, strict=False)
        words = [word for before, word in pairs if not (before == "-i" and word in ("", ".bak", ".orig"))]
    while program == "jq" and (at := next((at for at, word in enumerate(words, 1) if word.startswith("--arg")), 0)):
        del words[at - 1 : at + 2]
    args = Arguments(words[1:] if words[:1] in (["e"], ["eval"]) and program == "yq" else words, _SCRIPTED[program])
    scripts = args.values("-e -E --expression --regexp")
    paths = args.operands if scripts or args.has("-f --file") else args.operands[1:]
    if _edits_in_place(command):
        yield from (FileUse(path, True, "\n".join(scripts or args.operands[:1])) for path in paths)
    elif not args.has("--files"):
        is_deep = program in ("rg", "ag") or ("grep" in program and args.has("-r -R --recursive"))
        names = [name for name in args.values("--include -g --glob") if name[:1] != "!" and name != "*"]
        yield from (FileUse(path, is_deep=is_deep and not names) for path in paths)
        yield from (FileUse(f"{path}/{name}") for name in names for path in paths or ["."])


def _copied(command: Command) -> Iterator[FileUse]:
    """Yield the sources and the targets of a copy, a move or a link."""
    program, args = command.program, Arguments(command.args, _COPIERS[command.program])
    folder = args.values("-t --target-directory")
    *sources, target = [*args.operands, *folder] or [""]
    if not sources or (program == "install" and args.has("-d")):
        return
    is_deep = program == "mv" or args.has("-r -R -a --recursive --archive")
    if program != "ln":
        yield from (FileUse(path, program == "mv", "", program == "mv", is_deep) for path in sources)
    if (program in ("rsync", "scp") and ":" in target) or (program == "rsync" and args.has("-n --dry-run")):
        return
    is_folder = bool(folder) or len(sources) > 1 or target.endswith("/") or posixpath.basename(target) in (".", "..")
    if not is_folder:
        yield FileUse(target, True)
    # A target with no extension may be a folder too.
    if is_folder or "." not in posixpath.basename(target)[1:]:
        for source in sources:
            name = "." if program == "rsync" and source.endswith("/") else posixpath.basename(source.rstrip("/"))
            yield FileUse(posixpath.join(target, name), True, is_deep=is_deep, is_sure=is_folder)


def _unknown(command: Command) -> Iterator[FileUse]:
    """Yield the operands that look like paths, and the files that source on the line opens."""
    from hugskill.shell.inline_code import code_of, opened_in

    if code := code_of(command):
        yield from (FileUse(path, writes, code if writes else "") for path, writes in opened_in(code))
        return
    if "-" in command.program[1:] and command.program[0].isupper():
        # A cmdlet is followed by the POSIX command that stands for it.
        return
    fixes = any(flag in _FIXING or (flag == "-w" and "fmt" in command.program) for flag in command.args)
    for before, word in zip(command.argv, command.args, strict=False):
        is_value = is_option(before) and "=" not in before and before not in (*_FIXING, "-w")
        is_path = ("/" in word or "." in word or "_" in word) and not any(mark in word for mark in (" ", "\n", "://"))
        if is_path and not is_option(word) and not is_value:
            yield FileUse(word, fixes, is_sure=False)
