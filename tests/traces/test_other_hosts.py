"""The tools of Copilot CLI, Gemini CLI and OpenCode mean what Claude Code's do."""

import pytest

from hugskill.runs import Call
from hugskill.traces import activity
from hugskill.traces.achievements import name_of
from hugskill.traces.steps import Step, own_files


@pytest.mark.parametrize(
    ("call", "is_an_edit"),
    [
        (Call("create", {"path": "a.py", "file_text": "x"}), True),
        (Call("replace", {"file_path": "a.py", "old_string": "x", "new_string": "y"}), True),
        (Call("replace", {"order": 7}), False),
    ],
)
def test_create_and_replace_are_edits_only_of_files(call, is_an_edit):
    assert activity.edits(call) == is_an_edit


@pytest.mark.parametrize("args", [{"path": "/a/try.py", "file_text": "x"}, {"filePath": "/a/try.py", "content": "x"}])
def test_a_file_that_the_agent_wrote_is_its_own(args):
    assert own_files([Step(0, Call("write", args), None, ("write",), ("write",), edits=True)]) == {"try.py"}


@pytest.mark.parametrize(("tool", "key"), [("task", "agent_type"), ("invoke_agent", "agent_name")])
def test_a_sub_agent_is_named_by_its_kind(tool, key):
    def named(call):
        return name_of(Step(0, call, None, (call.tool,), (call.tool,)))

    assert named(Call(tool, {key: "reviewer"})) == named(Call("Task", {"subagent_type": "reviewer"}))
