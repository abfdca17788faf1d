"""One simple command, and the patterns that Rules match it with."""

import posixpath
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple


class Command(NamedTuple):
    """One simple command of a command line, with the variables, folder and redirections that it runs with."""

    argv: tuple[str, ...]
    env: dict[str, str]
    """The variables that this command line sets for it."""
    text: str = ""
    cwd: str = ""
    """Where earlier `cd`s on this command line have moved."""
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    stdin: str = ""
    """The text of a here-document or here-string."""
    fed_by: tuple[tuple[str, ...], ...] = ()
    """The commands whose output reaches this one through a pipe or a substitution."""
    piped: bool = False
    """Whether its output goes to another command, which hides its exit status."""
    via: tuple[str, ...] = ()
    """The runners, such as `sudo` or `uv`, that start it somewhere else or as someone else."""

    @property
    def path(self) -> str:
        """The program as written, without a leading `./` where that changes nothing."""
        return _as_path(self.argv[0])

    @property
    def program(self) -> str:
        """The program's name, without its folder."""
        return self.argv[0].rpartition("/")[2]

    @property
    def args(self) -> tuple[str, ...]:
        """The words after the program."""
        return self.argv[1:]

    @property
    def flags(self) -> list[str]:
        """Options without their values. `-rf` gives `-rf`, `-r` and `-f`."""
        found = []
        for word in self._before_dashes():
            if is_option(word):
                found.append(word.partition("=")[0])
                if word[1:].isalpha() and len(word) > 2:
                    found.extend(f"-{letter}" for letter in word[1:])
        return found

    @property
    def options(self) -> dict[str, list[str]]:
        """Each option with what follows its `=`, or else with the next word, which may be an operand instead."""
        found: dict[str, list[str]] = {}
        words = self._before_dashes()
        for word, following in zip(words, (*words[1:], "-"), strict=False):
            if is_option(word):
                name, equals, value = word.partition("=")
                found.setdefault(name, []).extend(
                    [value] if equals else [] if following.startswith("-") else [following]
                )
        return found

    @property
    def operands(self) -> list[str]:
        """The arguments that are not options."""
        early = self._before_dashes()
        return [word for word in early if not is_option(word)] + list(self.args[len(early) + 1 :])

    def _before_dashes(self) -> tuple[str, ...]:
        args = self.argv[1:]
        return args[: args.index("--")] if "--" in args else args

    def matches(self, pattern: Sequence[str], exact: bool = False) -> bool:
        """Say whether this is the pattern's program, with its leading operands in order and its options anywhere.

        An exact match takes the program as written, and not through a runner.
        """
        # Most patterns are a plain name, and most commands are another program.
        if pattern[0].isalnum() and not self.argv[0].endswith(pattern[0]):
            return False
        name = _as_path(pattern[0])
        if (exact and self.via) or not _fits(self.path if exact or "/" in name else self.program, name):
            return False
        if len(pattern) == 1:
            return True
        options = [word for word in pattern[1:] if is_option(word)]
        operands = [word for word in pattern[1:] if not is_option(word)]
        return all(word in self._before_dashes() or word in self.flags for word in options) and _leads(
            operands, self.args
        )

    def to_json(self) -> dict[str, Any]:
        """Return what a Rule's condition sees as `cmd`."""
        operands = self.operands
        return {
            "program": self.program,
            "path": self.path,
            "args": list(self.args),
            "flags": self.flags,
            "options": self.options,
            "operands": operands,
            "paths": [resolve(self.cwd, word) for word in operands],
            "reads": [resolve(self.cwd, word) for word in self.reads],
            "writes": [resolve(self.cwd, word) for word in self.writes],
            "env": self.env,
            "cwd": self.cwd,
            "fed_by": [list(argv) for argv in self.fed_by],
            "piped": self.piped,
            "via": list(self.via),
            "text": self.text,
        }


def _as_path(word: str) -> str:
    return word[2:] if word.startswith("./") and "/" in word[2:] else word


def _fits(word: str, pattern: str) -> bool:
    """Match a word with a glob. Most patterns are plain words, and need no regular expression."""
    return fnmatchcase(word, pattern) if "*" in pattern or "?" in pattern or "[" in pattern else word == pattern


def is_option(word: str) -> bool:
    """Say whether a word is an option. `-` and `--` are not."""
    return word.startswith("-") and word not in ("-", "--")


def resolve(cwd: str, word: str) -> str:
    """Return a word as a normalised path. The folder above `~` is taken to be `/home`."""
    path = word if word.startswith(("/", "~")) or word[1:3] == ":/" else posixpath.join(cwd, word)
    if not path:
        return ""
    if path == "~" or path.startswith("~/"):
        path = posixpath.normpath("/home/~" + path[1:])
        return path.removeprefix("/home/") if path.startswith("/home/~") else path
    return posixpath.normpath(path).replace("//", "/")


def _leads(wanted: Sequence[str], args: Sequence[str]) -> bool:
    """Say whether `wanted` are the first operands. A word after an option may be its value or an operand."""
    matched = 0
    may_be_value = False
    for word in args:
        if matched == len(wanted):
            break
        if is_option(word):
            may_be_value = "=" not in word
            continue
        if _fits(word.removeprefix("./"), wanted[matched].removeprefix("./")):
            matched += 1
        elif not may_be_value:
            return False
        may_be_value = False
    return matched == len(wanted)
