import pytest
from skills_ref.validator import validate

from benchmarks.plants import WORDS, fails, shell, tool
from benchmarks.procedures import five_steps, is_exact, passing_lessons, random_runs
from hugskill import Hub
from hugskill.demo import scripted_runs as demo
from tests.support import commit, git, merge, page, preview, run, skill, text_of, write_runs


def won(number, calls, task=None, **fields):
    return run(number, calls, **{"outcome": "success", "task": task or f"Refund order {number}, please", **fields})


def order(number, status="delivered"):
    return {
        "tool": "get_order",
        "args": {"order_id": f"A{number:03}"},
        "result": {"status": status, "card": f"card_{number:03}"},
    }


def refund(number):
    return tool("refund_order", order_id=f"A{number:03}", card=f"card_{number:03}", notify=True)


def refunds(count, **fields):
    return [
        won(number, [order(number), refund(number)], f"Refund order A{number:03}", **fields) for number in range(count)
    ]


def learn_and_merge(hub, runs):
    [(report, draft)] = hub.learn(write_runs(runs)).proposals
    hub.approve(report.proposal.id)
    return draft


def decision(hub, *calls):
    return hub.gate({"project": "shop", "history": list(calls[:-1]), "call": calls[-1]}).decision.decision


@pytest.mark.parametrize("seed", range(5))
def test_the_steps_are_found_among_stray_calls_and_chance_gives_nothing(seed):
    steps, runs = five_steps(seed)
    lessons = passing_lessons(runs)
    assert (is_exact(steps, lessons), len(lessons)) == (True, 1)
    assert passing_lessons(random_runs(seed)) == []


@pytest.mark.parametrize(("runs", "verdicts"), [(2, []), (4, ["inconclusive"]), (5, ["pass"])])
def test_five_clean_runs_are_enough(runs, verdicts):
    assert [report.verdict for report, _ in preview(five_steps(0, runs, stray=0)[1]).proposals] == verdicts


def test_a_procedure_names_its_inputs_and_where_each_comes_from(hub):
    draft = learn_and_merge(hub, refunds(6))
    text = text_of(draft)
    for line in (
        "- `order_id`: from the request; ask if it is missing.",
        "- `card`: from `card` in the result of step 1.",
        "2. Call `refund_order` with the same `order_id` as in step 1, `card` and `notify` set to `true`.",
        "tools: get_order, refund_order",
    ):
        assert line in text
    assert "A00" not in text
    assert validate(hub.path / "library/skills" / draft.name) == []
    assert hub.learn().proposals == []


def test_a_shell_procedure_has_names_in_place_of_what_varies():
    def release(number):
        version = f"1.{number}.0"
        calls = [
            shell("git status"),
            shell(f"bumper set {version}"),
            shell("make test"),
            shell(f"git tag v{version}"),
            shell(f"shipit publish --channel stable {version}"),
        ]
        return won(number, calls, f"Release version {version}")

    [(_, draft)] = preview(map(release, range(6))).proposals
    assert (
        "1. Run `bumper set <version>`.\n2. Run `make test`.\n3. Run `git tag v<version>`.\n4. Run `shipit publish"
        " --channel stable <version>`." in text_of(draft)
    )


@pytest.mark.parametrize(
    "calls",
    [
        [tool("read_file"), tool("edit_file"), tool("run_tests")],
        [shell("cat a.c"), tool("Edit"), shell("make test"), shell("git commit -m x")],
    ],
)
def test_read_edit_test_is_no_skill(calls):
    learned = preview([won(number, calls) for number in range(8)])
    assert (learned.proposals, "any agent does anyway" in learned.declined[0].reason) == ([], True)


def test_tasks_that_end_in_one_call_are_told_apart_by_what_was_asked():
    kinds = {
        "Translate the manual": ["split_text", "convert_part", "join_parts"],
        "Audit the accounts": ["pull_ledger", "match_entries", "flag_gaps"],
    }
    runs = [
        won(2 * n + at, [*map(tool, steps), tool("submit")], f"{task} of {WORDS[n]}")
        for n in range(6)
        for at, (task, steps) in enumerate(kinds.items())
    ]
    found = sorted([name for (name,) in lesson.steps] for lesson in passing_lessons(runs))
    assert found == sorted([*steps, "submit"] for steps in kinds.values())


def test_held_out_runs_that_go_another_way_keep_a_procedure_from_passing():
    _, runs = five_steps(0, 9, stray=0)
    assert passing_lessons([*runs[:6], *({**item, "calls": item["calls"][::-1]} for item in runs[6:])]) == []


def test_a_lookup_that_successes_always_make_is_a_guard_bound_by_argument(hub):
    learn_and_merge(hub, refunds(6))
    assert [decision(hub, *calls) for calls in ([order(1), refund(1)], [order(2), refund(1)], [refund(1)])] == [
        "allow",
        "warn",
        "warn",
    ]


def test_what_sets_failures_apart_is_a_guard_bound_by_result(hub):
    failed = [won(number, [order(number, "pending"), refund(number)], outcome="failure") for number in range(20, 23)]
    draft = learn_and_merge(hub, [*refunds(8), *failed])
    assert "only when `get_order` for the same `order_id` gave `status`: `delivered`" in text_of(draft)
    assert [decision(hub, order(1, status), refund(1)) for status in ("delivered", "pending")] == ["allow", "warn"]


def test_a_state_that_never_varies_or_failed_for_an_outside_cause_is_no_guard(hub):
    outage = tool("send_mail", "503 Service Unavailable")
    failed = [won(number, [order(number), outage], outcome="failure") for number in range(20, 23)]
    learn_and_merge(hub, [*refunds(8), *failed])
    assert decision(hub, order(1, "pending"), refund(1)) == "allow"


def test_order_that_nothing_binds_is_a_guard_only_if_it_sets_failures_apart():
    good = [won(number, [tool("freeze_writes"), tool("swap_tables")]) for number in range(9)]
    failed = [won(number, [tool("swap_tables")], outcome="failure") for number in range(20, 24)]
    assert [[lesson.kind for lesson in passing_lessons(runs)] for runs in (good, good + failed)] == [
        ["procedure"],
        ["procedure", "checkpoint"],
    ]


def test_a_checkpoint_for_a_skill_in_use_is_a_patch_to_it(hub):
    merge(hub, skill("refunds", "1. Call `refund_order`."))
    draft = learn_and_merge(hub, refunds(6, skills=["refunds"]))
    assert (draft.name, draft.lessons[0].kind) == ("refunds", "checkpoint")
    assert decision(hub, refund(1)) == "warn"
    assert hub.gate({"project": "blog", "call": refund(1)}).decision.decision == "allow"


def test_without_outcomes_it_says_what_it_could_learn_and_how_to_give_them():
    learned = preview(refunds(6, outcome="unknown"))
    assert (
        learned.proposals,
        "refund order" in learned.declined[0].reason,
        "--outcomes" in learned.declined[0].reason,
    ) == ([], True, True)


def test_the_demos_playbook_has_three_hard_rules_and_passes_in_a_fresh_clone(hub):
    [(report, draft)] = hub.learn(write_runs(demo.history())).proposals
    rules = text_of(draft).partition("## Hard rules")[2].partition("##")[0].strip().splitlines()
    assert [any(words in rule for rule in rules) for words in ("`verified`: `true`", "Good press", "patent count")] == [
        True
    ] * len(rules)
    git(".", "clone", "-q", "hub", "clone")
    assert (Hub("clone").check(report.proposal.id).verdict, len(report.proposal.cases) <= 10) == ("pass", True)


def test_with_its_outcomes_stripped_the_demo_gives_a_playbook_with_its_pitfall_and_corrections():
    lessons = passing_lessons([{**item, "outcome": "unknown"} for item in demo.history()])
    assert sorted(lesson.kind for lesson in lessons) == ["correction", "correction", "pitfall", "playbook"]


def test_only_the_best_few_proposals_are_open_at_a_time(hub):
    commit(hub, {"hugskill.yaml": "format: 1\nmax_open_proposals: 2\n", "library/skills/x/SKILL.md": page("x")})
    tools = {"alpha": 4, "beta": 8, "gamma": 6}
    runs = [
        run(10 * at + n, [fails(name, "Error: no mode is set"), shell(f"{name} --{name[0]}-mode")])
        for at, (name, times) in enumerate(tools.items())
        for n in range(times)
    ]
    learned = hub.learn(write_runs(runs))
    assert ([draft.name.split("-")[1] for _, draft in learned.proposals], "waits" in learned.declined[0].reason) == (
        ["beta", "gamma"],
        True,
    )
    hub.approve(learned.proposals[0][0].proposal.id)
    assert [draft.name.split("-")[1] for _, draft in hub.learn().proposals] == ["gamma", "alpha"]


def test_a_name_from_the_request_is_an_input_in_every_command():
    def release(number, name):
        commands = [f"bump {name} 1.{number}", f"docker push reg/{name}:v1.{number}", f"helm upgrade {name} --atomic"]
        return run(number, list(map(shell, commands)), task=f"Release {name} at 1.{number}", outcome="success")

    [(_, draft)] = preview([release(number, ["web", "api"][number % 2]) for number in range(8)]).proposals
    steps = "1. Run `bump <name> <version>`.\n2. Run `docker push reg/<name>:v<version>`.\n3. Run `helm upgrade <name>"
    assert (draft.name, steps in text_of(draft)) == ("shop-release", True)


def test_the_steps_that_two_procedures_share_are_no_third():
    def served(number, task, *own):
        names = ["get_order", *own, "send_email"]
        return run(number, [tool(name, order_id=f"W{number}00") for name in names], task=task, outcome="success")

    runs = [served(number, "Cancel my order", "cancel_order") for number in range(0, 18, 2)]
    runs += [served(number, "Change my address", "validate_address", "update_address") for number in range(1, 18, 2)]
    assert sorted(draft.name for _, draft in preview(runs).proposals) == ["shop-cancel-order", "shop-update-address"]
