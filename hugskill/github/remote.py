"""Fetch from a hub's remote and push to it. No Case leaves before the user has seen which."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from hugskill.cases.case import Case, case_id_in, read_cases
from hugskill.errors import BadInput, Refused
from hugskill.git import transfer
from hugskill.git.arrivals import FETCHED_REF, note_arrival, state_of
from hugskill.git.repository import GitError
from hugskill.git.store import Store
from hugskill.git.tree import CASES, Tree
from hugskill.git.withdrawn import commits_between, note_seen, withdrawn
from hugskill.ledger import shared_counts
from hugskill.ledger.decisions import MERGED
from hugskill.ledger.messages import PREFIX
from hugskill.text import one_line
from hugskill.transcripts.redaction import Redactor


class Protected(Refused):
    """Raised when the remote takes no push to a branch."""


class Outgoing(NamedTuple):
    """What a push would send, and to which address."""

    branch: str
    cases: list[Case]
    """Those that the remote does not have yet."""
    address: str


Confirm = Callable[[Outgoing], bool] | None


class Remote:
    """A hub's git remote."""

    def __init__(self, store: Store) -> None:
        # A program can keep its Hub for longer than the repository keeps its remotes.
        vars(store.repo).pop("remote", None)
        if not store.repo.remote:
            raise BadInput(
                "This hub has no remote.", f"Add one: git remote add origin URL && git push -u origin {store.base_name}"
            )
        self.store, self.repo, self.name = store, store.repo, store.repo.remote
        self.deleted: set[str] = set()
        """The Proposals' branches that `fetch` has found deleted."""

    def tip(self, branch: str) -> str | None:
        """Return the remote's commit of a branch as it was last fetched, or None."""
        return self.repo.resolve(f"refs/remotes/{self.name}/{branch}")

    def fetch(self, *branches: str) -> str:
        """Fetch the base, all Proposals and these branches, and return the remote's base."""
        tracking = f"refs/remotes/{self.name}/"
        before = self.repo.refs(tracking + PREFIX)
        # With a star, a branch that the remote lacks is no error.
        bases = filter(None, (self.store.base_name, self.store.awaited))
        names = [*bases, PREFIX, *(name for name in branches if not name.startswith(PREFIX))]
        self.store.note_remote()
        try:
            specs = (f"+refs/heads/{name}*:{tracking}{name}*" for name in names)
            transfer.fetch(self.repo, self.name, *specs, shared_counts.REFSPEC, prune=True)
        except GitError as error:
            raise self._unreachable(error) from None
        note_arrival(self.repo, None)
        self.store.note_remote()
        for ref in before.keys() - self.repo.refs(tracking + PREFIX).keys():
            self.deleted.add(ref.removeprefix(tracking))
            self.repo.move_ref(MERGED + before[ref], before[ref], self.repo.resolve(MERGED + before[ref]))
        if base := self.tip(self.store.base_name):
            return base
        raise BadInput(
            f"{self.name} has no branch {self.store.base_name} yet.",
            f"Run: git push -u {self.name} {self.store.base_name}",
        )

    def fetch_unattended(self) -> None:
        """Fetch the base and the team's counts without a question, and let agents have the team's decisions.

        No branch moves, and no remote-tracking one either: `git push --force-with-lease` would take that for seen.
        While the hub waits on a branch for its pull request, the team has nothing to fetch.
        """
        if self.store.awaited:
            return
        base, tracked = f"+refs/heads/{self.store.base_name}:{FETCHED_REF}", self.tip(self.store.base_name)
        state = state_of(self.repo, self.store.tracking)
        try:
            transfer.fetch_unattended(self.repo, self.name, base, shared_counts.REFSPEC)
        except GitError as error:
            raise self._unreachable(error) from None
        note_seen(self.repo, self.store.tracking, tracked, theirs := self.repo.resolve(FETCHED_REF))
        note_arrival(self.repo, theirs, state)

    def share_counts(self, counts: Mapping[str, shared_counts.Counts], unattended: bool = False) -> None:
        """Push this clone's counts in place of those that it shared before."""
        ref, commit = shared_counts.own_ref(self.repo), shared_counts.commit_of(self.repo, counts)
        try:
            transfer.replace_ref(self.repo, self.name, commit, ref, unattended)
        except GitError as error:
            hint = f"Check your access, and that the remote takes pushes to {shared_counts.COUNTS}."
            raise Refused(f"{self.name} did not take the counts: {_said(error)}", hint) from None

    def _unreachable(self, error: GitError) -> BadInput:
        hint = "Check the network, the address and your access."
        return BadInput(f"Cannot fetch from {self.name}: {_said(error)}", hint)

    def push(self, commit: str, branch: str, confirm: Confirm) -> list[Case]:
        """Push a commit to a branch once `confirm` has seen the Cases in it, and return the Cases that left."""
        if (old := self.tip(branch)) == commit:
            return []
        self._refuse_if_withdrawn(commit, branch, old)
        commits = self.repo.history(commit, "--no-merges", "--not", f"--remotes={self.name}", paths=[CASES])
        known = self.repo.entries(old, CASES) if old else {}
        cases: dict[str, Case] = {}
        for one in (one for one in commits if one.changes):
            paths = (path for path, (_, new) in one.changes.items() if new and path not in known)
            cases |= read_cases(Tree(self.repo, one.sha), starts=set(filter(None, map(case_id_in, paths))))
        address = Redactor().text(self.repo.remote_url() or self.name)
        if confirm and not confirm(Outgoing(branch, list(cases.values()), address)):
            raise Refused("Nothing was pushed.")
        try:
            transfer.push(self.repo, self.name, commit, branch, old)
        except GitError as error:
            said = _said(error)
            if re.search(r"stale info|fetch first|non-fast-forward|cannot lock ref", said):
                raise Refused(
                    f"Someone has just pushed to {branch}.", "Run `hugskill sync`, and then this again."
                ) from None
            kind = Protected if re.search(r"(?i)protected|GH006|through a pull request", said) else Refused
            hint = "Your branch is as it was. Mend what the remote names, and run this again."
            raise kind(f"{self.name} did not take {branch}: {said}", hint) from None
        self.store.note_remote()
        return list(cases.values())

    def _refuse_if_withdrawn(self, commit: str, branch: str, old: str | None) -> None:
        """Refuse to push what a force push has removed from the base, or from the branch itself."""
        base = list(filter(None, [self.tip(self.store.base_name)]))
        off_branch = withdrawn(self.repo, f"refs/remotes/{self.name}/{branch}", old, *base) if old else set()
        gone = off_branch | self.store.withdrawn()
        if back := [sha for sha in commits_between(self.repo, base, [commit]) if sha in gone] if gone else []:
            onto = branch if back[0] in off_branch else self.store.base_name
            raise Refused(
                f"{branch} has commits that a force push has removed from {self.name}, such as {back[0][:10]}."
                " Nothing was pushed.",
                f"Rebase it without them: git rebase --onto {self.name}/{onto} {back[0][:10]} {branch}",
            )


def _said(error: GitError) -> str:
    return one_line(Redactor().text(error.said), 600)
