"""A hub that shares a code repository, where people work on branches and seldom look at their own main."""

import pytest

from hugskill import BadInput, Hub, Refused
from tests.hosts.events import Agent
from tests.support import cli, commit, git, merge, page, skill
from tests.team.clones import clone, publish, skills_at

BAN = {"ontology/ban.yaml": "constraints:\n  - {id: ban, tool: launch, forbid: true, mode: enforce, message: Never.}\n"}
DEPLOY = {"library/skills/deploy/SKILL.md": page("deploy", description="Use when deploying.")}


@pytest.fixture
def ann(shop):
    """The repository of a teammate who pushes to main. It is no hub yet."""
    git(shop, "switch", "-qc", "main")
    commit(Hub(shop), {"app.c": "1"})
    publish(shop)
    return Hub(shop)


def pushes(hub, files=None):
    commit(hub, files) if files else hub.init()
    git(hub, "push", "-q")


def branches_off(hub, remote="origin"):
    git(hub, "fetch", "-q")
    git(hub, "switch", "-qc", "feature", f"{remote}/main")


def decision(hub):
    return hub.gate({"call": {"tool": "launch"}}).decision.decision


def launch_is_refused(hub):
    return "Never." in Agent(hub.path).before("launch", {})


def test_the_newer_rules_hold_after_a_plain_fetch(ann):
    pushes(ann)
    bob = clone("bob")
    assert not launch_is_refused(bob)
    assert decision(bob) == "allow"
    pushes(ann, BAN | DEPLOY)
    git(bob, "fetch", "-q")
    assert launch_is_refused(bob)
    assert decision(bob) == "deny"
    assert bob.recall("deploying").hits[0].doc.name == "deploy"
    with bob.session("Go") as session:
        assert not session.check("launch").allowed


def test_a_plain_fetch_overtakes_an_earlier_background_fetch(ann):
    pushes(ann)
    bob = clone("bob")
    pushes(ann, DEPLOY)
    bob.fetch()
    pushes(ann, BAN)
    git(bob, "fetch", "-q")
    assert decision(bob) == "deny"


def test_the_hook_follows_a_base_that_is_another_name_for_a_branch(hub):
    git(hub, "switch", "-qc", "trunk")
    git(hub, "symbolic-ref", "refs/heads/main", "refs/heads/trunk")
    assert not launch_is_refused(hub)
    commit(hub, BAN)
    assert launch_is_refused(hub)
    merge(hub, skill("deploy"))
    assert git(hub, "status", "--porcelain") == ""


def test_the_hook_follows_a_remote_of_another_name_with_no_local_branch(ann):
    pushes(ann)
    bob = clone("bob", "--origin", "upstream")
    branches_off(bob, "upstream")
    git(bob, "branch", "-D", "main")
    assert not launch_is_refused(bob)
    pushes(ann, BAN)
    git(bob, "fetch", "-q")
    assert launch_is_refused(bob)


@pytest.mark.parametrize("predates_the_hub", [False, True])
def test_a_branch_is_checked_and_approved_on_the_base_that_it_came_from(ann, predates_the_hub):
    bob = clone("bob")
    pushes(ann)
    if not predates_the_hub:
        git(bob, "pull", "-q")
    pushes(ann, BAN)
    branches_off(bob)
    commit(bob, DEPLOY)
    assert decision(bob) == "deny"
    assert bob.check("feature").proposal.files == list(DEPLOY)
    assert "has caught up" in bob.approve("feature").warnings[0]
    assert git(bob, "rev-parse", "main^") == git(bob, "rev-parse", "origin/main")


def test_a_main_that_predates_the_hub_keeps_its_own_commits(ann):
    bob = clone("bob")
    commit(bob, {"mine.c": "1"})
    mine = git(bob, "rev-parse", "main")
    pushes(ann)
    git(bob, "fetch", "-q")
    assert bob.init().commit is None
    with pytest.raises(Refused, match="predates the hub"):
        merge(bob, skill("deploy"))
    assert git(bob, "rev-parse", "main") == mine


def test_connect_takes_the_repository_for_the_hub_on_a_checkout_that_predates_it(ann):
    bob = clone("bob")
    pushes(ann)
    git(bob, "fetch", "-q")
    assert Hub().set_up(bob.path, "claude-code").hub.path == bob.path


@pytest.fixture
def bob(ann):
    """A clone that is on a branch of its own."""
    git(hub := clone("bob"), "switch", "-qc", "add-hub")
    return hub


def squashes_the_pull_request(bob, ann):
    git(bob, "push", "-q", "origin", "add-hub")
    git(ann, "pull", "-q", "--no-rebase", "--squash", "origin", "add-hub")
    git(ann, "commit", "-qm", "Add a hub (#1)")
    git(ann, "push", "-q", "origin", "main", ":add-hub")


def test_init_on_a_branch_commits_there_and_says_what_to_do_next(bob):
    said = " ".join(cli("init", bob.path).split())
    assert "with a commit on add-hub" in said
    assert "Push add-hub, and open a pull request" in said
    assert git(bob, "rev-parse", "main") == git(bob, "rev-parse", "origin/main")
    assert (bob.path / "hugskill.yaml").is_file()
    assert git(bob, "status", "--porcelain") == ""


def test_that_branch_is_the_base_until_main_has_the_hub(bob, ann):
    bob.init()
    merge(bob, skill("deploy"))
    assert skills_at(bob, "add-hub") == ["deploy"]
    git(bob, "switch", "-q", "main")
    assert Hub(bob.path).init().commit is None
    assert Hub().set_up(bob.path, "claude-code").hub.path == bob.path
    assert not launch_is_refused(bob)
    squashes_the_pull_request(bob, ann)
    pushes(ann, BAN)
    git(bob, "fetch", "-q")
    assert launch_is_refused(bob)


@pytest.mark.parametrize("syncs", [False, True])
def test_a_proposal_from_before_the_squash_is_approved_after_it(bob, ann, syncs):
    bob.init()
    report = bob.propose(skill("deploy"))
    squashes_the_pull_request(bob, ann)
    if syncs:
        bob.sync()
        assert bob.check(report.proposal.id).proposal.files == report.proposal.files
    git(bob, "switch", "-q", "main")
    git(bob, "pull", "-q")
    git(bob, "branch", "-D", "add-hub")
    assert bob.approve(report.proposal.id).files == report.proposal.files
    assert skills_at(bob) == ["deploy"]


def test_an_approval_that_the_squash_missed_is_open_again(bob, ann):
    bob.init()
    merge(bob, skill("early"))
    squashes_the_pull_request(bob, ann)
    bob.approve(name := bob.propose(skill("late", "Do another thing.")).proposal.id)
    assert [warning for warning in bob.sync().warnings if warning.startswith(f"{name} is open again")]
    assert bob.proposal_ids() == [name]
    bob.approve(name)
    assert (bob.sync().warnings[1:], skills_at(bob)) == ([], ["early", "late"])


def test_init_on_a_detached_head_changes_nothing(bob):
    git(bob, "switch", "-q", "--detach")
    refs = git(bob, "for-each-ref")
    with pytest.raises(BadInput, match="detached"):
        bob.init()
    assert git(bob, "for-each-ref") == refs
