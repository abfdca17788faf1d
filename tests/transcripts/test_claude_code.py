import pytest

from hugskill.runs import UserMessage
from tests.support import Session, read

REJECTED = "The user doesn't want to proceed with this tool use. The tool use was rejected."


def worked_on(task="Fix the cart total"):
    return Session().user(task).bash("ls").says("Done.")


def test_a_session_gives_task_calls_skills_model_and_output():
    session = (
        Session().user("Fix it").calls("Skill", {"skill": "deploy"}, "Launching").bash("make", "Exit code 2", True)
    )
    [run], _ = read(session.calls("Read", {"file_path": "a"}, [{"type": "text", "text": "hi"}]).says("Done.").text)
    assert (run.id, run.task, run.host, run.model, run.skills, run.output) == (
        "s1",
        "Fix it",
        "claude-code",
        "scripted",
        ("deploy",),
        "Done.",
    )
    assert [(call.tool, call.result, call.ok) for call in run.calls[1:]] == [
        ("shell", "Exit code 2", False),
        ("Read", "hi", True),
    ]


def test_a_claim_of_success_is_no_outcome():
    [run], _ = read(Session().user("Fix it").bash("make test").says("All tested, please review.").text)
    assert run.outcome == "unknown"


@pytest.mark.parametrize(
    "request_",
    [
        "Thanks! Please update the changelog",
        "Now rename the module",
        "Add a search box to the header",
        "把按钮改成蓝色",
    ],
)
def test_a_new_task_is_a_new_run(request_):
    runs, _ = read(worked_on().user(request_).bash("pwd").text)
    assert [(run.id, run.session, run.task) for run in runs] == [
        ("s1", "s1", "Fix the cart total"),
        ("s1#2", "s1", request_),
    ]


@pytest.mark.parametrize(
    "remark", ["No, use pnpm here.", "yes please", "Still doesn't work", "thanks!", "The page did not work for me"]
)
def test_a_follow_up_stays_in_its_run(remark):
    [run], _ = read(worked_on().user(remark).bash("pwd").text)
    assert (len(run.calls), run.user_messages) == (2, (UserMessage(0, remark),))


def test_an_answer_or_a_word_after_an_interruption_is_no_new_task():
    session = (
        Session().user("Fix it").bash("ls").says("Which cart do you mean?").user("The one in the header").bash("pwd")
    )
    [run], _ = read(session.user("[Request interrupted by user]").user("Leave the tests alone").bash("id").text)
    assert [said.text for said in run.user_messages] == ["The one in the header", "Leave the tests alone"]


def test_what_the_host_writes_is_not_the_user():
    session = (
        worked_on().user("Caveat: local commands follow", isMeta=True).user("Summary so far", isCompactSummary=True)
    )
    session.user("<command-name>/model</command-name>").user("<local-command-stdout>Set model</local-command-stdout>")
    runs, _ = read(
        session.user("<command-name>/review</command-name><command-args>12</command-args>").bash("git diff").text
    )
    assert [(run.task, run.user_messages) for run in runs] == [("Fix the cart total", ()), ("/review 12", ())]


def test_refused_and_unanswered_calls_are_blocked_and_a_reason_is_a_user_message():
    session = (
        Session()
        .user("Install")
        .bash("npm i", f"{REJECTED} To tell you how to proceed, the user said:\nuse pnpm", True)
    )
    session.bash("sudo x", "This command requires approval", True).bash("sleep 9")
    session.records.pop()
    [run], _ = read(session.text)
    assert [call.blocked for call in run.calls] == ["user", "host", "host"]
    assert run.user_messages == (UserMessage(0, "use pnpm"),)


def test_a_sub_agent_is_its_own_run_with_a_parent():
    side = {"isSidechain": True, "agentId": "a7"}
    runs, _ = read(worked_on().user("Search the docs", **side).bash("grep x", **side).text)
    assert [(run.id, run.parent, len(run.calls)) for run in runs] == [("s1", None, 1), ("s1/agent-a7", "s1", 1)]


def test_a_corrupt_line_costs_only_itself():
    runs, skipped = read("{broken\n" + worked_on().text + '{"type": "assistant", "mess')
    assert len(runs[0].calls) == 1
    assert [reason.split(":")[0] for reason in skipped] == ["line 1", "line 6"]
