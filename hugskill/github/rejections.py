"""A Proposal whose pull request was closed on GitHub is a rejection, in every clone that syncs."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from hugskill.disk import write_whole
from hugskill.git import transfer
from hugskill.git.repository import GitError
from hugskill.github.api import Repository
from hugskill.github.remote import Remote
from hugskill.ledger import decisions
from hugskill.ledger.messages import PREFIX
from hugskill.ledger.open_proposals import load_proposal, open_proposals, settled_by
from hugskill.proposals import decide
from hugskill.proposals.branches import close_branch
from hugskill.text import one_line
from hugskill.transcripts.fields import dig

_PAGE, _MOST_PAGES = 100, 20


def take_in_rejections(remote: Remote, repository: Repository) -> None:
    """Record each closed pull request as a rejection, and forget one that is open again. The caller holds the lock."""
    store, repo = remote.store, remote.repo
    stamp = store.state_dir / "pulls-seen"
    known = {event.pull_request: event for event in decisions.rejections(store)}
    pulls = list(_changed_since(repository, stamp.read_text() if stamp.exists() else ""))
    for pull in reversed(pulls):
        # Anyone can open and close a pull request from a fork.
        if not pull["head"]["ref"].startswith(PREFIX) or dig(pull, "head", "repo", "id") != dig(
            pull, "base", "repo", "id"
        ):
            continue
        was, is_rejected = known.get(pull["number"]), pull["state"] == "closed" and not pull["merged_at"]
        if was and not is_rejected:
            decisions.forget_rejection(repo, was.commit)
        elif is_rejected and not was:
            _record(remote, repository, pull)
    if pulls:
        write_whole(stamp, pulls[0]["updated_at"].encode())


def _changed_since(repository: Repository, time: str) -> Iterator[dict[str, Any]]:
    for page in range(1, _MOST_PAGES + 1):
        pulls = repository.call("GET", f"pulls?state=all&sort=updated&direction=desc&per_page={_PAGE}&page={page}")
        yield from (newer := [pull for pull in pulls if pull["updated_at"] >= time])
        if len(newer) < _PAGE:
            return


def _record(remote: Remote, repository: Repository, pull: dict[str, Any]) -> None:
    store, number, tip, branch = remote.store, pull["number"], pull["head"]["sha"], pull["head"]["ref"]
    if not remote.repo.resolve(tip):
        with suppress(GitError):
            transfer.fetch(remote.repo, remote.name, f"refs/pull/{int(number)}/head")
    proposal = load_proposal(store, branch.removeprefix(PREFIX), branch, tip) if remote.repo.resolve(tip) else None
    if not proposal or settled_by(store, proposal):
        return
    issue = repository.call("GET", f"issues/{number}")
    closer = dig(issue, "closed_by", "login") or "someone"
    last_page = max(1, -(-issue.get("comments", 0) // _PAGE))
    comments = repository.call("GET", f"issues/{number}/comments?per_page={_PAGE}&page={last_page}")
    said = [comment["body"] for comment in comments if dig(comment, "user", "login") == closer]
    reason = one_line(said[-1].removeprefix("```text").removesuffix("```"), 200) if said else "closed on GitHub"
    decide.record_rejection(store, proposal, reason, pull=str(number), by=closer, time=pull["closed_at"])
    for own in open_proposals(store):
        if own.tip == tip or (own.lessons & proposal.lessons and own.is_learned and not own.is_edited):
            close_branch(store, own)
