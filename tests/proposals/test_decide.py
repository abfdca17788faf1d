from pathlib import Path

import pytest

from benchmarks.plants import shell
from hugskill import BadInput, Hub, Inconclusive, Refused
from tests.support import commit, git, merge, mistaken_runs, page, run, skill, write_runs, write_tree

PAGE = "library/skills/deploy/SKILL.md"
STEPS = "One.\n\nTwo.\n\nThree.\n\nFour."


def test_approve_merges_with_a_receipt_for_that_base(hub, learned):
    base = git(hub, "rev-parse", "main")
    merged = hub.approve(learned)
    assert git(hub, "rev-parse", "main") == merged.commit
    assert git(hub, "log", "-1", "--format=%(trailers:key=Hugskill-Receipt,valueonly)").startswith(
        f"base={base} change="
    )
    assert (hub.proposals(), git(hub, "status", "--porcelain"), git(hub, "fsck", "--strict")) == ([], "", "")
    assert hub.recall("how do I run jest?").hits[0].doc.name == learned
    with pytest.raises(BadInput, match="no longer open: it was approved"):
        hub.approve(learned)


def test_staged_and_unstaged_work_is_left_as_it_is(hub, learned):
    write_tree(hub.path, {"staged.txt": "a", "untracked.txt": "b", "library/README.md": "edited"})
    git(hub, "add", "staged.txt")
    before = git(hub, "status", "--porcelain")
    hub.approve(learned)
    hub.rollback(learned)
    assert git(hub, "status", "--porcelain") == before


def test_approve_refuses_to_touch_a_file_that_the_user_has_edited(hub, learned):
    path = f"library/skills/{learned}/SKILL.md"
    write_tree(hub.path, {path: "mine"})
    with pytest.raises(Refused, match=path):
        hub.approve(learned)
    assert ((hub.path / path).read_text(), len(hub.proposals())) == ("mine", 1)


def test_a_skill_edited_in_place_can_be_proposed_and_approved(hub):
    merge(hub, skill("deploy"))
    write_tree(hub.path, {PAGE: page("deploy", "Better."), "library/skills/deploy/notes.md": "New."})
    merge(hub, hub.path / "library/skills/deploy")
    assert (git(hub, "status", "--porcelain"), git(hub, "show", f"main:{PAGE}").endswith("Better.")) == ("", True)


def test_approve_from_another_branch_moves_only_the_base(hub, learned):
    git(hub, "switch", "-qc", "work")
    hub.approve(learned)
    assert git(hub, "branch", "--show-current") == "work"
    assert not (hub.path / "library/skills").exists()
    assert learned in git(hub, "ls-tree", "-r", "main")


def test_a_persons_edit_to_the_same_lines_is_a_conflict_and_stays(hub):
    merge(hub, skill("deploy", STEPS))
    proposal = hub.propose(skill("deploy", STEPS.replace("Two", "Proposed"))).proposal.id
    commit(hub, {PAGE: page("deploy", STEPS.replace("Two", "By hand"))})
    with pytest.raises(Refused, match=f"Conflict.*{PAGE}"):
        hub.approve(proposal)
    assert "By hand" in (hub.path / PAGE).read_text()


def test_a_persons_edit_to_other_lines_is_merged(hub):
    merge(hub, skill("deploy", STEPS))
    proposal = hub.propose(skill("deploy", STEPS.replace("One", "Proposed"))).proposal.id
    commit(hub, {PAGE: page("deploy", STEPS.replace("Four", "By hand"))})
    hub.approve(proposal)
    assert (hub.path / PAGE).read_text().endswith("Proposed.\n\nTwo.\n\nThree.\n\nBy hand.\n")


def test_approve_checks_again_after_the_person_has_agreed(hub, learned):
    def meanwhile(report):
        hub.ingest(write_runs([run(number, [shell("jest")]) for number in range(20, 25)]))
        return report.verdict == "pass"

    with pytest.raises(Refused, match="does harm"):
        hub.approve(learned, meanwhile)


def test_a_lesson_short_of_evidence_waits_unless_a_person_takes_it_on(hub):
    [(report, _)] = hub.learn(write_runs(mistaken_runs(3))).proposals
    with pytest.raises(Inconclusive, match="no held-out Case"):
        hub.approve(report.proposal.id)
    own = hub.propose_as_own(report.proposal.id)
    hub.approve(own.proposal.id)
    assert own.to_json()["replay"]["evidence"] == "unproven"
    assert "Unproven" in git(hub, "log", "-1")


def test_a_rejection_is_remembered_as_evidence_grows_until_the_user_asks(hub, learned):
    hub.reject(learned, "we are adding jest")
    again = hub.learn(write_runs(mistaken_runs(9, start=6)))
    assert (again.proposals, hub.proposals()) == ([], [])
    assert "we are adding jest" in again.declined[0].reason
    assert len(hub.learn(again=True).proposals) == len(hub.learn().proposals) == 1


def test_rollback_is_a_revert_that_keeps_cases_and_is_remembered_in_any_clone(hub, learned):
    merged = hub.approve(learned)
    hub.rollback(learned)
    assert f"This reverts commit {merged.commit}" in git(hub, "log", "-1")
    assert (hub.recall("jest").hits, sum(case.shared for case in hub.cards())) == ([], 2)
    assert [(event.action, event.id) for event in hub.log()] == [("rolled back", learned), ("approved", learned)]
    git(".", "clone", "-q", "hub", "clone")
    assert Hub("clone").learn(write_runs(mistaken_runs(8))).proposals == []
    with pytest.raises(Refused, match="already"):
        hub.rollback(learned)


def test_a_lesson_learned_again_after_a_rollback_has_an_id_of_its_own(hub, learned):
    hub.approve(learned)
    hub.rollback(learned)
    [(report, _)] = hub.learn(again=True).proposals
    hub.approve(report.proposal.id)
    assert report.proposal.id == f"{learned}-2"
    assert hub.recall("jest").hits[0].doc.name == learned


def test_merges_and_reverts_made_with_plain_git_count_too(hub, learned):
    git(hub, "merge", "-q", f"hugskill/{learned}")
    assert hub.proposals() == []
    git(hub, "revert", "--no-edit", "HEAD")
    assert [event.action for event in hub.log()] == ["rolled back", "approved"]
    assert hub.learn().proposals == []


def test_rollback_names_the_later_proposal_that_is_in_its_way(hub):
    first, second = merge(hub, skill("deploy")), merge(hub, skill("deploy", "Changed."))
    with pytest.raises(Refused, match=PAGE) as refusal:
        hub.rollback(first)
    assert second in refusal.value.hint


def test_rollback_leaves_no_dangling_reference(hub):
    member = merge(hub, skill("deploy"))
    pack = merge(hub, write_tree(".", {"p.yaml": "concepts: {Release: }"}) / "p.yaml")
    merge(hub, skill("ship", "Deploy it.", kind="workflow", skills="deploy", concepts="Release"))
    for proposal, named in ((member, "The Workflow ship uses deploy"), (pack, "no concept Release")):
        with pytest.raises(Refused, match=named):
            hub.rollback(proposal)


def test_a_hub_can_share_a_code_repository_with_another_default_branch():
    git(".", "init", "-qb", "trunk", "code")
    write_tree("code", {"app.c": "1"})
    git("code", "add", "app.c")
    git("code", "commit", "-qm", "Start")
    write_tree("code", {"app.c": "2"})
    hub = Hub("code")
    assert [bool(hub.init().commit), bool(hub.init().commit)] == [True, False]
    merge(hub, skill("deploy"))
    assert (git("code", "status", "--porcelain"), Path("code", PAGE).exists()) == ("M app.c", True)


def test_a_hub_survives_the_renaming_of_its_base_branch(hub, learned):
    git(hub, "branch", "-m", "trunk")
    assert Hub("hub").approve(learned).commit == git(hub, "rev-parse", "trunk")


def test_a_rejection_holds_for_a_remote_branch(hub, learned):
    git(".", "clone", "-q", "hub", "clone")
    Hub("clone").reject(learned)
    with pytest.raises(BadInput, match="rejected"):
        Hub("clone").approve(learned)
