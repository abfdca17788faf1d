"""What hugskill's hooks leave in each host's transcript, and which Skills were loaded."""

import pytest

from tests.support import Session, read
from tests.transcripts.samples import codex_call, codex_says, exited, hermes_call, hermes_session, lines, rollout, says

DENIED = "[hugskill] R1: Use tools/verify."
ADDED = "<hugskill>\nA lesson\n</hugskill>"


def claude(result, error, task="Fix the cart", then="Thanks"):
    return Session().user(task).bash("jest", result, error).says("Done.").user(then).text


def codex(output, then="Thanks"):
    return lines(*rollout(*codex_call("a", "exec_command", {"cmd": "jest"}, output), codex_says("user", then)))


def hermes(result, then="Thanks"):
    return hermes_session(says("user", "Fix the cart"), *hermes_call("jest", result), says("user", then))


@pytest.mark.parametrize(
    ("content", "blocked"),
    [
        (claude(f"PreToolUse:Bash hook error: {DENIED}", True), "hugskill"),
        (claude(DENIED, True), "hugskill"),
        (claude("PreToolUse:Bash hook error: another hook", True), "host"),
        (claude(f"PreToolUse:Bash hook error: {DENIED}", False), None),
        (claude(f"Exit code 1\nhook error: {DENIED}", True), None),
        (codex(f"Command blocked by PreToolUse hook: {DENIED}"), "hugskill"),
        (codex("Command blocked by PreToolUse hook: another hook"), "host"),
        (codex(exited(1, f"Command blocked by PreToolUse hook: {DENIED}")), None),
        (hermes({"error": DENIED}), "hugskill"),
        (hermes({"output": DENIED, "exit_code": 1, "error": None}), None),
    ],
)
def test_a_denied_call_is_blocked_and_one_that_printed_a_denial_is_not(content, blocked):
    [run], _ = read(content)
    assert run.calls[0].blocked == blocked


@pytest.mark.parametrize(
    "content",
    [
        claude(f"ok\n{ADDED}", False, f"{ADDED}\nFix the cart", f"Stop hook feedback:\n{DENIED}"),
        claude("ok", False, then=ADDED),
        codex(exited(0, f"ok\n{ADDED}"), f'<hook_prompt hook_run_id="stop:0">{DENIED}</hook_prompt>'),
        hermes(f'{{"output": "ok", "exit_code": 0}}\n{ADDED}', DENIED),
    ],
)
def test_what_a_hook_added_is_neither_the_user_nor_a_result(content):
    [run], _ = read(content)
    assert (run.task, run.user_messages, run.calls[0].result) == ("Fix the cart", (), "ok")


def test_a_user_who_quotes_the_hook_is_still_the_user():
    [run], _ = read(claude("ok", False, then=f"Why does the hook say {DENIED}"))
    assert [said.text for said in run.user_messages] == [f"Why does the hook say {DENIED}"]


@pytest.mark.parametrize(
    ("tool", "args", "skills"),
    [
        ("mcp__hugskill__load", {"name": "deploy"}, ("deploy",)),
        ("mcp__other__load", {"name": "deploy"}, ()),
        ("Read", {"file_path": "C:\\shop\\.claude\\skills\\deploy\\SKILL.md"}, ("deploy",)),
        ("Write", {"file_path": ".claude/skills/deploy/SKILL.md"}, ()),
        ("Bash", {"command": "sed -n 1,80p .agents/skills/ops/a/SKILL.md; cd skills/b && cat SKILL.md"}, ("a", "b")),
        ("Bash", {"command": "sed -i s/a/b/ skills/a/SKILL.md; ls skills/b/SKILL.md; cat skills/*/SKILL.md"}, ()),
        ("Bash", {"command": "cat > skills/a/SKILL.md <<EOF\nhugskill show b\nEOF"}, ()),
        ("Bash", {"command": "hugskill --hub ../hub show deploy --json | head"}, ("deploy",)),
        ("Bash", {"command": "hugskill show case-0123456789ab"}, ()),
    ],
)
def test_a_skill_is_loaded_by_a_call_that_shows_it_and_works(tool, args, skills):
    [worked], _ = read(Session().user("Ship").calls(tool, args, "Steps").text)
    [failed], _ = read(Session().user("Ship").calls(tool, args, "No such Skill", True).text)
    assert (worked.skills, failed.skills) == (skills, ())


def test_a_slash_command_that_injects_a_skill():
    session = Session().user("<command-name>/deploy</command-name>\n<command-args>to staging</command-args>")
    [run], _ = read(session.user("Base directory for this skill: /x/deploy\n\nSteps", isMeta=True).says("Done.").text)
    assert (run.task, run.skills) == ("/deploy to staging", ("deploy",))
