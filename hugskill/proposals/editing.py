"""A reviewer's edit to a Proposal, as one more commit on its branch."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from hugskill.check.judge import check
from hugskill.check.report import Report
from hugskill.check.safety import without_secrets
from hugskill.errors import BadInput, Refused
from hugskill.git.repository import SYMLINK, File
from hugskill.git.store import Store
from hugskill.git.tree import Tree
from hugskill.ledger.messages import PREFIX, message
from hugskill.ledger.open_proposals import find_proposal, in_hub
from hugskill.library.lessons import LESSONS


def edit(store: Store, name: str, change: Callable[[list[Path]], None]) -> Report:
    """Give `change` copies of a Proposal's files, pages first, and commit what it makes of them.

    The checkout is untouched.
    """
    repo, proposal = store.repo, find_proposal(store, name)
    ref, tree = f"refs/heads/{PREFIX}{proposal.id}", Tree(store.repo, proposal.tip)
    if not proposal.branch.endswith(PREFIX + proposal.id) or ref in repo.worktrees().values():
        raise Refused(f"{proposal.branch} is checked out, or is a person's own branch.", "Edit it there, with git.")
    paths = (path for path in proposal.files if in_hub(path) and ".." not in path.split("/"))
    files = {
        path: file
        for path in paths
        if not path.endswith(f"/{LESSONS}")
        and (file := tree.file(path))
        and file.mode != SYMLINK
        and b"\0" not in file.data
    }
    if not files:
        raise BadInput(f"{proposal.id} has no text to edit.", "Approve it or reject it.")
    with tempfile.TemporaryDirectory(prefix="hugskill-edit-") as folder:
        for path, file in files.items():
            Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, path).write_bytes(file.data)
        change([Path(folder, path) for path in sorted(files, key=lambda path: not path.endswith(".md"))])
        edited = {path: File(Path(folder, path).read_bytes(), file.mode) for path, file in files.items()}
    if changes := {path: without_secrets(file) for path, file in edited.items() if file != files[path]}:
        commit = repo.commit([proposal.tip], changes, message(f"Edit {proposal.id}", "", edit=proposal.id), sign=True)
        with store.lock():
            if (old := repo.resolve(ref)) not in (None, proposal.tip):
                raise Refused(
                    f"{proposal.id} changed while you edited it.", f"Your text is in the commit {commit[:10]}."
                )
            repo.move_ref(ref, commit, old)
    return check(store, proposal.id)
