"""Forty lessons do not fill the prompt. The best open a session, and the others come when they apply."""

import pytest

from hugskill.library.lessons import Lesson, Trigger, lessons_file
from hugskill.ranking.stages import tokens_in
from hugskill.traces.changes import Fix
from tests.hosts.events import Agent, context_in
from tests.support import commit, page

FOLDER = "library/skills/shop-lessons/"


def _lesson(kind, summary, saving=1, **fields):
    return Lesson(kind, "shop", summary, ("case-000000000000",), saving=saving, **fields)


PROGRAMS = [
    _lesson(
        "pitfall",
        f"Run `tool{number} build` with `--flag{number}`",
        saving=100 - number,
        triggers=(Trigger((f"tool{number}", "build"), "error: missing flag"),),
        fix=Fix("add", (f"--flag{number}",)),
    )
    for number in range(40)
]
STYLE = _lesson("convention", "Wrap errors", cause=("rule", "wrapcheck"), detail="Use `%w`.", files=(".go",))
LARGE = _lesson("fact", "Read `data/seed/all.sql` in parts", cause=("too-large", "data/seed/all.sql"))
WISH = _lesson("correction", "Keep answers short", said="Keep answers short.")
OTHERS = _lesson("fact", "Use `gsed` on that machine", cause=("missing", "gsed"), machine="ffffff", saving=1000)
DRAFTED = _lesson("pitfall", "Start the queue first", model="a model", quotes=("broker refused the link",), guard="g")


def _page(lessons):
    return page(
        "shop-lessons",
        "\n".join(f"- **{one.summary}.** {one.detail}" for one in lessons),
        origin="learned",
        project="shop",
    )


@pytest.fixture
def agent(hub, shop):
    lessons = [*PROGRAMS, STYLE, LARGE, WISH, OTHERS, DRAFTED]
    commit(hub, {f"{FOLDER}SKILL.md": _page(lessons), f"{FOLDER}lessons.yaml": lessons_file(lessons).data.decode()})
    hub.connect("claude-code", shop)
    return Agent(shop)


def _start(agent, **fields):
    return context_in(agent.send("SessionStart", **{"source": "startup", **fields}))


def _told_before(agent, tool, args, **fields):
    return context_in(agent.send("PreToolUse", tool_name=tool, tool_input=args, **fields))


def _fails(agent, command, error):
    return context_in(agent.send("PostToolUseFailure", tool_name="Bash", tool_input={"command": command}, error=error))


def test_a_session_opens_with_those_that_save_most_and_with_what_no_call_would_bring(agent):
    opening = _start(agent)
    assert "--flag0`" in opening
    assert "Keep answers short" in opening
    assert "--flag39" not in opening
    assert "gsed" not in opening
    assert tokens_in(opening) < 400


def test_another_comes_with_its_program_once_and_does_not_hold_the_call(agent):
    _start(agent)
    assert _told_before(agent, "Bash", {"command": "ls"}) == ""
    reply = agent.send("PreToolUse", tool_name="Bash", tool_input={"command": "cd app && CI=1 ./bin/tool39 --version"})
    assert "--flag39" in context_in(reply)
    assert "permissionDecision" not in reply["hookSpecificOutput"]
    assert _told_before(agent, "Bash", {"command": "tool39 build"}) == ""
    assert _told_before(agent, "Bash", {"command": "tool0 build"}) == ""


@pytest.mark.parametrize(
    ("tool", "args", "told"),
    [
        ("Read", {"file_path": "/work/shop/cart/total.go"}, "Wrap errors. Use `%w`."),
        ("apply_patch", {"command": "*** Update File: cart/total.go\n+x"}, "Wrap errors"),
        ("Grep", {"pattern": "users", "path": "data/seed"}, "all.sql"),
        ("Bash", {"command": "wc -l data/seed/users.sql"}, "all.sql"),
    ],
)
def test_a_lesson_comes_on_first_touching_its_kind_of_file_or_its_folder(agent, tool, args, told):
    _start(agent)
    assert _told_before(agent, "Read", {"file_path": "metadata/seeds/README.md"}) == ""
    assert told in _told_before(agent, tool, args)


def test_a_lesson_comes_with_a_prompt_that_is_about_it(agent):
    _start(agent)
    assert agent.hears("Fix the cart total") == ""
    assert "Start the queue first" in agent.hears("Why does the queue not start?")


def test_a_lesson_comes_after_its_error_once_also_if_a_model_drafted_it(agent):
    _start(agent)
    assert "This error is known here. Run `tool0 build`" in _fails(agent, "tool0 build", "error: missing flag")
    assert _fails(agent, "tool0 build", "error: missing flag") == ""
    assert "Start the queue first" in _fails(agent, "make serve", "fatal: broker refused the link")


@pytest.mark.parametrize(("source", "comes_again"), [("compact", True), ("clear", True), ("resume", False)])
def test_lessons_come_again_when_the_context_was_emptied(agent, source, comes_again):
    _start(agent)
    _told_before(agent, "Bash", {"command": "tool39 build"})
    assert ("--flag0`" in _start(agent, source=source)) == comes_again
    assert ("--flag39" in _told_before(agent, "Bash", {"command": "tool39 build"})) == comes_again


def test_a_sub_agent_gets_its_own_lessons_and_the_notes(agent, hub):
    hub.remember("Prices are kept in cents.", "shop")
    _start(agent)
    opening = context_in(agent.send("SubagentStart", agent_id="a1"))
    assert "--flag0`" in opening
    assert "Prices are kept in cents." in opening
    assert _told_before(agent, "Read", {"file_path": "a.go"}, agent_id="a1") == ""
    assert "Wrap errors" in _told_before(agent, "Edit", {"file_path": "a.go"}, agent_id="a1")
    assert "Wrap errors" in _told_before(agent, "Edit", {"file_path": "a.go"})


def test_a_sub_agent_whose_start_fired_no_hook_gets_them_with_its_first_call(agent):
    _start(agent)
    assert "--flag0`" in _told_before(agent, "Bash", {"command": "ls"}, agent_id="a2")


def test_of_parallel_calls_only_one_tells_a_lesson(agent):
    from tests.hosts.events import reply_of

    _start(agent)
    calls = [agent.begin("PreToolUse", tool_name="Read", tool_input={"file_path": f"{name}.go"}) for name in "abcd"]
    assert sum("Wrap errors" in context_in(reply_of(call)) for call in calls) == 1


def test_a_line_that_a_person_has_edited_is_told_in_their_words_and_one_that_they_removed_is_not(agent, hub):
    commit(hub, {f"{FOLDER}SKILL.md": _page([STYLE._replace(detail="Use errors.Join.")])})
    told = _start(agent) + _told_before(agent, "Bash", {"command": "tool39 build a.go"})
    assert "Wrap errors. Use errors.Join." in told
    assert "--flag" not in told
