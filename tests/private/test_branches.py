"""What a purge does with Proposals, with what was shared, and with the user's own work in the same repository."""

import pytest

from hugskill import Hub
from hugskill.git.repository import Repo
from tests.copies import done_once
from tests.private.traces import SECRET, damage, private_run, runs_in, traces
from tests.support import branch, cli, commit, git, mistaken_runs, page, skill, write_runs, write_tree

NAME = "shop-use-tools-verify"
BRANCH = f"hugskill/{NAME}"


@pytest.fixture
def proposed(hub):
    """A hub with a Proposal that brings an excerpt of r0, the first Case that was held out."""
    runs = write_runs([private_run(time="2026-03-01T00:04:30Z"), *mistaken_runs(5, 1)])
    done_once("propose a private Case", hub.path, lambda: Hub(hub.path).learn(runs))
    assert SECRET in git(hub, "diff", "main", BRANCH)
    return hub


def has(hub, oid):
    return oid in git(hub, "cat-file", "--batch-all-objects", "--batch-check")


def test_a_learned_proposal_is_withdrawn_and_learned_again_without_the_case(proposed):
    assert proposed.purge("r0").withdrawn == [NAME]
    assert proposed.proposal_ids() == []
    assert [report.verdict for report, _ in proposed.learn("runs.jsonl").proposals] == ["pass"]
    assert traces(proposed) == []


def test_a_proposal_that_only_cites_the_case_is_withdrawn(proposed):
    brought, text = proposed.check(NAME).proposal.cases, git(proposed, "diff", "main", BRANCH)
    cited = next(card.id for card in proposed.cards() if card.id in text and card.id not in brought)
    assert proposed.purge(cited).withdrawn == [NAME]


def test_replaced_versions_of_a_proposal_go_too(proposed):
    commit(proposed, {"app.c": "1"})
    proposed.learn("runs.jsonl")
    assert git(proposed, "for-each-ref", "refs/hugskill/attic")
    proposed.purge("r0")
    assert traces(proposed) == []
    assert damage(proposed) == ""


@pytest.mark.parametrize("how", [{"names": "r0"}, {"matching": SECRET}])
def test_a_rejection_still_holds(proposed, how):
    proposed.reject(NAME, f"Not for {how.get('matching', 'us')}")
    proposed.purge(**how)
    assert traces(proposed) == []
    assert [(event.action, event.id, event.by) for event in proposed.log()] == [("rejected", NAME, "Tester")]
    assert proposed.learn("runs.jsonl").proposals == []


def test_a_persons_commits_on_a_proposal_stay(proposed):
    git(proposed, "switch", "-q", BRANCH)
    commit(proposed, {"app.c": "mine", f"library/skills/{NAME}/more.md": "More."})
    git(proposed, "switch", "-q", "main")
    assert proposed.purge("r0").rewritten == [NAME]
    assert traces(proposed) == []
    assert damage(proposed) == ""
    assert git(proposed, "show", f"{BRANCH}:app.c", f"{BRANCH}:library/skills/{NAME}/more.md") == "mineMore."


def test_refs_whose_reflogs_have_expired_are_cleared(proposed):
    git(proposed, "switch", "-q", BRANCH)
    commit(proposed, {f"library/skills/{NAME}/more.md": "More."})
    git(proposed, "switch", "-q", "main")
    git(proposed, "reflog", "expire", "--expire=all", "--all")
    assert proposed.purge("r0").copies == []
    assert traces(proposed) == []


def test_a_hand_written_proposal_with_the_text_is_withdrawn_and_another_stays(hub):
    hub.propose(skill("bill", f"Bill {SECRET}."))
    other = hub.propose(skill("ship")).proposal.id
    hub.purge(matching=SECRET)
    assert traces(hub) == []
    assert hub.proposal_ids() == [other]


def test_a_branch_that_is_checked_out_is_named_and_cleared_by_the_next_purge(proposed):
    git(proposed, "worktree", "add", "-q", "../look", BRANCH)
    [copy] = proposed.purge("r0").copies
    assert "checked out" in copy.where
    git("look", "switch", "-q", "--detach", "main")
    proposed.purge("r0")
    assert traces(proposed) == []
    assert damage(proposed) == ""


def test_a_case_with_an_excerpt_on_the_base_is_purged_and_the_excerpt_is_named(proposed):
    proposed.approve(NAME)
    base, case = git(proposed, "rev-parse", "main"), proposed.cards()[4].id
    done = cli("--hub", proposed.path, "purge", "r0", "--yes", "--json")
    [place] = done["shared"]
    assert done["purged"] == 1
    assert place["where"] == "main"
    assert place["what"] == [f"an excerpt of {case}"]
    assert traces(proposed, f"client {SECRET}") == []
    assert proposed.ingest("runs.jsonl").left_out == 1
    assert proposed.purge("r0").purged == 0
    assert git(proposed, "rev-parse", "main") == base
    assert damage(proposed) == ""


def test_a_whole_case_on_the_base_does_not_count_as_purged(hub):
    case = hub.record(private_run()).id
    git(hub, "checkout", "refs/hugskill/inbox", "--", "library/cases")
    git(hub, "commit", "-qm", "Publish")
    done = hub.purge("r0")
    assert done.purged == 0
    assert done.copies[0].what == [case]
    assert hub.purge("r0").copies == done.copies


def test_a_pushed_branch_is_named(proposed):
    git(".", "init", "-q", "--bare", "team.git")
    git(proposed, "remote", "add", "origin", "../team.git")
    git(proposed, "push", "-q", "origin", "main", BRANCH)
    said = cli("--hub", proposed.path, "purge", "--matching", SECRET, "--yes")
    assert f"Already shared on origin/{BRANCH}" in said
    assert SECRET not in said
    assert damage(proposed) == ""


def test_it_says_whether_a_shared_excerpt_has_the_text(hub):
    hub.learn(write_runs([{**one, "task": f"Task {one['id']} for Acme Ltd"} for one in mistaken_runs(6)]))
    hub.approve(NAME)
    [without] = hub.purge(matching="Acme Ltd").copies
    assert (without.is_shared, "is not in that copy" in without.advice) == (True, True)
    [held] = hub.purge(matching="jest: not found").copies
    assert (held.is_shared, "is not in that copy" in held.advice) == (True, False)


def test_a_ref_of_the_users_to_the_inbox_does_not_stop_the_purge(hub):
    hub.record(private_run())
    git(hub, "update-ref", "refs/old/inbox", "refs/hugskill/inbox")
    assert [copy.where for copy in hub.purge(matching=SECRET).copies] == ["refs/old/inbox"]
    assert runs_in(hub) == []
    assert damage(hub) == ""


def test_a_stash_that_was_made_on_a_proposal_is_named_and_left(proposed):
    git(proposed, "switch", "-q", BRANCH)
    for text in ("older", "newer"):
        write_tree(proposed.path, {"hugskill.yaml": text})
        git(proposed, "stash", "-q")
        git(proposed, "switch", "-q", "main")
    assert [copy.where for copy in proposed.purge("r0").copies] == ["a stash, or what a checkout is on"]
    assert git(proposed, "show", "stash@{1}:hugskill.yaml") == "older"
    assert damage(proposed) == ""


def test_the_users_own_copies_are_named_and_left(hub):
    branch(hub, {"library/skills/bill/SKILL.md": page("bill", SECRET)}, "mine")
    blob = Repo(hub.path).run("hash-object", "-w", "--stdin", data=SECRET.encode()).decode().strip()
    assert [copy.where for copy in hub.purge(matching=SECRET).copies] == ["mine", "objects that no branch has"]
    assert has(hub, blob)


def test_the_users_reflogs_stashes_staged_and_dangling_work_stay(proposed):
    hub, mine = proposed, []
    for text in ("kept", "reset away"):
        commit(hub, {"app.c": text})
        mine.append(git(hub, "rev-parse", "HEAD"))
    git(hub, "reset", "-q", "--hard", "HEAD^")
    for text in ("older stash", "newer stash", "dropped stash"):
        write_tree(hub.path, {"app.c": text})
        git(hub, "stash", "-q")
        mine.append(git(hub, "rev-parse", "stash"))
    git(hub, "stash", "drop", "-q")
    git(hub, "switch", "-q", BRANCH)
    git(hub, "switch", "-q", "main")
    for text in ("once staged", "staged"):
        write_tree(hub.path, {"library/notes/draft.md": text})
        git(hub, "add", "library")
        mine.append(git(hub, "rev-parse", ":library/notes/draft.md"))
    git(hub, "gc", "-q", "--cruft")
    visit = git(hub, "rev-parse", BRANCH)
    reflog = [line for line in git(hub, "reflog", "--format=%H %gs").splitlines() if not line.startswith(visit)]
    hub.purge("r0")
    assert traces(hub) == []
    assert damage(hub) == ""
    assert [oid for oid in mine if not has(hub, oid)] == []
    assert git(hub, "show", f"{mine[4]}:app.c") == "dropped stash"
    assert git(hub, "reflog", "--format=%H %gs").splitlines() == reflog
    assert git(hub, "stash", "list", "--format=%H").split() == [mine[3], mine[2]]
    assert git(hub, "status", "--porcelain") == "A  library/notes/draft.md"
    assert len(runs_in(hub)) == 5


@pytest.mark.parametrize("path", ["library/billing.py", "library/skills/mine/SKILL.md"])
def test_a_dangling_commit_of_the_users_in_the_hubs_folders_is_named_and_left(hub, path):
    hub.record(private_run())
    commit(hub, {path: f"A special rate for {SECRET}"})
    own = git(hub, "rev-parse", "HEAD")
    git(hub, "reset", "-q", "--hard", "HEAD^")
    [copy] = hub.purge(matching=SECRET).copies
    assert (copy.what, has(hub, own), own in git(hub, "reflog", "--format=%H")) == ([own[:12]], True, True)


def test_a_deleted_branch_that_the_user_began_on_a_proposal_is_left(proposed):
    git(proposed, "branch", "-D", branch(proposed, {"library/skills/mine/SKILL.md": page("mine")}, start=BRANCH))
    own = git(proposed, "rev-parse", "HEAD@{1}")
    assert own[:12] in proposed.purge("r0").copies[0].what
    assert "mine" in git(proposed, "show", f"{own}:library/skills/mine/SKILL.md")


def test_a_shared_lesson_that_only_cites_the_case_is_named(proposed):
    brought, text = proposed.check(NAME).proposal.cases, git(proposed, "diff", "main", BRANCH)
    cited = next(card.id for card in proposed.cards() if card.id in text and card.id not in brought)
    proposed.approve(NAME)
    [copy] = proposed.purge(cited).copies
    assert (copy.where, copy.what) == ("main", ["a lesson that was learned from it, and can quote it"])
