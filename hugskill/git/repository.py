"""Run git on a local repository. Commits are made with plumbing, and never through the user's index."""

import os
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, Any, NamedTuple

from hugskill.errors import BadInput, HugskillError

# Inside a git hook these point at the repository that runs the hook.
_INHERITED = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX")
_SCRATCH_REF = b"refs/hugskill/scratch"
_BLOBS_AT_ONCE = 500
REGULAR, EXECUTABLE, SYMLINK, FOLDER = "100644", "100755", "120000", "040000"


class GitError(HugskillError):
    """Raised when git itself refuses. `said` is what it printed."""

    def __init__(self, command: str, folder: Path, said: str) -> None:
        hint = "Mend what git names, make sure that the disk has room, and try again."
        super().__init__(f"git {command} failed in {folder}: {said}", hint)
        self.said = said


class File(NamedTuple):
    """A file's contents and its git mode."""

    data: bytes
    mode: str = REGULAR


class TreeEntry(NamedTuple):
    """A file's git mode and object id."""

    mode: str
    oid: str


class Commit(NamedTuple):
    """One commit, as `git log` gives it."""

    sha: str
    parents: tuple[str, ...]
    author: str
    email: str
    written: int
    """When it was authored, in seconds. A rebase keeps this, and changes `time`."""
    time: str
    message: str
    changes: dict[str, tuple[str, str]]
    """The object ids of each file before and after, "" for none. Only `Repo.history` fills this in."""

    @property
    def subject(self) -> str:
        """The first line of its message."""
        return self.message.partition("\n")[0]


Changes = Mapping[str, File | None]
"""New contents by path. None deletes."""
Stream = Iterator[tuple[str, File]]
"""More files than should be in memory at once."""
_Contents = Mapping[str, File | TreeEntry | None] | Stream
"""What a commit is made of. An entry stands for a file that git has already."""
Reader = Callable[[str], bytes]
"""Gives the contents of an object by its id, or no bytes if it is missing."""


def _environment(**more: str) -> dict[str, str]:
    clean = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    return clean | {"LC_ALL": "C", "GIT_LITERAL_PATHSPECS": "1", "GIT_OPTIONAL_LOCKS": "0", **more}


def _run(
    folder: Path, args: Sequence[str], data: bytes | IO[bytes] = b"", **env: str
) -> subprocess.CompletedProcess[bytes]:
    clean = _environment(**env)
    try:
        given: dict[str, Any] = {"input" if isinstance(data, bytes) else "stdin": data}
        return subprocess.run(["git", "-C", str(folder), *args], capture_output=True, env=clean, check=False, **given)
    except FileNotFoundError:
        raise BadInput("git is not installed.", "Install git 2.31 or later, and put it on PATH.") from None


def _text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


class Repo:
    """A git repository, by the top folder of one of its checkouts."""

    def __init__(self, root: Path) -> None:
        self.root = root

    @classmethod
    def around(cls, folder: Path) -> "Repo | None":
        """Return the repository whose checkout holds this folder."""
        done = _run(folder, ["rev-parse", "--show-toplevel"])
        if b"safe.directory" in done.stderr:
            raise GitError("rev-parse", folder, _text(done.stderr).strip())
        return None if done.returncode else cls(Path(os.fsdecode(done.stdout.rstrip(b"\n"))))

    @classmethod
    def create(cls, root: Path) -> "Repo":
        """Make an empty repository."""
        repo = cls(root)
        repo.run("init", "--quiet", f"--initial-branch={repo.config('init.defaultBranch') or 'main'}")
        return repo

    def run(self, *args: str, data: bytes | IO[bytes] = b"", **env: str) -> bytes:
        """Run a git command and return its output, or raise GitError."""
        done = _run(self.root, args, data, **env)
        if done.returncode:
            raise GitError(args[0], self.root, _text(done.stderr or done.stdout).strip())
        return done.stdout

    def _ask(self, *args: str) -> str | None:
        done = _run(self.root, args)
        return None if done.returncode else _text(done.stdout).strip()

    def config(self, key: str) -> str | None:
        """Return a value of git's config, or None."""
        return self._ask("config", "--get", key)

    def set_config(self, key: str, value: str) -> None:
        """Set a value in the repository's own config."""
        self.run("config", key, value)

    @cached_property
    def git_dir(self) -> Path:
        """The git directory that all worktrees share."""
        return (self.root / os.fsdecode(self.run("rev-parse", "--git-common-dir").rstrip(b"\n"))).resolve()

    @property
    def own_dir(self) -> Path:
        """Where hugskill keeps what no branch can carry. It may not exist yet."""
        return self.git_dir / "hugskill"

    @cached_property
    def identity(self) -> tuple[str, str]:
        """The user's name and address, or hugskill's own where git has none."""
        name, _, rest = (self._ask("var", "GIT_AUTHOR_IDENT") or "hugskill <hugskill@localhost>").partition(" <")
        return name, rest.partition(">")[0]

    @cached_property
    def remote(self) -> str | None:
        """The name of its remote: `origin`, or else the first."""
        remotes = (self._ask("remote") or "").split()
        return "origin" if "origin" in remotes else next(iter(remotes), None)

    def remote_url(self) -> str | None:
        """Return the address of its remote, or None."""
        return self.config(f"remote.{self.remote}.url") if self.remote else None

    @property
    def is_shallow(self) -> bool:
        """Whether the clone lacks part of its history."""
        return (self.git_dir / "shallow").exists()

    def editor(self) -> str | None:
        """Return the command of the editor that git would start."""
        return self._ask("var", "GIT_EDITOR")

    def resolve(self, name: str) -> str | None:
        """Return the commit that a name stands for, or None."""
        return self._ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")

    def symbolic(self, name: str) -> str | None:
        """Return the ref that a symbolic one such as HEAD points to, or None."""
        return self._ask("symbolic-ref", "--quiet", name)

    def refs(self, *patterns: str) -> dict[str, str]:
        """Return each ref that matches a pattern, with its commit."""
        lines = _text(self.run("for-each-ref", "--format=%(refname) %(objectname)", *patterns)).splitlines()
        return dict(line.split(" ") for line in lines)

    def reflog(self, *refs: str) -> dict[str, str]:
        """Return the commit of each entry in these reflogs, newest first, by a name such as HEAD@{2}."""
        lines = _text(self.run("log", "--walk-reflogs", "--no-show-signature", "--format=%gD %H", *refs, "--"))
        return dict(line.split(" ") for line in lines.splitlines())

    def move_ref(self, ref: str, new: str | None, old: str | None) -> None:
        """Set or delete a ref, only if it is still at `old`."""
        if new:
            self.run("update-ref", "--create-reflog", "-m", "hugskill", ref, new, old or "")
        elif old:
            self.run("update-ref", "-d", ref, old)

    def merge_base(self, first: str, second: str) -> str | None:
        """Return the newest common ancestor of two commits, or None."""
        return self._ask("merge-base", first, second)

    def is_ancestor(self, old: str, new: str) -> bool:
        """Say whether `old` is in the history of `new`."""
        return self._ask("merge-base", "--is-ancestor", old, new) is not None

    def worktrees(self) -> dict[Path, str | None]:
        """Return each checkout, the main one first, with the branch that it is on."""
        found: dict[Path, str | None] = {}
        for line in self.run("worktree", "list", "--porcelain").split(b"\n"):
            if line.startswith(b"worktree "):
                found[Path(os.fsdecode(line[9:]))] = None
            elif line.startswith(b"branch "):
                found[list(found)[-1]] = _text(line[7:])
        return found

    def entries(self, commit: str, *prefixes: str, deep: bool = True) -> dict[str, TreeEntry]:
        """Return the files of a commit below these paths. Without `deep`, folders are listed and not entered."""
        found, options = {}, (["-r"] if deep else [])
        paths = () if "" in prefixes else prefixes
        for line in _text(self.run("ls-tree", *options, "-z", "--full-tree", commit, "--", *paths)).split("\0")[:-1]:
            about, _, path = line.partition("\t")
            mode, _, oid = about.split(" ")
            found[path] = TreeEntry(mode, oid)
        return found

    def blobs(self, oids: Sequence[str]) -> Iterator[bytes]:
        """Yield the contents of these objects, in order. What is not a blob here, such as a submodule, is empty."""
        for start in range(0, len(oids), _BLOBS_AT_ONCE):
            batch = oids[start : start + _BLOBS_AT_ONCE]
            output, at = self.run("cat-file", "--batch", data="\n".join([*batch, ""]).encode()), 0
            for _ in batch:
                body = output.index(b"\n", at) + 1
                header = output[at:body].split()
                size = int(header[2]) if len(header) == 3 else -1
                yield output[body : body + size] if header[1] == b"blob" else b""
                at = body + size + 1

    @contextmanager
    def reading(self) -> Iterator[Reader]:
        """Keep one git running that gives any object, for a caller who cannot say beforehand which it needs."""
        command, env = ["git", "-C", str(self.root), "cat-file", "--batch"], _environment(GIT_NO_REPLACE_OBJECTS="1")
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, env=env, **pipes) as git:
            asking: Any = git.stdin
            answers: Any = git.stdout

            def read(oid: str) -> bytes:
                asking.write(f"{oid}\n".encode())
                asking.flush()
                if not (header := answers.readline().split()):
                    raise GitError("cat-file", self.root, f"cannot read the object {oid}; `git fsck` says more")
                return bytes(answers.read(int(header[2]) + 1)[:-1]) if len(header) == 3 else b""

            try:
                yield read
            finally:
                # A forked worker may still hold the pipe, and git would then wait for more.
                git.kill()

    @cached_property
    def object_format(self) -> str:
        """The hash from which its object ids are made."""
        return self._ask("rev-parse", "--show-object-format") or "sha1"

    def blob_id(self, data: bytes) -> str:
        """Return the object id that a file with these contents has here."""
        import hashlib

        return hashlib.new(self.object_format, b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()

    def differences(self, old: str | None, new: str) -> dict[str, tuple[TreeEntry | None, TreeEntry | None]]:
        """Return each path that differs between two commits, with its entry before and after."""
        if old is None:
            return {path: (None, entry) for path, entry in self.entries(new).items()}
        fields = _text(self.run("diff-tree", "-r", "-z", "--no-renames", old, new)).split("\0")
        found = {}
        for about, path in zip(fields[0::2], fields[1::2], strict=False):
            old_mode, new_mode, old_oid, new_oid, status = about[1:].split(" ")
            found[path] = (
                None if status == "A" else TreeEntry(old_mode, old_oid),
                None if status == "D" else TreeEntry(new_mode, new_oid),
            )
        return found

    def log(self, *selection: str, paths: Sequence[str] = ()) -> list[Commit]:
        """Return the commits that these arguments of `git log` select."""
        options = ("-z", "--no-show-signature", "--encoding=UTF-8", "--format=%H%n%P%n%an%n%ae%n%at%n%cI%n%B")
        fields = iter(_text(self.run("log", *options, "--no-follow", *selection, "--", *paths)).split("\0"))
        commits: list[Commit] = []
        for field in filter(None, (field.lstrip("\n") for field in fields)):
            if field.startswith(":"):
                old, new = ((oid if oid.strip("0") else "") for oid in field.split(" ")[2:4])
                commits[-1].changes[next(fields)] = old, new
            else:
                sha, parents, author, email, written, *rest = field.split("\n", 6)
                commits.append(Commit(sha, tuple(parents.split()), author, email, int(written), rest[0], rest[1], {}))
        return commits

    def history(self, *selection: str, paths: Sequence[str]) -> list[Commit]:
        """Return commits oldest first, each with what it changes below these paths against its first parent."""
        options = ("--root", "--no-abbrev", "--no-renames", "--full-history", "--diff-merges=first-parent")
        return self.log(*options, "--raw", "--sparse", "--topo-order", "--reverse", *selection, paths=paths)

    def commit(self, parents: Sequence[str], changes: _Contents, message: str, sign: bool = False) -> str:
        """Write a commit of the first parent's tree with these changes. No ref moves."""
        import tempfile

        with tempfile.TemporaryFile(dir=self.git_dir) as stream:
            stream.writelines(self._import_stream(parents, changes, message))
            stream.seek(0)
            try:
                sha = _text(self.run("fast-import", "--quiet", "--done", "--depth=0", data=stream)).strip()
            except GitError:
                for report in self.git_dir.glob("fast_import_crash_*"):
                    report.unlink(missing_ok=True)
                raise
        if not sign or self._ask("config", "--type=bool", "--get", "commit.gpgsign") != "true":
            return sha
        options = [word for parent in parents for word in ("-p", parent)]
        return _text(self.run("commit-tree", "-S", *options, f"{sha}^{{tree}}", data=_bytes(message))).strip()

    def _import_stream(self, parents: Sequence[str], changes: _Contents, message: str) -> Iterator[bytes]:
        name, email = self.identity
        yield b"commit %s\nmark :1\n" % _SCRATCH_REF
        yield _bytes(f"committer {name} <{email}> {int(time.time())} {time.strftime('%z')}\n")
        yield b"data %d\n%s\n" % (len(_bytes(message)), _bytes(message))
        for number, parent in enumerate(parents):
            yield f"{'merge' if number else 'from'} {parent}\n".encode()
        ordered = sorted(changes.items(), key=lambda item: bool(item[1])) if isinstance(changes, Mapping) else changes
        for path, file in ordered:
            quoted = _bytes('"' + path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"')
            if file is None:
                yield b"D %s\n" % quoted
            elif isinstance(file, TreeEntry):
                yield b"M %s %s %s\n" % (file.mode.encode(), file.oid.encode(), quoted)
            else:
                yield b"M %s inline %s\ndata %d\n" % (file.mode.encode(), quoted, len(file.data))
                yield file.data
                yield b"\n"
        # A ref that is reset to nothing is never written.
        yield b"\nget-mark :1\nreset %s\n\ndone\n" % _SCRATCH_REF

    def merge_text(self, ours: bytes, ancestor: bytes, theirs: bytes) -> bytes | None:
        """Merge one file three ways, or return None if both sides changed the same lines."""
        import tempfile

        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, name) for name in ("ours", "ancestor", "theirs")]
            for path, data in zip(paths, (ours, ancestor, theirs), strict=True):
                path.write_bytes(data)
            done = _run(self.root, ["merge-file", "--stdout", *map(str, paths)])
        return None if done.returncode else done.stdout
