from tests.support import read
from tests.transcripts.samples import says, summary


def use(name, kind="tool_use"):
    return {"type": kind, "id": name, "name": name, "input": {"city": "Oslo"}}


def result(name, content, kind="tool_result", **fields):
    return {"type": kind, "tool_use_id": name, "content": content, **fields}


def test_results_are_paired_by_id_also_for_the_providers_own_tools():
    messages = [
        says("user", "Plan a trip"),
        says("assistant", [use("search", "server_tool_use"), use("rain"), use("wind")]),
        says(
            "user", [result("wind", "Gale"), result("rain", "Down", is_error=True), {"type": "text", "text": "Use km"}]
        ),
        says(
            "assistant",
            [result("search", {"type": "search_error"}, "search_tool_result"), {"type": "text", "text": "Go."}],
        ),
    ]
    [run], _ = read({"model": "m", "system": "Be brief", "messages": messages})
    assert summary(run) == [
        ("search", '{"type": "search_error"}', False),
        ("rain", "Down", False),
        ("wind", "Gale", True),
    ]
    assert (run.task, run.user_messages, run.output, run.model) == ("Plan a trip", ((2, "Use km"),), "Go.", "m")
    assert (read(messages)[0], run.system_prompt) == ([run._replace(model=None, system_prompt=None)], "Be brief")
