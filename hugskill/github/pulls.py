"""A Proposal as a pull request: open or update it, merge it, close it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from hugskill.check.judge import Judge
from hugskill.check.report import Report
from hugskill.check.undo import Undo, plan_undo
from hugskill.errors import BadInput, Refused
from hugskill.findings import Verdict, as_lines, errors_in
from hugskill.git.store import Store
from hugskill.git.tree import Tree
from hugskill.git.withdrawn import commits_between, former_tips
from hugskill.github.api import GitHubError, Repository
from hugskill.github.catching_up import catch_up, unpushed
from hugskill.github.rejections import take_in_rejections
from hugskill.github.remote import Confirm, Remote
from hugskill.ledger.decisions import MERGED
from hugskill.ledger.messages import PREFIX, pull_title
from hugskill.ledger.open_proposals import Proposal, find_proposal, load_proposal
from hugskill.proposals import decide
from hugskill.proposals.branches import refreshed
from hugskill.reports.blocks import Paragraph, Section, line_of
from hugskill.reports.markdown import markdown_of
from hugskill.reports.proposal import document_of
from hugskill.text import count, fenced, listed
from hugskill.transcripts.redaction import Redactor

_METHODS = {"merge": "allow_merge_commit", "squash": "allow_squash_merge", "rebase": "allow_rebase_merge"}


@dataclass(frozen=True)
class Pull:
    """The pull request of a Proposal."""

    id: str
    number: int
    url: str
    state: str
    """`opened`, `updated`, or `theirs` where a teammate's already has the lesson."""
    verdict: Verdict
    """On the Cases that others can see, as the action will find it."""
    cases: list[str]
    """Those that left the machine."""

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        return dict(vars(self))


def repository_of(store: Store) -> Repository:
    """Return the hub's repository on GitHub, or raise BadInput."""
    if repository := Repository.of(store.repo):
        return repository
    raise BadInput(
        f"The remote {store.repo.remote} is not on GitHub.",
        "Push the Proposal's branch with git, or set GH_REPO=OWNER/NAME.",
    )


def report_text(report: Report, repository: Repository | None, *more: Section) -> str:
    """Write a report as Markdown. A Case is linked where a reader of the pull request can open it."""
    proposal, shared = report.proposal, report.grounds.evidence.cards if report.grounds else {}
    brought = set(proposal.cases)

    def address(case_id: str) -> str | None:
        is_shared = case_id in shared and shared[case_id].shared
        commit = proposal.tip if case_id in brought else report.base.commit if is_shared else None
        return repository.case_address(Tree(report.base.repo, commit), case_id) if repository and commit else None

    document = document_of(report)
    return markdown_of(document._replace(sections=[*document.sections, *more]), address)


def _level_with(store: Store, *branches: str) -> Remote:
    """Catch up with the remote, and refuse if only this base has some decisions, which a push would also send."""
    remote = Remote(store)
    theirs = remote.fetch(*branches)
    if notes := catch_up(remote, theirs):
        raise Refused(" ".join(notes), "Nothing was sent. Run this again to go on.")
    if events := unpushed(store, theirs):
        raise Refused(
            f"Only this clone has the decisions on {listed(dict.fromkeys(event.id for event in events))}.",
            "Run `hugskill sync --push` first.",
        )
    return remote


def _branch_of(proposal: Proposal, remote: Remote) -> str:
    return proposal.branch.removeprefix(f"{remote.name}/")


def open_pull(store: Store, name: str, confirm: Confirm) -> Pull:
    """Push a Proposal that does not fail, and open or update its pull request."""
    with store.lock():
        remote = _level_with(store, _branch_of(find_proposal(store, name), Remote(store)))
        take_in_rejections(remote, repository := repository_of(store))
        proposal = find_proposal(store, name)
        if twin := _twin_of(remote, proposal, repository):
            return twin
        branch = _branch_of(proposal, remote)
        if not remote.tip(branch) and store.repo.resolve(MERGED + proposal.tip):
            raise Refused(
                f"{branch} was deleted on {remote.name}, so it was not pushed again.",
                f"Reject it. If you do want it there, run `git push {remote.name} {branch}`, and then this again.",
            )
        pull, proposal = repository.open_pull(branch), refreshed(store, proposal)
        proposal = _to_push(remote, proposal, branch)
        own = Judge.of(store).check_branch(proposal)
        if own.verdict == "fail":
            faults = errors_in(own.findings)
            raise Refused(f"{proposal.id} fails `check`, so it was not pushed.{as_lines(faults)}", faults[0].fix)
        # The body may quote only the Cases that the push brings, or that are shared already.
        public = Judge.of(Store(store.repo, own.base.commit)).check_branch(proposal)
        body = report_text(public, repository, *_with_private_cases(own, public))
        cases = remote.push(proposal.tip, branch, confirm)
    text = {"title": pull_title(proposal.id, proposal.title), "body": body}
    made = (
        repository.call("PATCH", f"pulls/{pull['number']}", **text)
        if pull
        else repository.call("POST", "pulls", **text, head=branch, base=store.base_name)
    )
    state = "updated" if pull else "opened"
    return Pull(proposal.id, made["number"], made["html_url"], state, public.verdict, [case.id for case in cases])


def _twin_of(remote: Remote, proposal: Proposal, repository: Repository) -> Pull | None:
    if proposal.is_edited or not proposal.is_learned:
        return None
    prefix = f"refs/remotes/{remote.name}/"
    for ref, tip in remote.repo.refs(prefix + PREFIX).items():
        branch = ref.removeprefix(prefix)
        other = load_proposal(remote.store, branch.removeprefix(PREFIX), branch, tip)
        is_twin = other and other.lessons & proposal.lessons and not other.authors & proposal.authors
        if other and is_twin and (pull := repository.open_pull(branch)):
            verdict = Judge.of(Store(remote.repo, remote.store.base().commit)).check_branch(other).verdict
            return Pull(other.id, pull["number"], pull["html_url"], "theirs", verdict, [])
    return None


def _to_push(remote: Remote, proposal: Proposal, branch: str) -> Proposal:
    """Return the Proposal to push. Only what hugskill wrote for this user is ever replaced, and only if it differs."""
    old = remote.tip(branch)
    there = load_proposal(remote.store, proposal.id, branch, old) if old else None
    if not there or remote.repo.is_ancestor(there.tip, proposal.tip):
        return proposal
    is_astray = remote.store.withdrawn().intersection(commits_between(remote.repo, [there.fork], [there.tip]))
    if is_astray and there.tip in former_tips(remote.repo, f"refs/heads/{branch}"):
        return proposal
    if there.fork == proposal.fork and not remote.repo.differences(there.tip, proposal.tip):
        return there
    if there.is_edited or not there.authors <= proposal.authors:
        raise Refused(
            f"{remote.name} has commits on {branch} that this clone lacks, by {listed(sorted(there.authors))}.",
            f"Merge that branch into yours with git, or take theirs: git branch -f {branch} {remote.name}/{branch}",
        )
    return proposal


def _with_private_cases(own: Report, public: Report) -> list[Section]:
    more = own.replay.cases - public.replay.cases
    lines = [
        f"With {count(more, 'more Case')}, which the proposer has not shared, the verdict is {own.verdict}. Nobody else"
        " can check these figures.",
        *(f"Lesson {number}: {one.account}." for number, one in enumerate(own.replay.benefits, 1)),
    ]
    return [Section("On the proposer's machine", [Paragraph(line_of(line)) for line in lines])] if more > 0 else []


def merge_pull(store: Store, name: str, confirm: Callable[[Report], bool] | None) -> decide.Decided:
    """Approve it on GitHub, and merge exactly the commit that was checked."""
    with store.lock():
        remote, repository = _level_with(store, name), repository_of(store)
    own = find_proposal(store, name)
    pull = repository.open_pull(branch := _branch_of(own, remote))
    if not pull or (pull["head"]["sha"] != own.tip and own.is_edited):
        state = "has commits that its pull request lacks" if pull else "has no pull request"
        raise Refused(f"{own.id} {state}.", f"Run `hugskill pr {own.id}` first.")
    if pull["base"]["ref"] != store.base_name:
        raise Refused(f"Its pull request is not into {store.base_name}.", f"Change that at {pull['html_url']}.")
    # This clone may have learned the same lesson, on a branch of the same name.
    report = decide.approvable(store, f"{remote.name}/{branch}")
    proposal = report.proposal
    if confirm and not confirm(report):
        raise Refused("Not approved. Nothing was changed.")
    # GitHub takes no approval from the author, and its own rules decide whether one is needed.
    with suppress(GitHubError):
        repository.call("POST", f"pulls/{pull['number']}/reviews", event="APPROVE", commit_id=proposal.tip)
    settings, refusals = repository.call("GET", ""), []
    for method in (method for method, key in _METHODS.items() if settings.get(key, True)):
        try:
            merged = repository.call("PUT", f"pulls/{pull['number']}/merge", sha=proposal.tip, merge_method=method)
        except GitHubError as error:
            refusals.append(error.message)
            continue
        with store.lock():
            notes = catch_up(remote, remote.fetch())
        return decide.Decided(
            proposal.id, proposal.title, merged["sha"], proposal.files, tuple(notes), pull["html_url"]
        )
    raise Refused(" ".join(refusals[-1:]), f"See what it waits for at {pull['html_url']}.")


def close_pull(store: Store, name: str, reason: str) -> decide.Decided:
    """Reject a Proposal and close its pull request. Every clone then remembers that, at its next `sync`."""
    remote, repository = Remote(store), repository_of(store)
    if pull := repository.open_pull(_branch_of(find_proposal(store, name), remote)):
        if reason:
            repository.call("POST", f"issues/{pull['number']}/comments", body=fenced(Redactor().text(reason)))
        repository.call("PATCH", f"pulls/{pull['number']}", state="closed")
        return replace(decide.reject(store, name, reason, pull=str(pull["number"])), pull_request=pull["html_url"])
    return decide.reject(store, name, reason)


def rollback_by_pull(store: Store, name: str, reason: str, confirm: Callable[[Undo], bool] | None) -> decide.Decided:
    """Open a pull request that rolls a merged Proposal back."""
    with store.lock():
        _level_with(store)
    undo = plan_undo(store, name).require_sound()
    if confirm and not confirm(undo):
        raise Refused("Not rolled back. Nothing was changed.")
    pull = open_pull(store, decide.propose_rollback(store, undo, reason).id, None)
    return decide.Decided(undo.event.id, undo.event.title, None, sorted(undo.changes), (), pull.url)
