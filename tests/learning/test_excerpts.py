"""A Proposal brings only what its lessons rest on, and any clone can check it by that."""

import json
import re

import pytest

from benchmarks.excerpts import weighed
from benchmarks.plants import MISTAKES, fails, planted_runs, shell
from hugskill import Hub
from tests.support import cli, commit, git, mistake, mistaken_runs, problems, run, skill, write_runs, write_tree


def clone_of(hub, name="clone"):
    git(".", "clone", "-q", str(hub.path), name)
    return Hub(name)


def pushed(hub, name):
    """All that a push of a Proposal's branch would send."""
    return git(hub, "log", "-p", f"main..hugskill/{name}")


def only_proposal(hub, runs):
    [(report, _)] = hub.learn(write_runs(runs)).proposals
    return report


def call(tool, result=None, **args):
    return {"tool": tool, "args": args, "result": result}


def refund(number):
    user = f"ada_king_{4400 + number}"
    profile = {"user_id": user, "email": f"ada{number}@example.org", "dob": "1988-03-04", "card": {"last_four": "7447"}}
    calls = [call("get_customer", profile, user_id=user), call("refund_customer", "done", user_id=user, amount=number)]
    task = (
        f"I want a refund for my broken kettle, says {user} at ada{number}@example.org. Greetings from aside{number}."
    )
    return run(number, calls, task=task, outcome="success")


def test_nothing_beside_the_point_goes_on_the_branch(hub):
    def busy(number):
        failed = fails(f"echo aside-1 && jest spec/m{number}.js", "aside-2\nsh: 1: jest: not found")
        failed["args"]["description"] = "aside-3"
        calls = [shell("cat notes.txt", "aside-4"), failed, shell(f"tools/verify spec/m{number}.js", "aside-5")]
        said = [{"after_call": 2, "text": "aside-6"}]
        return run(number, calls, task=f"aside-7 {number}", output="aside-8", user_messages=said, model="aside-9")

    report = only_proposal(hub, map(busy, range(6)))
    assert re.findall(r"aside-\d", pushed(hub, report.proposal.id)) == []
    assert clone_of(hub).check(report.proposal.id).verdict == "pass"


def test_neither_fetched_rows_nor_old_versions_of_a_case_go_on_the_branch(hub):
    rows = call("list_customers", [{"id": at, "email": f"person{at}@example.org"} for at in range(20_000)])
    hub.ingest(write_runs([run(number, [rows, *mistake(number)]) for number in range(6)]))
    for size in range(1, 21):
        hub.ingest(write_runs([run(4, [rows, *mistake(4), *[shell(f"echo {at}") for at in range(size)]])]))
    [(report, _)] = hub.learn(write_runs(mistaken_runs(1, start=9))).proposals
    assert "example.org" not in pushed(hub, report.proposal.id)
    assert sum(len(file.data) for path, file in report.changes.items() if "/cases/" in path) < 2000


@pytest.mark.parametrize("name", list(MISTAKES)[::3])
def test_a_mistake_passes_in_a_fresh_clone(hub, name):
    reports = [report for report, _ in hub.learn(write_runs(planted_runs(MISTAKES[name], seed=3))).proposals]
    clone = clone_of(hub)
    assert [clone.check(report.proposal.id).verdict for report in reports] == ["pass"]


def test_the_report_of_another_clone_says_where_the_harm_was_measured(hub, learned):
    text = " ".join(cli("--hub", clone_of(hub).path, "show", learned).split())
    assert "2 recorded Cases, 2 of them in excerpts" in text
    assert "Its harm over all private Cases was measured where it was proposed" in text
    assert "In 6 Cases, its guards flagged 6 calls that failed and 0 that worked." in text
    assert hub.check(learned).replay.measured_elsewhere == ""


def test_show_prints_all_that_a_proposal_brings(hub, learned):
    text = cli("--hub", hub.path, "show", learned, "--excerpts")
    assert [line for one in hub.check(learned).excerpts for line in one.text.splitlines() if line not in text] == []
    assert text.count("jest: not found") == 2


def test_an_excerpt_and_its_whole_case_count_once(hub, learned):
    hub.approve(learned)
    assert [card.is_excerpt for card in hub.cards()] == [False] * 6
    clone = clone_of(hub)
    assert [card.is_excerpt for card in clone.cards()] == [True] * 2
    clone.ingest(write_runs(mistaken_runs(6)))
    assert [(card.id, card.is_excerpt) for card in clone.cards()] == [(card.id, False) for card in hub.cards()]


def test_every_command_that_reads_cases_takes_excerpts(hub, learned):
    hub.approve(learned)
    clone = clone_of(hub)
    case = clone.cards()[0].id
    assert "jest: not found" in cli("--hub", clone.path, "show", case)
    for command in (["cases"], ["attribute"], ["health"], ["insights"], ["report", "--html", "hub.html"], ["lint"]):
        cli("--hub", clone.path, *command)
    assert clone.outcome(case, "failure").outcome == "failure"


def test_nothing_is_learned_from_excerpts(hub, learned):
    hub.approve(learned)
    hub.rollback(learned)
    assert clone_of(hub).learn(write_runs(mistaken_runs(1, start=20)), again=True).proposals == []


def test_an_excerpt_still_shows_that_a_guard_is_needed(hub, learned):
    hub.approve(learned)
    clone = clone_of(hub)
    assert problems(clone.retire([learned])) == ["regression"]


@pytest.mark.parametrize(("guard", "found"), [("forbid: true", ["harm"]), ("after: {command: make}", [])])
def test_another_guard_is_judged_only_by_what_an_excerpt_can_show(hub, learned, guard, found):
    hub.approve(learned)
    pack = f"constraints:\n- {{id: mine, command: tools/verify, mode: warn, message: No., fix: Do not., {guard}}}\n"
    assert problems(clone_of(hub).propose(skill("mine", files={"guards.yaml": pack}))) == found


def test_a_guard_that_was_widened_on_the_branch_fails_in_a_fresh_clone(hub, learned):
    git(hub, "switch", "-q", f"hugskill/{learned}")
    path = f"library/skills/{learned}/guards.yaml"
    commit(
        hub,
        {
            path: re.sub(
                r"(?m)^  command:.*(\n  - .*)*", "  command: [jest, tools/verify]", (hub.path / path).read_text()
            )
        },
    )
    git(hub, "switch", "-q", "main")
    assert "harm" in problems(clone_of(hub).check(learned))


def test_a_dropped_lesson_takes_its_excerpts_with_it(hub):
    def both(number):
        said = ["No, use pnpm here, never npm.", "Never commit generated files to the repository."]
        return run(number, [shell("make")], user_messages=[{"after_call": 0, "text": text} for text in said])

    report = only_proposal(hub, map(both, range(6)))
    [unwanted] = [one.lesson.id for one in report.replay.benefits if "pnpm" in one.lesson.summary]
    cli("--hub", hub.path, "reject", report.proposal.id, "--lesson", unwanted)
    assert "pnpm" not in pushed(hub, report.proposal.id)
    assert clone_of(hub).check(report.proposal.id).verdict == "pass"


def test_people_are_masked_and_a_checkpoint_still_binds(hub):
    report = only_proposal(hub, map(refund, range(9)))
    assert re.findall(r"ada_king|ada\d@|1988|7447|aside\d", pushed(hub, report.proposal.id)) == []
    assert clone_of(hub).check(report.proposal.id).verdict == "pass"
    ids = [
        [call["args"]["user_id"] for call in json.loads(one.text)["calls"] if "args" in call] for one in report.excerpts
    ]
    bound = [pair for pair in ids if pair]
    assert [first == second for first, second in bound] == [True, True]
    assert bound[0] != bound[1]


def test_an_address_in_a_correction_is_masked_and_the_lesson_still_passes(hub):
    said = [{"after_call": 0, "text": "No, always send the weekly summary to ada@example.org first."}]
    report = only_proposal(hub, [run(number, [shell("make summary")], user_messages=said) for number in range(3)])
    assert "masked-email-1" in report.replay.benefits[0].lesson.text
    assert "ada@" not in pushed(hub, report.proposal.id)
    assert clone_of(hub).check(report.proposal.id).verdict == "pass"


def test_a_lesson_that_needs_a_persons_data_is_declined(hub):
    def unset(number):
        failed = fails("bin/notify", "error: OWNER is not set")
        return run(number, [failed, shell("bin/owner ada@example.org"), shell("bin/notify")])

    learned = hub.learn(write_runs(map(unset, range(6))))
    assert [report.proposal.id for report, _ in learned.proposals if "ada@" in pushed(hub, report.proposal.id)] == []
    assert any("a person's data" in item.reason for item in learned.declined)


def test_a_damaged_excerpt_fails_the_check_and_names_its_file(hub, learned):
    path = hub.check(learned).excerpts[0].path
    git(hub, "switch", "-q", f"hugskill/{learned}")
    write_tree(hub.path, {path: '{"calls": [{"tool": "shell"}]}'})
    git(hub, "commit", "-qam", "Damage it")
    git(hub, "switch", "-q", "main")
    assert [finding.path for finding in clone_of(hub).check(learned).findings if finding.rule == "case"] == [path]


def test_the_airline_runs_give_small_evidence_that_passes_in_a_fresh_clone(data, monkeypatch):
    monkeypatch.setenv("HUGSKILL_DATA", str(data))
    found = weighed("airline")
    assert {there for _, here, there in found if here == "pass"} == {"pass"}
    assert max(size for size, _, _ in found) < 5000


def test_an_excerpt_is_no_later_session_in_a_skills_health(hub, learned):
    hub.approve(learned)
    [mistake] = clone_of(hub).health()[0].mistakes
    assert (mistake["sessions_since"], mistake["came_back"]) == (0, 0)


def test_the_call_that_stands_in_for_a_missing_skill_is_the_one_that_is_brought(hub):
    missing = {**call("Skill", "Unknown skill: commit", skill="commit"), "ok": False}
    calls = [missing, shell("git status"), shell("git commit -m x")]
    report = only_proposal(hub, [run(number, calls) for number in range(6)])
    brought = {one["args"].get("command") for excerpt in report.excerpts for one in json.loads(excerpt.text)["calls"]}
    assert brought == {None, "git commit -m x"}


def test_of_one_causes_errors_the_excerpts_show_the_one_that_the_lesson_quotes(hub):
    def refused(number):
        option, other = "-P" if number in (0, 6) else "-A", "bcdefghij"[number]
        failed = fails(f"cat {option} {other}.txt", f"cat: illegal option -- {option[1]}")
        return run(number, [failed, shell(f"tool-{other} {other}.txt")])

    report = only_proposal(hub, map(refused, range(9)))
    assert ["cat -A" in excerpt.text for excerpt in report.excerpts] == [True, True]
