import re
from pathlib import Path

import pytest

from benchmarks.plants import fails, shell
from hugskill import BadInput, Hub
from tests.support import Session, commit, git, mistaken_runs, run, start, write_runs

SKILL = "library/skills/shop-use-tools-verify/SKILL.md"


def ids(learned):
    return [report.proposal.id for report, _ in learned.proposals]


def test_learn_straight_after_ingest_needs_no_index(hub):
    hub.ingest(write_runs(mistaken_runs(4)))
    assert ids(hub.learn()) == ["shop-use-tools-verify"]


def test_cases_come_in_a_commit_of_their_own(hub, learned):
    cases, change = (
        git(hub, "show", "--name-only", "--format=", f"hugskill/{learned}{back}").split() for back in ("~", "")
    )
    assert {path.split("/")[1] for path in cases} == {"cases"}
    assert {path.split("/")[1] for path in change} == {"skills"}


def test_learning_again_changes_nothing(hub, learned):
    refs = git(hub, "for-each-ref")
    assert ids(hub.learn()) == [learned]
    assert git(hub, "for-each-ref") == refs


def test_more_evidence_updates_the_open_proposal_and_makes_no_twin(hub):
    [(waiting, _)] = hub.learn(write_runs(mistaken_runs(3))).proposals
    hub.learn(write_runs(mistaken_runs(6, start=3)))
    assert [(report.proposal.id, report.verdict) for report in hub.proposals()] == [(waiting.proposal.id, "pass")]
    hub.approve(waiting.proposal.id)
    assert git(hub, "fsck", "--strict") == ""


def test_a_proposal_that_a_person_has_edited_is_never_written_over(hub, learned):
    git(hub, "switch", "-q", f"hugskill/{learned}")
    commit(hub, {SKILL: (hub.path / SKILL).read_text() + "\nAsk in the team chat if in doubt.\n"})
    git(hub, "switch", "-q", "main")
    assert ids(hub.learn(write_runs(mistaken_runs(6, start=6)))) == [learned]
    assert "team chat" in git(hub, "show", f"hugskill/{learned}:{SKILL}")


def test_two_at_once_make_one_proposal(hub):
    processes = [start("--hub", hub.path, "learn", write_runs(mistaken_runs(5), f"{at}.jsonl")) for at in range(2)]
    assert [(process.communicate(), process.returncode)[1] for process in processes] == [0, 0]
    assert (len(hub.proposals()), len(hub.cases())) == (1, 5)


def test_a_merged_lesson_is_not_proposed_again(hub, learned):
    hub.approve(learned)
    again = hub.learn(write_runs(mistaken_runs(6, start=6)))
    assert (again.proposals, again.declined[0].reason) == ([], f"The library already has it, in {learned}.")


def test_a_related_lesson_is_a_small_addition_to_the_merged_skill(hub, learned):
    hub.approve(learned)
    commit(hub, {SKILL: (hub.path / SKILL).read_text() + "\nA note of our own.\n"})
    calls = [fails("tools/verify --all", "Error: DB_URL is not set"), shell("DB_URL=mem tools/verify --all")]
    [patch] = ids(hub.learn(write_runs([run(number, calls) for number in range(10, 15)])))
    hub.approve(patch)
    assert {
        line.split()[1] for line in git(hub, "diff", "--numstat", "HEAD~", "--", "library/skills").splitlines()
    } == {"0"}
    assert "DB_URL=mem" in (hub.path / SKILL).read_text()
    assert hub.gate({"project": "shop", "call": calls[0]}).decision.decision == "warn"


def test_a_dry_run_writes_nothing_to_a_hub(hub):
    def files():
        return {path: path.stat().st_mtime_ns for path in hub.path.rglob("*")}

    before = files()
    assert ids(hub.learn(write_runs(mistaken_runs(4)), dry_run=True)) == ["shop-use-tools-verify"]
    assert files() == before


def test_with_no_path_it_finds_this_projects_transcripts_worktrees_included(home, tmp_path, monkeypatch):
    git(".", "init", "-q", "shop")
    git("shop", "commit", "-qm", "Start", "--allow-empty")
    git("shop", "worktree", "add", "-q", "../elsewhere")
    for day, folder in enumerate(["shop", "shop", "shop/api", "elsewhere", "shop-blog", "other"], 1):
        cwd = tmp_path / folder
        name = re.sub(r"[^A-Za-z0-9]", "-", str(cwd))
        Session(f"s{day}", cwd, day).user(f"Task {day}").errs(day).save(
            home / ".claude/projects" / name / f"{day}.jsonl"
        )
    monkeypatch.chdir("shop")
    learned = Hub().learn(dry_run=True)
    assert (learned.cases, ids(learned)) == (4, ["shop-use-tools-verify"])
    assert [path.name for path in Path().iterdir()] == [".git"]


def test_with_no_path_and_no_transcripts_it_says_where_it_looked():
    with pytest.raises(BadInput, match=r"no transcripts for .* in .*\.claude"):
        Hub().learn(dry_run=True)
