"""What counts as a person's rule, and what does not."""

import pytest

from benchmarks.plants import shell
from tests.support import passing, run

TASKS = ("Add paging to orders", "Rename the coupon field", "Speed up the search", "Translate the footer")


def told(text, count=2):
    return [run(n, [shell("npm install")], user_messages=[{"after_call": 0, "text": text}]) for n in range(count)]


def asked(*tasks):
    return [run(number, [shell("make")], task=task) for number, task in enumerate(tasks)]


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("No, use pnpm here.", "Use pnpm here."),
        ("No secrets go in the repo.", "No secrets go in the repo."),
        ("Stop using npm instead of pnpm.", "Stop using npm instead of pnpm."),
        ("不要用 npm，请用 pnpm。", "不要用 npm，请用 pnpm."),
        (
            "Never edit the lock file by hand. See:\n| a | Firmware must be flashed |",
            "Never edit the lock file by hand.",
        ),
    ],
)
def test_a_rule_keeps_its_meaning(text, rule):
    assert passing(told(text)) == [rule]


def test_a_prohibition_does_not_count_for_its_opposite():
    runs = [told("No secrets go in the repo.")[0], told("No, secrets go in the repo.")[1]]
    assert passing(runs) == []


@pytest.mark.parametrize(
    "text",
    [
        "No, leave it alone.",
        "No, keep going.",
        "No, use the second option.",
        "Don't commit the fix yet.",
        "不要紧，继续吧。",
        "Login is not possible.",
        "Dark mode is a must",
        "DO NOT HALLUCINATE",
        "Yes. Here is the sheet:\n| step | note |\n|---|---|\n| boot | Firmware must be flashed first |",
        "It prints this\n```\nYou must run the setup script first\n```",
        "Look\n2026-03-01 10:00:01 WARN the token must be renewed",
        "The vendor wrote\n> Never restart the gateway during an update",
        'Their guide says "You must always flash the firmware before the first boot".',
    ],
)
def test_a_reply_a_report_and_pasted_text_are_no_rules(text):
    assert passing(told(text, 4)) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Always use Java 17 here.", "Always use Java 21 here."),
        ("Always run the migrations before the tests.", "Always run the tests before the migrations."),
    ],
)
def test_of_two_rules_that_differ_in_a_detail_only_the_later_holds(old, new):
    assert passing([*told(old), *told(new, 4)[2:]]) == [new]


def test_one_sentence_of_longer_prompts_is_a_rule_typos_and_all():
    endings = ["Always update the changelog before merging."] * 2 + ["Always updtae the chnagelog before merging"]
    runs = asked(*(f"{task}. {ending}" for task, ending in zip(TASKS, reversed(endings), strict=False)))
    assert len(passing(runs[:2])) == 1
    assert passing(runs) == ["Always update the changelog before merging."]


def test_a_direction_that_people_keep_adding_to_one_request_holds_for_that_request():
    runs = asked(*(f"Fix the open issues. Start with {part}. Link each commit to its issue." for part in "abc"))
    assert passing(runs) == ["For requests like “Fix the open issues”: Link each commit to its issue."]


@pytest.mark.parametrize(
    "tasks",
    [
        [f"Do story {n}.\nRead docs/{n}.md first.\nNever ask for confirmation." for n in range(5)],
        [f"{task} {'again ' * n}\n\nYou must not modify the tests." for n in range(3) for task in TASKS],
        ["Update the release notes with the latest changes"] * 5,
        [f"{task}. Commit and push." for task in TASKS],
    ],
    ids=["a script's prompt", "a harness's boilerplate", "a request", "a short request"],
)
def test_what_scripts_send_and_what_people_merely_ask_for_is_no_rule(tasks):
    assert passing(asked(*tasks)) == []


@pytest.mark.parametrize(("unasked", "lessons"), [(0, 1), (6, 0)])
def test_a_switch_that_people_keep_asking_for_is_a_custom_only_if_most_calls_have_it(unasked, lessons):
    wanted = [run(n, [shell("forge pr open --draft")], task=f"{TASKS[n]}, then open a draft PR") for n in range(3)]
    texts = passing([*wanted, *(run(10 + n, [shell("forge pr open")]) for n in range(unasked))])
    assert [text.partition(". ")[0] for text in texts] == [
        "Run `forge pr open` with `--draft`, unless you are told otherwise"
    ] * lessons


def test_a_short_prompt_that_is_resent_and_leads_to_no_call_is_a_probe_and_no_rule():
    prompt = "Answer with the word ready. Never use tables in answers."
    assert passing(asked(prompt, prompt, prompt)) == ["Never use tables in answers."]
    assert passing([run(number, [], task=prompt) for number in range(3)]) == []
