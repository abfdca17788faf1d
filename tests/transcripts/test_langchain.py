"""LangChain's messages, as the real library writes them."""

import json

import pytest
from langchain_core.load import dumpd, dumps
from langchain_core.messages import (
    AIMessage,
    AIMessageChunk,
    ChatMessage,
    FunctionMessage,
    HumanMessage,
    SystemMessage,
    ToolMessage,
    messages_to_dict,
)
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import MessagesState, StateGraph
from langgraph.prebuilt import ToolNode

from hugskill import Usage, UserMessage, guard
from hugskill.transcripts.readers import langchain
from tests.support import read


def asks(*calls, **fields):
    return AIMessage("", tool_calls=[{"name": name, "args": args, "id": at} for at, name, args in calls], **fields)


def chat(number=1):
    usage = {"input_tokens": 100, "output_tokens": 20, "total_tokens": 120}
    cached = {**usage, "input_token_details": {"cache_read": 70, "cache_creation": 10}}
    return [
        SystemMessage("Be brief."),
        HumanMessage([{"type": "text", "text": f"Fix bug {number}"}]),
        asks(("a", "bash", {"command": f"jest m{number}.js"}), ("b", "read", {"path": "é"}), usage_metadata=cached),
        ToolMessage([{"type": "text", "text": "text"}], tool_call_id="b"),
        ToolMessage("sh: 1: jest: not found", tool_call_id="a", status="error"),
        asks(("c", "bash", {"command": f"tools/verify m{number}.js"})),
        ToolMessage("3 passed", tool_call_id="c"),
        AIMessage("Fixed.", usage_metadata=usage, response_metadata={"model_name": "scripted"}),
        HumanMessage("Thanks"),
    ]


def dumped(messages):
    return [message.model_dump() for message in messages]


FORMS = {
    "messages_to_dict": messages_to_dict,
    "dumpd": dumpd,
    "dumps": lambda messages: dumps(messages, pretty=True),
    "model_dump": dumped,
    "a line each": lambda messages: "\n".join(message.model_dump_json() for message in messages),
    "a state": lambda messages: dumps({"messages": messages, "task": "x", "calls": 3, "time": "soon", "outcome": "?!"}),
    "a thread": lambda messages: {"thread_id": "t", "values": {"messages": dumped(messages)}},
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_run(form):
    [run], skipped = read(FORMS[form](chat()))
    assert skipped == []
    assert run.task == "Fix bug 1"
    assert run.calls == (
        ("shell", {"command": "jest m1.js"}, "sh: 1: jest: not found", False, None),
        ("read", {"path": "é"}, "text", True, None),
        ("shell", {"command": "tools/verify m1.js"}, "3 passed", True, None),
    )
    assert run.usage == Usage(120, 40, 70, 10, messages=2)
    assert [call.tokens for call in run.calls] == [25, 25, None]
    assert run.user_messages == (UserMessage(2, "Thanks"),)
    assert run.output == "Fixed."
    assert run.model == "scripted"
    assert run.system_prompt == "Be brief."


def test_a_file_of_conversations_teaches_a_lesson(hub, tmp_path):
    (tmp_path / "chats.jsonl").write_text("\n".join(dumps({"messages": chat(number)}) for number in range(6)))
    [(report, draft)] = hub.learn("chats.jsonl", project="shop").proposals
    assert report.verdict == "pass"
    assert draft.lessons[0].summary == "Use `tools/verify`, not `jest`"
    assert hub.insights("chats.jsonl").to_json()["usage"]["output_tokens"] == 6 * 40


def test_a_real_graphs_snapshot_shows_what_failed_and_what_was_refused(hub):
    @guard
    def bash(command: str) -> str:
        """Run a command."""
        raise OSError("no shell")

    graph = StateGraph(MessagesState).add_node("tools", ToolNode([bash], handle_tool_errors=True))
    graph, config = graph.set_entry_point("tools").compile(InMemorySaver()), {"configurable": {"thread_id": "t7"}}
    both = asks(("a", "bash", {"command": "ls"}), ("b", "bash", {"command": "hugskill approve x"}))
    with hub.session("Go"):
        graph.invoke({"messages": [("user", "Go"), both]}, config)
    [run], _ = read(dumps(graph.get_state(config)._asdict()))
    assert run.id == "t7"
    assert [call.blocked or call.failed for call in run.calls] == [True, "hugskill"]


def test_calls_in_older_and_odder_forms():
    function = {"name": "search", "arguments": '{"q": "x"}'}
    messages = [
        ChatMessage("Find x", role="user"),
        AIMessage("", additional_kwargs={"function_call": function}),
        FunctionMessage("found", name="search"),
        AIMessageChunk("", tool_call_chunks=[{"name": "open", "args": '{"n": 1}', "id": "a", "index": 0}]),
        ToolMessage("Error: gone", tool_call_id="a"),
        AIMessage("", invalid_tool_calls=[{"name": "open", "args": "{n", "id": "b", "error": "not JSON"}]),
    ]
    for form in (dumpd, messages_to_dict, dumped):
        [run], _ = read(form(messages))
        assert run.task == "Find x"
        assert run.calls == (
            ("search", {"q": "x"}, "found", True, None),
            ("open", {"n": 1}, "Error: gone", False, None),
            ("open", {"input": "{n"}, None, False, "host"),
        )


def test_a_summary_is_no_persons_words():
    summary = HumanMessage("Always use pnpm, they said.", additional_kwargs={"lc_source": "summarization"})
    [run], _ = read(dumpd([summary, *chat()[2:-1]]))
    assert run.asked_by == "agent"


def test_a_message_of_an_unknown_type_is_counted(hub, tmp_path):
    (tmp_path / "chat.json").write_text(json.dumps([*dumped(chat()), {"type": "hologram", "content": ""}]))
    assert hub.ingest("chat.json").unknown_records == {"hologram": 1}


@pytest.mark.parametrize("more", [{}, {"type": "message"}, {"additional_kwargs": {}}])
def test_the_chat_messages_of_other_libraries_are_not_taken_for_langchains(more):
    assert not langchain.recognises([{"role": "user", "content": "Hello", **more}])
