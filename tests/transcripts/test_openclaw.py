from pathlib import Path

from hugskill.transcripts.files import read_file
from tests.support import read
from tests.transcripts.samples import lines, openclaw_store, pi_call, pi_session, says, summary

TASK = says("user", "Fix the cart")


def test_a_failure_is_read_from_the_flag_or_the_details():
    calls = [*pi_call("a", "no", isError=True), *pi_call("b", "no", details={"exitCode": 2}), *pi_call("c", "Error: 0")]
    [run], _ = read(lines(*pi_session(TASK, *calls, *pi_call("d", "Command aborted", isError=True))))
    assert (run.id, run.host, [state for *_, state in summary(run)]) == ("p1", "openclaw", [False, False, True, "user"])


def test_a_branch_that_the_user_went_back_from_is_left_out():
    call, result = pi_call("kept", "ok")
    [run], _ = read(lines(*pi_session(TASK, *pi_call("undone", "ok"), {**call, "after": 0}, result)))
    assert summary(run) == [("kept", "ok", True)]


def test_an_entrys_type_is_read_in_any_case():
    text = lines(*pi_session(TASK, *pi_call("a", "ok")))
    assert read(text.replace('"type": "message"', '"type": "Message"', 1)) == read(text)


def test_a_damaged_line_does_not_cut_off_what_came_before():
    records = pi_session(TASK, *pi_call("a", "ok"), says("assistant", "Hm"), *pi_call("b", "ok"))
    [run], skipped = read("junk" + lines(*records[:4]) + '{"type": "mess\n' + lines(*records[5:]))
    assert (run.id, run.task, len(run.calls)) == ("p1", "Fix the cart", 2)
    assert [reason[:6] for reason in skipped] == ["line 1", "line 5"]


def test_the_harness_and_its_envelopes_are_not_the_user():
    [run], _ = read(
        lines(
            *pi_session(
                says("user", "A new session was started via /new or /reset. Greet the user."),
                *pi_call("date", "today"),
                says("assistant", "Hello."),
                says(
                    "user",
                    'Sender (untrusted metadata):\n```json\n{"id": 1}\n```\n\n[Sun 2026-03-01 10:00 UTC] Fix the cart',
                ),
                says("assistant", "Fixed."),
                says("assistant", "Reminder sent", provider="openclaw"),
                says("user", "Read HEARTBEAT.md if it exists."),
                says("assistant", "HEARTBEAT_OK"),
            )
        )
    )
    assert (run.task, run.user_messages, run.output, len(run.calls)) == ("Fix the cart", (), "Fixed.", 1)


def test_an_expanded_skill_is_a_skill_and_a_request():
    prompt = '<skill name="deploy" location="/x/SKILL.md">\nSteps\n</skill>\n\nto staging'
    [run], _ = read(lines(*pi_session(says("user", prompt), says("assistant", "Done"))))
    assert (run.task, run.skills) == ("/deploy to staging", ("deploy",))


def test_the_store_gives_the_same_runs_and_names_what_it_cannot_read():
    session, skipped = pi_session(TASK, *pi_call("a", "ok")), []
    openclaw_store(Path("agent.sqlite"), [*session, None])
    assert read_file(Path("agent.sqlite"), skipped) == read(lines(*session))[0]
    assert [item.reason for item in skipped] == ['session "p1": 1 event damaged or over the limit']
