"""Bring a hub up to date with its remote and, on request, send what only this clone has."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from hugskill.cases.case import case_id_in
from hugskill.cases.casebook import archive_of
from hugskill.errors import HugskillError, Refused
from hugskill.git.store import Store
from hugskill.git.tree import CASES
from hugskill.github.api import Repository
from hugskill.github.catching_up import catch_up, reopen, unpushed
from hugskill.github.pulls import Pull, open_pull
from hugskill.github.rejections import take_in_rejections
from hugskill.github.remote import Confirm, Protected, Remote
from hugskill.ledger import decisions
from hugskill.ledger.messages import PREFIX
from hugskill.ledger.open_proposals import Proposal, open_proposals
from hugskill.ledger.receipts import digest_of
from hugskill.proposals.branches import close_branch, write_proposal
from hugskill.text import count, listed


@dataclass
class Synced:
    """What `sync` brought in and sent."""

    commit: str | None = None
    events: list[decisions.LogEntry] = field(default_factory=list)
    """The decisions of others that are new here."""
    pushed: list[str] = field(default_factory=list)
    published: list[str] = field(default_factory=list)
    """The Cases that left the machine."""
    pull_request: Pull | None = None
    warnings: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        pull = self.pull_request and self.pull_request.to_json()
        return {**vars(self), "events": [event.to_json() for event in self.events], "pull_request": pull}


def sync(store: Store, push: bool, publish: Sequence[str] | None, project: str | None, confirm: Confirm) -> Synced:
    """Catch up with the remote, and send what is asked for.

    `publish` names Cases of the inbox. An empty list means all of them, or all of `project`.
    """
    remote, done = Remote(store), Synced()
    with store.lock():
        known = {(event.action, event.id) for event in decisions.events(Store(store.repo, store.own_tip()))}
        theirs = remote.fetch()
        done.warnings += catch_up(remote, theirs)
        _ask_github(remote, done)
        done.warnings += _deleted(remote)
        done.events = [event for event in reversed(decisions.events(store)) if (event.action, event.id) not in known]
        if push:
            _push(remote, theirs, confirm, done)
        elif store.base().commit != theirs:
            done.warnings.append(
                f"{store.base_name} is ahead of {remote.name}. `hugskill sync --push` sends your decisions."
            )
    if publish is not None:
        _publish(remote, publish, project, confirm, done)
    done.commit = store.base().commit
    return done


def _ask_github(remote: Remote, done: Synced) -> None:
    if repository := Repository.of(remote.repo):
        try:
            take_in_rejections(remote, repository)
        except HugskillError as error:
            if "github" in repository.host or repository.host == os.environ.get("GH_HOST"):
                done.warnings.append(f"Closed pull requests were not read. {error.message} {error.hint}")


def _deleted(remote: Remote) -> Iterator[str]:
    """Yield a warning for each Proposal that is open here, although its branch has just been deleted on the remote."""
    for proposal in open_proposals(remote.store) if remote.deleted else ():
        if proposal.branch in remote.deleted:
            yield (
                f"{proposal.branch} was deleted on {remote.name}, and is still open here."
                f" To close it, run `hugskill reject {proposal.id}`."
            )


def _push(remote: Remote, theirs: str, confirm: Confirm, done: Synced) -> None:
    store = remote.store
    names = list(dict.fromkeys(event.id for event in unpushed(store, theirs)))
    try:
        done.published += [case.id for case in remote.push(store.base().commit or theirs, store.base_name, confirm)]
        done.pushed = names
    except Protected:
        steps = listed(f"`hugskill pr {name}`" for name, _ in reopen(store, theirs, done.warnings))
        advice = f" Run {steps}." if steps else ""
        done.warnings.append(
            f"{store.base_name} is protected, so what you decided here is open again.{advice}"
            " With `review.pull_requests: true` in hugskill.yaml, decisions go to GitHub from the start."
        )


def _publish(remote: Remote, names: Sequence[str], project: str | None, confirm: Confirm, done: Synced) -> None:
    store = remote.store
    with store.lock():
        if unpushed(store, remote.tip(store.base_name) or ""):
            raise Refused("Only this clone has some of its decisions.", "Add --push.")
        archive, inbox, shared = archive_of(store), store.inbox(), set(store.base().paths(CASES))
        named = [archive.require(name).id for name in names] or archive.cards
        ids = {name for name in named if project in (None, archive.cards[name].project)}
        paths = [path for path in inbox.paths(CASES) if case_id_in(path) in ids and path not in shared]
        if not (files := dict(inbox.files(CASES, paths))):
            done.warnings.append("The inbox has nothing of that kind left to publish.")
            return
        name = f"cases-{digest_of(files)[:6]}"
        title = f"Publish {count(len(set(map(case_id_in, paths))), 'Case')}"
        proposal = write_proposal(store, Proposal(name, PREFIX + name, title, tuple(paths), "hand-written"), files, "")
        try:
            if Repository.of(store.repo):
                done.pull_request = open_pull(store, name, confirm)
                done.published += done.pull_request.cases
            else:
                done.published += [case.id for case in remote.push(proposal.tip, proposal.branch, confirm)]
                done.warnings.append(f"They are on the branch {proposal.branch}, for someone to approve.")
        finally:
            # The Cases are still in the inbox, so a branch that was not pushed is of no use.
            if not remote.tip(proposal.branch):
                close_branch(store, proposal)
