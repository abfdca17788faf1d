import pytest

from benchmarks.plants import fails, shell, tool
from tests.support import merge, preview, run, skill, text_of, write_runs


def told(number, text, calls=None, **fields):
    calls = calls or [shell("npm install"), shell("pnpm install")]
    return run(number, calls, user_messages=[{"after_call": 0, "text": text}], **fields)


def test_what_users_say_in_two_sessions_is_a_hard_rule_in_their_words_with_the_cases(hub):
    [(report, draft)] = hub.learn(write_runs([told(1, "No, use pnpm here."), told(2, "no - use pnpm")])).proposals
    assert (report.verdict, "**Use pnpm here.**" in text_of(draft)) == ("pass", True)
    assert all(case.id in text_of(draft) for case in hub.cases())
    hub.approve(report.proposal.id)
    assert hub.learn(write_runs([told(3, "No, use pnpm.")])).proposals == []


def test_one_session_is_not_enough_however_often_it_is_said():
    learned = preview([told(number, "No, use pnpm here.", session="s") for number in range(4)])
    assert (learned.proposals, "needs one more" in learned.declined[0].reason) == ([], True)


@pytest.mark.parametrize(
    "text",
    [
        "No, that's all, thank you!",
        "No, I don't want insurance.",
        "Use the gift card to pay.",
        "No, it still does not work.",
        "Yes, go ahead.",
        "Don't worry about it.",
        "No, use staging this time.",
        "Don't deploy, the launch has been postponed.",
    ],
)
def test_what_a_user_wants_just_this_once_is_no_rule(text):
    assert preview([told(number, text, [tool("lookup")]) for number in range(4)]).proposals == []


def test_a_rule_that_users_have_since_reversed_is_dropped():
    said = ["No, use pnpm here."] * 2 + ["No, use bun, not pnpm."] * 2
    [(_, draft)] = preview([told(number, text) for number, text in enumerate(said)]).proposals
    assert [lesson.summary for lesson in draft.lessons] == ["Use bun, not pnpm"]


@pytest.mark.parametrize(
    ("first", "decision"), [(shell("npm install", blocked="user"), "warn"), (shell("npm install"), "allow")]
)
def test_it_has_a_guard_only_if_the_corrected_call_had_not_worked(hub, first, decision):
    [(report, _)] = hub.learn(
        write_runs([told(number, "use pnpm here", [first, shell("pnpm install")]) for number in range(2)])
    ).proposals
    hub.approve(report.proposal.id)
    assert hub.gate({"project": "shop", "call": shell("npm ci")}).decision.decision == decision


def test_one_failure_is_evidence_for_one_proposal():
    calls = [fails("npm install", "npm error unsupported lock file"), shell("pnpm install")]
    [(_, draft)] = preview([told(number, "No, use pnpm here.", calls) for number in range(5)]).proposals
    assert [lesson.kind for lesson in draft.lessons] == ["pitfall", "correction"]


def test_it_goes_into_the_skill_that_was_in_use(hub):
    merge(hub, skill("setup", "## Hard rules\n\n- Be brief.\n\n## Steps\n\n1. Install."))
    [(_, draft)] = hub.learn(
        write_runs([told(number, "Never commit the lock file.", skills=["setup"]) for number in range(2)])
    ).proposals
    assert "- Be brief.\n- **Never commit the lock file.**" in text_of(draft)


@pytest.mark.parametrize(
    ("first", "second", "agree"),
    [
        ("Use tabs in Go files, not spaces.", "No, use spaces in Go files, not tabs.", False),
        ("Always lint before the tests.", "Always lint after the tests.", False),
        ("Never refund more than 50 dollars.", "Never refund more than 500 dollars.", False),
        ("Never push straight to main.", "Do not push directly to main", True),
        ("Amounts must be in cents.", "I told you, amounts go in cents", True),
    ],
)
def test_two_users_make_a_rule_only_if_they_agree(first, second, agree):
    assert bool(preview([told(1, first), told(2, second)]).proposals) == agree
