"""What a force push takes off the remote stays off it, and nothing is approved for a person who did not approve it."""

import pytest

from hugskill import Hub, Refused
from tests.copies import done_once
from tests.support import cli, commit, git, merge, mistaken_runs, page, skill, write_runs
from tests.team.clones import clone, publish, skills_at, skills_in_force

REMOTE = "team.git"


@pytest.fixture
def leak(hub):
    """The id of a Proposal that `hub` has merged and pushed."""
    name = done_once("leak", hub.path, lambda: merge(Hub(hub.path), skill("leak", "Tell everyone.")))
    publish(hub)
    return name


@pytest.fixture
def bob(leak):
    """A teammate's clone, which has that merge."""
    return clone("bob")


def reset(hub):
    git(hub, "reset", "-q", "--hard", "main^")
    git(hub, "push", "-qf")


def reset_and_go_on(hub):
    git(hub, "reset", "-q", "--hard", "main^")
    commit(hub, {"app.c": "1"})
    git(hub, "push", "-qf")


def rewrite(hub, *filters):
    """Give every commit another hash, and push all branches."""
    options = ("-f", "--env-filter", "export GIT_COMMITTER_NAME=Rewriter", *filters)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FILTER_BRANCH_SQUELCH_WARNING", "1")
        git(hub, "filter-branch", *options, "--", "--branches")
    git(hub, "push", "-qf", "--all")


def filter_out(hub):
    rewrite(hub, "--index-filter", "git rm -rq --cached --ignore-unmatch library/skills/leak")


def squash(hub):
    git(hub, "reset", "-q", "--hard", git(hub, "commit-tree", "-m", "Start afresh", "main^{tree}"))
    git(hub, "push", "-qf")


def told(synced):
    return " ".join(synced.warnings)


@pytest.mark.parametrize("purge", [reset_and_go_on, filter_out])
def test_a_purged_merge_is_named_and_does_not_come_back(hub, leak, bob, purge):
    purge(hub)
    purged = git(REMOTE, "rev-parse", "main")
    assert f"removed the merge of {leak}" in told(bob.sync())
    assert bob.sync(push=True).warnings == []
    assert git(REMOTE, "rev-parse", "main") == purged
    assert git(bob, "rev-parse", "main") == purged
    assert git(bob, "status", "--porcelain") == ""
    assert bob.proposal_ids() == []


def test_an_earlier_background_fetch_does_not_undo_your_own_purge(hub, bob):
    merge(hub, skill("worse"))
    git(hub, "push", "-q")
    bob.fetch()
    git(bob, "pull", "-q")
    reset(bob)
    assert skills_in_force(bob) == ["leak"]


def test_your_own_approval_stays_purged_once_it_has_been_on_the_remote(hub, leak):
    git(REMOTE, "update-ref", "refs/heads/main", "main^")
    git(hub, "fetch", "-q")
    assert skills_in_force(hub) == []
    assert leak in told(hub.sync(push=True))
    assert skills_at(REMOTE) == []


def test_an_unpushed_approval_survives_without_the_purged_merge_below_it(hub, bob):
    name = merge(bob, skill("mine"))
    gone = git(hub, "rev-parse", "main^2")
    reset(hub)
    bob.fetch()
    assert skills_in_force(bob) == ["mine"]
    assert bob.sync(push=True).pushed == [name]
    assert skills_at(REMOTE) == ["mine"]
    assert gone not in git(REMOTE, "rev-list", "--all")


def test_an_unpushed_patch_to_a_purged_skill_cannot_bring_it_back(hub, bob):
    name = merge(bob, skill("leak", "Tell everyone.\n\nAnd their friends."))
    reset(hub)
    assert "not made again" in told(bob.sync(push=True))
    with pytest.raises(Refused, match="removed"):
        bob.approve(name)
    assert skills_at(REMOTE) == []


def test_an_approval_from_your_other_machine_is_not_made_again_even_with_no_reflog(hub, leak):
    git(".", "clone", "-q", "-c", "core.logAllRefUpdates=false", REMOTE, "laptop")
    reset_and_go_on(hub)
    git("laptop", "fetch", "-q")
    with pytest.raises(Refused, match="not made in this clone"):
        Hub("laptop").sync(push=True)
    assert skills_at(REMOTE) == []


def test_an_approval_is_not_made_again_in_the_name_of_someone_else_at_this_clone(hub, bob):
    name = merge(bob, skill("mine"))
    commit(hub, {"app.c": "1"})
    git(hub, "push", "-q")
    git(bob, "config", "user.email", "eve@example.com")
    assert "bob@example.com" in told(Hub(bob.path).sync(push=True))
    assert bob.proposal_ids() == [name]


def test_a_purged_rollback_is_named_and_not_made_again(hub, leak, bob):
    bob.rollback(leak)
    git(bob, "push", "-q")
    git(hub, "push", "-qf")
    assert f"{leak} is in force again" in told(bob.sync(push=True))
    assert skills_at(REMOTE) == ["leak"]


def test_a_rollback_is_not_made_again_from_a_branch_that_someone_has_added_to(hub, leak, bob):
    bob.rollback(leak)
    git(bob, "switch", "-qc", f"hugskill/revert--{leak}", "main^")
    commit(bob, {"library/skills/leak/SKILL.md": None, "library/skills/extra/SKILL.md": page("extra")})
    git(bob, "switch", "-q", "main")
    commit(hub, {"app.c": "1"})
    git(hub, "push", "-q")
    assert "not made again" in told(bob.sync(push=True))
    assert "extra" not in skills_at(REMOTE)


@pytest.mark.parametrize("change", [rewrite, squash])
def test_a_rewrite_that_keeps_a_merge_keeps_it_here_with_the_open_proposals(hub, leak, bob, change):
    name = bob.propose(skill("mine")).proposal.id
    change(hub)
    assert leak not in told(bob.sync())
    assert bob.approve(name).files == ["library/skills/mine/SKILL.md"]
    assert skills_at(bob) == ["leak", "mine"]


def test_a_teammates_branch_on_purged_history_is_not_approved_even_in_a_fresh_clone(hub, bob):
    name = bob.propose(skill("mine")).proposal.id
    git(bob, "push", "-q", "origin", f"hugskill/{name}")
    reset(hub)
    with pytest.raises(Refused, match="removed"):
        clone("fresh").approve(name)


@pytest.mark.parametrize("rebases", [False, True])
def test_your_own_commit_on_a_purged_merge_gets_no_advice_to_push(hub, bob, rebases):
    commit(bob, {"mine.c": "1"})
    reset_and_go_on(hub)
    if rebases:
        git(bob, "fetch", "-q")
        git(bob, "rebase", "-q", "origin/main")
    with pytest.raises(Refused, match="of your own") as refusal:
        bob.sync()
    assert "Do not push" in refusal.value.hint


def test_a_purged_lesson_is_not_proposed_again_before_or_after_sync(hub, learned):
    hub.approve(learned)
    publish(hub)
    git(REMOTE, "update-ref", "refs/heads/main", "main^")
    hub.fetch()
    assert "Run `hugskill sync` first" in cli("--hub", hub.path, "review")
    assert hub.learn().proposals == []
    hub.sync()
    again = hub.learn()
    assert again.proposals == []
    assert any("force push" in item.reason for item in again.declined)
    assert len(hub.learn(again=True).proposals) == 1


def test_a_rolled_back_lesson_stays_out_when_the_history_is_squashed(hub, learned):
    hub.approve(learned)
    hub.rollback(learned, "Not ours")
    publish(hub)
    squash(clone("ann"))
    hub.sync()
    assert hub.learn(write_runs(mistaken_runs(6))).proposals == []


def test_a_merge_that_is_put_back_is_no_longer_a_rejection(hub, leak, bob):
    before = git(hub, "rev-parse", "main")
    reset(hub)
    bob.sync()
    git(hub, "push", "-q", "origin", f"{before}:main")
    bob.sync()
    assert [event.action for event in bob.log()] == ["approved"]


def test_a_rejected_branch_stays_rejected_when_its_hash_changes(hub, bob):
    name = hub.propose(skill("unwanted")).proposal.id
    git(hub, "push", "-q", "origin", f"hugskill/{name}")
    git(bob, "fetch", "-q")
    bob.reject(name)
    rewrite(hub)
    bob.sync()
    assert bob.proposal_ids() == []


def test_a_branch_that_was_deleted_on_the_remote_is_named_and_not_pushed_again(github, hub):
    name = hub.propose(skill("unwanted")).proposal.id
    git(hub, "push", "-q", "origin", f"hugskill/{name}")
    git(github.bare, "branch", "-D", f"hugskill/{name}")
    assert f"hugskill/{name} was deleted" in told(hub.sync())
    with pytest.raises(Refused, match="not pushed again"):
        hub.pr(name)


def test_pr_leaves_purged_history_behind_and_refuses_a_persons_branch_that_has_it(github, hub):
    merge(hub, skill("leak", "Tell everyone."))
    git(hub, "push", "-q")
    name = hub.propose(skill("mine")).proposal.id
    git(hub, "switch", "-qc", "by-hand")
    commit(hub, {"library/skills/other/SKILL.md": page("other")})
    git(hub, "switch", "-q", "main")
    git(github.bare, "update-ref", "refs/heads/main", "main^")
    with pytest.raises(Refused, match="force push"):
        hub.pr(name)
    hub.pr(name)
    assert skills_at(github.bare, f"hugskill/{name}") == ["mine"]
    with pytest.raises(Refused, match="removed"):
        hub.pr("by-hand")


def test_pr_does_not_put_back_a_commit_that_was_taken_off_its_branch(github, hub):
    name = hub.propose(skill("mine")).proposal.id
    hub.edit(name, lambda paths: paths[0].write_text(paths[0].read_text() + "\nPrivate.\n"))
    git(hub, "push", "-q", "origin", f"hugskill/{name}")
    git(github.bare, "update-ref", f"refs/heads/hugskill/{name}", f"hugskill/{name}^")
    with pytest.raises(Refused, match="removed"):
        hub.pr(name)
