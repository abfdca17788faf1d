"""A hub's repository: its base branch, its inbox, and the lock that writers take."""

import re
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from hugskill.errors import BadInput, HubIsBusy, HugskillError, Refused
from hugskill.git.arrivals import last_fetched, with_arrivals
from hugskill.git.checkout import Checkout
from hugskill.git.journal import Journal
from hugskill.git.repository import Changes, File, GitError, Repo, Stream
from hugskill.git.tree import CASES, CONFIG, LIBRARY, Tree, read_file
from hugskill.git.withdrawn import note_seen, withdrawn
from hugskill.text import listed, with_plain_newlines

if TYPE_CHECKING:
    from filelock import BaseFileLock

FORMAT = 2
INBOX = "refs/hugskill/inbox"
_BASE_SETTING = "hugskill.base"
_START_SETTING = "hugskill.startedOn"
_LOCK_SECONDS = 600
_FEW = 100
_ATTRIBUTES = ".gitattributes"
_FOLDED = "** linguist-generated=true\n"
"""GitHub folds such files in a diff."""


class NoHub(BadInput):
    """Raised when a folder is not in a hub."""

    def __init__(self, folder: Path) -> None:
        super().__init__(
            f"There is no hub at {folder}.",
            "Run `hugskill connect` in a project, or `hugskill init DIR` and name that with --hub or HUGSKILL_HUB.",
        )


class NewerFormat(BadInput):
    """Raised when a later release has written the hub in a format that this one cannot read."""

    def __init__(self, version: int) -> None:
        super().__init__(f"This hub has format {version}, and this hugskill reads up to {FORMAT}.", "Upgrade hugskill.")


class Store:
    """A hub's repository. With `pinned`, that commit is the base and there is no inbox, as others would see it."""

    def __init__(self, repo: Repo, pinned: str | None = None) -> None:
        self.repo, self.pinned = repo, pinned
        self.awaited: str | None = None
        """The usual base branch, while it has no hub yet and the branch on which `init` ran stands in for it."""
        self._lags: dict[tuple[str, str], tuple[bool, bool]] = {}

    @classmethod
    def open(cls, folder: Path) -> "Store":
        """Open the hub that a folder is in, and clear up after a writer that was killed."""
        repo = Repo.around(folder) if folder.is_dir() else None
        if repo is None or not (config := (store := cls(repo))._choose_base()):
            raise NoHub(folder)
        if (stated := re.search(rb"(?m)^format: *(\d{1,9})\b", config.data)) and int(stated[1]) > FORMAT:
            raise NewerFormat(int(stated[1]))
        if store._journal.is_open:
            # If its writer is still at work, or the hub is read-only, there is nothing to clear up here.
            with suppress(HugskillError), store.lock(wait=False):
                pass
        return store

    @classmethod
    def create(cls, folder: Path, more: Changes | None = None) -> tuple["Store", str | None]:
        """Make a hub, or add one to the repository whose root this is. Also return the commit, if one was needed."""
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise BadInput(f"Cannot make the folder {folder}: {error.strerror}.", "Choose another place.") from None
        repo = Repo.around(folder)
        store = cls(repo if repo and repo.root.resolve() == folder.resolve() else Repo.create(folder.resolve()))
        with store.lock():
            if store._choose_base():
                return store, None
            store._start_on_this_branch()
            base = store.base()
            has_own = base.paths(_ATTRIBUTES) or (folder / _ATTRIBUTES).exists()
            files = {**dict(_starter_files()), **(more or {})}
            files[(LIBRARY if has_own else "") + _ATTRIBUTES] = File(
                f"{'cases/' if has_own else CASES}{_FOLDED}".encode()
            )
            missing = {path: file for path, file in files.items() if not base.paths(path)}
            commit = store.repo.commit(
                [base.commit] if base.commit else [], missing, "Start a hugskill hub\n", sign=True
            )
            store.advance(base.commit, commit, missing)
            store.repo.set_config(_START_SETTING if store.awaited else _BASE_SETTING, store.base_name)
        return store, commit

    def _start_on_this_branch(self) -> None:
        """Let the checked-out branch stand in for the base, so that a new hub's files go where the user is working."""
        if not (current := self._current_branch()):
            raise BadInput(
                "HEAD is detached, so there is no branch to put the hub on. Nothing was changed.",
                "Run `git switch -c add-hugskill`, or switch to a branch that you have, and try again.",
            )
        if current != self.base_name:
            self.awaited, self.base_name = self.base_name, current

    def _current_branch(self) -> str:
        return (self.repo.symbolic("HEAD") or "").removeprefix("refs/heads/")

    def _choose_base(self) -> File | None:
        """Settle which branch is the base, and return its config, or None if no branch that counts has a hub.

        Until the usual base has one, the branch on which `init` ran stands in for it, or else the checked-out one.
        """
        if config := self.base().file(CONFIG):
            return config
        for name in filter(None, (self.repo.config(_START_SETTING), self._current_branch())):
            if not name.startswith("hugskill/") and (config := Tree(self.repo, self._tip(name)).file(CONFIG)):
                self.awaited, self.base_name = self.base_name, name
                return config
        return None

    @cached_property
    def base_name(self) -> str:
        """The branch that Proposals are merged into."""
        repo = self.repo
        if (configured := repo.config(_BASE_SETTING)) and self._tip(configured):
            return configured
        remote = (repo.symbolic(f"refs/remotes/{repo.remote}/HEAD") or "").removeprefix(f"refs/remotes/{repo.remote}/")
        current = self._current_branch()
        names = [name for name in (remote, "main", "master", current) if name and not name.startswith("hugskill/")]
        if current.startswith("hugskill/") and not any(map(self._tip, names)):
            raise BadInput(
                "This clone has only a Proposal's branch.",
                "Fetch the base branch too: git remote set-branches origin '*' && git fetch",
            )
        return next((name for name in names if self._tip(name)), current or "main")

    def _tips(self, branch: str) -> tuple[str | None, str | None]:
        """Return the commit of a local branch, and that of the remote's as git last fetched it."""
        refs = self.repo.refs(f"refs/heads/{branch}", f"refs/remotes/**/{branch}")
        own = refs.pop(f"refs/heads/{branch}", None)
        return own, refs.get(f"refs/remotes/{self.repo.remote}/{branch}") if refs else None

    def _tip(self, branch: str) -> str | None:
        own, tracked = self._tips(branch)
        return own or tracked

    @property
    def tracking(self) -> str:
        """The remote-tracking ref of the base branch."""
        return f"refs/remotes/{self.repo.remote}/{self.base_name}"

    @property
    def began_on_a_branch(self) -> bool:
        """Whether `init` ran in this clone on a branch that stood in for the base, and no longer does."""
        return not self.awaited and bool(self.repo.config(_START_SETTING))

    def former_stand_in(self) -> str | None:
        """Return the tip of that branch, if this clone still has it."""
        return self.repo.resolve(f"refs/heads/{self.repo.config(_START_SETTING)}") if self.began_on_a_branch else None

    def _base_tips(self) -> tuple[str | None, str | None]:
        """Return the tips of the base branch. One that stands in gives way as soon as the usual one has the hub."""
        if self.awaited and Tree(self.repo, self._newer(*self._tips(self.awaited))).paths(CONFIG):
            self.base_name, self.awaited = self.awaited, None
        return self._tips(self.base_name)

    def own_tip(self) -> str | None:
        """Return the commit of the local base branch, however old, or the remote's if there is no local one."""
        own, tracked = self._base_tips()
        return own or tracked

    def their_tip(self) -> str | None:
        """Return the commit of the remote's base as the latest fetch of any kind found it, or None."""
        return None if self.pinned else self._last_fetched(self._base_tips()[1])

    def _last_fetched(self, tracked: str | None) -> str | None:
        return last_fetched(self.repo, self.tracking if tracked else "", tracked)

    def base(self) -> Tree:
        """Return the files of the base branch.

        The remote's stands in for a local one that predates the hub, or that has been left behind by someone who
        works on other branches.
        """
        return Tree(self.repo, self.pinned or self._newer(*self._base_tips()))

    def _newer(self, own: str | None, tracked: str | None) -> str | None:
        if not own or not tracked or own == tracked:
            return own or tracked
        if (own, tracked) not in self._lags:
            ours, theirs = (bool(self.repo.entries(commit, CONFIG)) for commit in (own, tracked))
            self._lags[own, tracked] = theirs and not ours, theirs and self.repo.is_ancestor(own, tracked)
        predates_the_hub, is_behind = self._lags[own, tracked]
        return tracked if predates_the_hub or (is_behind and self._current_branch() != self.base_name) else own

    def in_force(self) -> Tree:
        """Return the files that agents are given: the base, with what a fetch has brought or taken away since."""
        if self.pinned:
            return self.base()
        own, tracked = self._base_tips()
        ours, theirs = self._newer(own, tracked), self._last_fetched(tracked)
        return Tree(self.repo, with_arrivals(self.repo, ours, theirs, self.tracking) if ours and theirs else ours)

    def withdrawn(self) -> set[str]:
        """Return the commits that a force push has removed from the remote's base, as far as this clone has seen."""
        return withdrawn(self.repo, self.tracking, theirs) if (theirs := self.their_tip()) else set()

    def note_remote(self) -> None:
        """Remember where the remote's base is, so that a force push can be told from a push that was never made."""
        if tracked := self._base_tips()[1]:
            note_seen(self.repo, self.tracking, tracked)

    def inbox(self) -> Tree:
        """Return the files of the inbox: the Cases and Notes that are private to this clone."""
        return Tree(self.repo, None if self.pinned else self.repo.resolve(INBOX))

    def write_inbox(self, inbox: Tree, changes: Changes | Stream, message: str) -> None:
        """Commit changes to the inbox, if it has not moved since `inbox` was read."""
        commit = self.repo.commit([inbox.commit] if inbox.commit else [], changes, message)
        self.repo.move_ref(INBOX, commit, inbox.commit)

    @cached_property
    def state_dir(self) -> Path:
        """The folder for what can be deleted with nothing lost."""
        folder = self.repo.own_dir
        folder.mkdir(exist_ok=True)
        return folder

    @cached_property
    def _lock(self) -> "BaseFileLock":
        from filelock import FileLock

        return FileLock(self.state_dir / "lock", timeout=_LOCK_SECONDS)

    @cached_property
    def _journal(self) -> Journal:
        return Journal(self.repo)

    @contextmanager
    def lock(self, wait: bool = True) -> Iterator[None]:
        """Keep other writers out. The system frees the lock of a process that dies, and the next clears up after it."""
        with ExitStack() as held:
            try:
                held.enter_context(self._lock.acquire(blocking=wait))
                if self._lock.lock_counter == 1:
                    self._journal.begin(wait)
                    held.callback(self._journal.end)
            except TimeoutError:
                raise HubIsBusy(
                    "Another hugskill command is still writing to this hub.", "Let it finish, or stop it."
                ) from None
            except OSError as error:
                raise BadInput(
                    f"Cannot write to the hub: {error.strerror}.", "Check its permissions and the disk."
                ) from None
            yield

    def _checkout(self) -> Checkout | None:
        """Return the checkout that is on the base branch, if there is one."""
        ref = self.repo.symbolic(f"refs/heads/{self.base_name}") or f"refs/heads/{self.base_name}"
        checkouts = {Checkout(path): branch for path, branch in self.repo.worktrees().items() if path.is_dir()}
        for checkout in (checkout for checkout, branch in checkouts.items() if branch in (ref, None)):
            if work := checkout.unfinished(ref):
                raise Refused(
                    f"A {work} of {self.base_name} is under way in {checkout.root}. Nothing was changed.",
                    f"Finish it, or run `git {work} --abort`, and try again.",
                )
        return next((checkout for checkout, branch in checkouts.items() if branch == ref), None)

    def refuse_if_edited(self, changes: Changes) -> None:
        """Refuse a change to the base that would touch a file that the user is working on."""
        if checkout := self._checkout():
            _states(checkout, changes, changes)

    def advance(self, old: str | None, new: str, changes: Changes) -> None:
        """Move the base from `old` to `new`, with the checkout if it is on the base. The caller holds the lock.

        A file that the user has edited to just what `changes` make of it is no obstacle.
        """
        self._journal.require_settled()
        ref, checkout = f"refs/heads/{self.base_name}", self._checkout()
        own, tracked = self._tips(self.base_name)
        if own and old and old == tracked != own:
            if not self.repo.is_ancestor(own, old):
                raise Refused(
                    f"Your {self.base_name} predates the hub, and has commits that {self.repo.remote} lacks."
                    " Nothing was changed.",
                    f"Run `git pull` on {self.base_name}, or move those commits to a branch, and try again.",
                )
            old = own
        try:
            if checkout:
                states = _states(checkout, self.repo.differences(old, new), changes)
                self._journal.note_move(checkout, old, new, states)
                checkout.bring_to(old, new, list(states))
            else:
                self.repo.move_ref(ref, new, old if own else None)
        except GitError as error:
            raise Refused(f"{self.base_name} could not be moved. {error.message}", error.hint) from None
        finally:
            self._journal.settle()


def _states(checkout: Checkout, paths: Collection[str], changes: Changes) -> dict[str, str]:
    """Return git's status letters for the paths that the user has touched, or refuse if work would be lost."""
    watched = paths if len(paths) <= _FEW else {path.partition("/")[0] for path in paths}
    states = {path: state for path, state in (checkout.uncommitted(watched) if paths else {}).items() if path in paths}
    if differing := [
        path
        for path in states
        if path not in changes or not _is_same(checkout.root / path, states[path], changes[path])
    ]:
        raise Refused(
            f"This would overwrite your uncommitted {listed(differing[:5])}. Nothing was changed.",
            f"Commit, move or discard that in {checkout.root}, and try again.",
        )
    return states


def _is_same(path: Path, state: str, wanted: File | None) -> bool:
    """Say whether the user's file is already as wanted. With one version staged and another on disk, it is not."""
    if " " not in state and state not in ("??", "!!"):
        return False
    if wanted is None or not path.is_file():
        return wanted is None and not path.exists()
    return with_plain_newlines(read_file(path).data) == with_plain_newlines(wanted.data)


def _starter_files() -> Iterator[tuple[str, File]]:
    from importlib.resources import files

    pending = [("", files("hugskill") / "starter")]
    for prefix, folder in pending:
        for item in folder.iterdir():
            if item.is_dir():
                pending.append((f"{prefix}{item.name}/", item))
            else:
                yield prefix + item.name, File(item.read_bytes())
