"""A change to a hub as unified diffs. Cases are left out, since they are evidence and not the change."""

import difflib
from typing import NamedTuple

from hugskill.git.repository import Changes
from hugskill.git.tree import CASES, Tree


class Diff(NamedTuple):
    """The change to one file."""

    path: str
    state: str
    """`new`, `changed` or `deleted`."""
    lines: list[str]


def diffs_of(base: Tree, changes: Changes) -> list[Diff]:
    """Return a diff for each changed file, a Skill's page before its data."""
    paths = sorted(path for path in changes if not path.startswith(CASES))
    before = dict(
        file for prefix in {"/".join(path.split("/")[:2]) for path in paths} for file in base.files(prefix, paths)
    )
    diffs = []
    for path in paths:
        files = before.get(path), changes[path]
        old, new = (file.data.decode(errors="replace").splitlines() if file else [] for file in files)
        lines = [
            line for line in list(difflib.unified_diff(old, new, lineterm=""))[2:] if (old and new) or line[0] != "@"
        ]
        is_binary = any(file and b"\0" in file.data for file in files)
        state = "deleted" if not files[1] else "changed" if files[0] else "new"
        diffs.append(Diff(path, state, [" (not text)"] if is_binary else lines))
    return diffs
