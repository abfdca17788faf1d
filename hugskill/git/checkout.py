"""The few things that hugskill does to a checkout, which is the user's."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from hugskill.git.repository import Repo, TreeEntry


class Checkout(Repo):
    """A working tree of a repository."""

    def uncommitted(self, paths: Iterable[str]) -> dict[str, str]:
        """Return the status letters of each of these paths, or file below them, that is edited, staged or untracked."""
        options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored")
        return {
            line[3:]: line[:2] for line in os.fsdecode(self.run("status", *options, "--", *paths)).split("\0") if line
        }

    def staged(self) -> dict[str, TreeEntry]:
        """Return what the index holds for each path."""
        lines = (line.partition("\t") for line in os.fsdecode(self.run("ls-files", "--stage", "-z")).split("\0")[:-1])
        return {path: TreeEntry(*about.split(" ")[:2]) for about, _, path in lines}

    def bring_to(self, old: str | None, new: str, already_there: Sequence[str]) -> None:
        """Move this checkout and its branch. git refuses to overwrite anything but `already_there`."""
        if already_there:
            self.run("update-index", "--add", "--remove", "--", *already_there)
        if old and not self.is_ancestor(old, new):
            self.run("update-index", "-q", "--refresh")
            self.run("read-tree", "-m", "-u", old, new)
            self.run("update-ref", "-m", "hugskill", "HEAD", new, old)
            return
        options = (
            "--quiet",
            "--ff-only",
            "--no-autostash",
            "--no-overwrite-ignore",
            "--no-verify-signatures",
            "--no-squash",
        )
        self.run("merge", *options, new)

    def reset_files(self, index: Mapping[str, TreeEntry | None], restored: Sequence[str]) -> None:
        """Set these entries of the index, and write some of them to the checkout."""
        nothing = TreeEntry("0", "0" * len(self.run("hash-object", "--stdin").strip()))
        lines = (f"{(entry or nothing).mode} {(entry or nothing).oid}\t{path}\0" for path, entry in index.items())
        self.run("update-index", "-z", "--index-info", data=os.fsencode("".join(lines)))
        self.run(
            "checkout-index", "-f", "-u", "-z", "--stdin", data=os.fsencode("".join(f"{path}\0" for path in restored))
        )

    def unfinished(self, branch: str) -> str | None:
        """Return what this checkout is in the middle of on that branch, such as a rebase, which a new commit would
        spoil.
        """
        folder = Path(os.fsdecode(self.run("rev-parse", "--absolute-git-dir").rstrip(b"\n")))
        if any(path.read_bytes().strip() == os.fsencode(branch) for path in folder.glob("rebase-*/head-name")):
            return "rebase"
        marks = {"MERGE_HEAD": "merge", "CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}
        found = next((name for mark, name in marks.items() if (folder / mark).exists()), None)
        return found if found and self.symbolic("HEAD") == branch else None
