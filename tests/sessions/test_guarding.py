"""`guard`, on plain functions and inside the real frameworks."""

from __future__ import annotations

import asyncio
import inspect
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from decimal import Decimal
from functools import wraps
from typing import Annotated

import pytest
from agents import Agent, RunConfig, RunContextWrapper, Runner, function_tool
from agents.testing import ScriptedModel, assistant_message, function_call
from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import MessagesState, StateGraph
from langgraph.prebuilt import InjectedState, ToolNode, ToolRuntime
from langgraph.types import Command, interrupt

from hugskill import BadInput, guard
from tests.support import ROOT, TOKEN, commit


@dataclass
class Address:
    city: str


@guard
def get_order(order_id: str) -> dict:
    return {"status": "sent"}


@guard
async def refund(order_id: str, to: Address | None = None) -> str:
    """Refund an order.

    Args:
        order_id: Which one.
        to: Where the cheque goes.
    """
    await asyncio.sleep(0)
    return "refunded"


def calls(hub):
    return hub.cases()[-1].run.calls


def test_tools_of_a_module_follow_each_of_many_concurrent_sessions(ruled):
    async def agent(number):
        async with ruled.session(f"Task {number}"):
            if number % 2:
                await asyncio.to_thread(get_order, "A1")
            return await asyncio.gather(refund("A1"), refund(order_id="A1"))

    async def many():
        return await asyncio.gather(*map(agent, range(4)))

    refusal = "[hugskill] looked-up: A1 was not looked up. Call get_order first."
    assert asyncio.run(many()) == [[refusal] * 2, ["refunded"] * 2] * 2
    assert {case.run.task: len(case.run.calls) for case in ruled.cases()} == {f"Task {n}": 2 + n % 2 for n in range(4)}


def test_an_inner_session_hands_back_to_the_outer(hub):
    with hub.session("Outer") as outer:
        with hub.session("Inner") as inner:
            get_order("inner")
        get_order("outer")
        get_order("outer")
    assert [session.case.calls for session in (outer, inner)] == [2, 1]


def test_a_thread_pool_needs_bind_and_says_so(hub):
    with hub.session("Go") as session, ThreadPoolExecutor(2) as pool:
        with pytest.raises(BadInput, match="outside a session, so it did not run"):
            pool.submit(get_order, "A1").result()
        assert list(pool.map(session.bind(get_order), "AB")) == [{"status": "sent"}] * 2
        assert pool.submit(asyncio.run, session.bind(refund)("A")).result() == "refunded"
    assert len(calls(hub)) == 3


def test_rules_see_the_models_arguments_with_their_defaults(ruled):
    class Tools:
        @guard(name="credit", ignore=["db"])
        def give(self, db, items, amount=Decimal(900), note=None, **more):
            items.clear()
            return "given"

    with ruled.session("Go"):
        assert "Too much." in Tools().give(object(), [])
        assert Tools().give(object(), ["a"], Decimal("9.5"), why="late") == "given"
    assert calls(ruled)[1][:2] == ("credit", {"items": ["a"], "amount": 9.5, "why": "late"})


def test_a_refusal_can_take_the_form_that_the_caller_needs(ruled):
    with ruled.session("Go"):
        assert guard(lambda: "sent", name="cancel", on_refusal=lambda ruling: ruling.decision)() == "deny"


def test_an_exception_is_recorded_and_goes_on_and_its_fix_comes_with_the_next_result(taught):
    @guard
    def bash(command):
        raise subprocess.CalledProcessError(127, command, stderr="sh: 1: jest: not found")

    with taught.session("Fix it", "shop"):
        assert "This is only a warning" in bash("jest a.js")
        with pytest.raises(subprocess.CalledProcessError):
            bash("jest a.js")
        assert "About the earlier call of bash: This error is known here." in get_order("A1")["hugskill"]
    assert calls(taught)[1].failed
    assert calls(taught)[2].result == {"status": "sent"}


def test_a_caught_exception_reaches_the_model_redacted_and_with_its_fix(taught):
    @guard(catch=subprocess.CalledProcessError)
    def bash(command):
        raise subprocess.CalledProcessError(127, f"{command} {TOKEN}", stderr="sh: 1: jest: not found")

    with taught.session("Fix it", "shop"):
        bash("jest a.js")
        text = bash("jest a.js")
    assert text.startswith("Error: sh: 1: jest: not found")
    assert "This error is known here." in text
    assert TOKEN not in text


@pytest.mark.parametrize(
    ("result", "ok"), [("Error: no", False), ({"error": "no"}, False), ({"exit_code": 0}, True), (Address("x"), True)]
)
def test_a_result_is_returned_as_it_is_and_says_whether_the_call_worked(hub, result, ok):
    with hub.session("Go"):
        assert guard(lambda: result, name="tool")() is result
    assert calls(hub)[0].ok is ok


def test_an_object_that_breaks_a_rule_reaches_the_model_with_the_warning(ruled):
    with ruled.session("Go"):
        text = guard(lambda: Address("Oslo"), name="get_order")()
    assert text.startswith('{"city": "Oslo"}\n<hugskill>\nDo not rely on this result.')


def test_a_cancelled_call_is_no_failure(hub):
    async def agent():
        async with hub.session("Go"):
            with pytest.raises(asyncio.CancelledError):
                await asyncio.create_task(wait())

    @guard
    async def wait():
        asyncio.current_task().cancel()
        await asyncio.sleep(60)

    asyncio.run(agent())
    assert calls(hub)[0].blocked == "host"


def test_a_tool_that_outlasts_its_session_still_returns(hub, caplog):
    with hub.session("Go") as session:
        assert guard(lambda: session.close() and "late", name="slow")() == "late"
    assert "A call of slow is not recorded." in caplog.text


@pytest.mark.parametrize(("wrong", "said"), [("refund", "takes a function"), (lambda: (yield), "yields")])
def test_what_cannot_be_guarded_is_refused_at_once(wrong, said):
    with pytest.raises(BadInput, match=said):
        guard(wrong)


def test_both_frameworks_build_the_same_schema_as_without_the_guard():
    bare = refund.__wrapped__
    assert inspect.iscoroutinefunction(refund)
    for field in ("name", "description", "params_json_schema"):
        assert getattr(function_tool(refund), field) == getattr(function_tool(bare), field)
    ours, theirs = (convert_to_openai_tool(tool(one, parse_docstring=True)) for one in (refund, bare))
    assert ours == theirs
    assert "Which one." in str(ours)


def test_the_agents_sdk_runs_parallel_calls_within_a_limit_and_its_context_is_not_kept(ruled):
    @function_tool
    @guard
    def pay(context: RunContextWrapper[str], to: Address) -> str:
        return context.context

    at_once = [function_call("pay", {"to": {"city": "Oslo"}}, call_id=name) for name in "abcd"]
    agent = Agent(name="Payer", model=ScriptedModel([at_once, [assistant_message("Done.")]]), tools=[pay])

    async def run():
        async with ruled.session("Pay"):
            await Runner.run(agent, "Pay", context="paid", run_config=RunConfig(tracing_disabled=True))

    asyncio.run(run())
    assert [call.args for call in calls(ruled)] == [{"to": {"city": "Oslo"}}] * 4
    assert [call.result for call in calls(ruled) if not call.blocked] == ["paid"] * 2


@pytest.mark.parametrize("is_async", [False, True])
def test_a_graph_that_waits_for_a_person_has_not_failed_and_its_state_is_not_kept(hub, is_async):
    @guard
    def ask(question: str, state: Annotated[dict, InjectedState], config: RunnableConfig, runtime: ToolRuntime) -> str:
        """Ask the user."""
        return interrupt(question)

    graph = StateGraph(MessagesState).add_node("tools", ToolNode([ask])).set_entry_point("tools")
    graph, config = graph.compile(InMemorySaver()), {"configurable": {"thread_id": "1"}}
    asking = AIMessage("", tool_calls=[{"name": "ask", "args": {"question": "Sure?"}, "id": "a"}])
    with hub.session("Ask"):
        for given in ({"messages": [asking]}, Command(resume="Yes")):
            asyncio.run(graph.ainvoke(given, config)) if is_async else graph.invoke(given, config)
    assert [call.args for call in calls(hub)] == [{"question": "Sure?"}] * 2
    assert [call.blocked or call.result for call in calls(hub)] == ["host", "Yes"]


@pytest.mark.parametrize("name", ["with_openai_agents.py", "with_langgraph.py"])
def test_an_example_is_refused_mends_its_way_and_is_the_one_in_the_manual(hub, name):
    commit(hub, {"ontology/shop.yaml": (ROOT / "examples/shop/shop.yaml").read_text()})
    example, env = ROOT / "examples" / name, {**os.environ, "HUGSKILL_HUB": str(hub.path)}
    refusal, _, done = subprocess.check_output([sys.executable, example], env=env, text=True).splitlines()
    assert refusal.startswith("[hugskill] SHOP-001: Only a delivered order can be refunded.")
    assert done == "Refunded A1."
    assert [call.blocked or call.tool for call in calls(hub)] == ["hugskill", "get_order", "refund"]
    agent = example.read_text().split('"""\n\n', 1)[1].partition("\n\nif __name__")[0]
    assert f"```python\n{agent}```" in (ROOT / "docs/python.md").read_text()


def test_an_async_tool_under_a_plain_decorator_is_recorded_when_it_has_run(hub):
    async def verify():
        raise ValueError("unknown")

    guarded = guard(wraps(verify)(lambda: verify()))
    with hub.session("Verify it.") as session, pytest.raises(ValueError, match="unknown"):
        asyncio.run(guarded())
    assert [call.ok for case in hub.cases() if case.id == session.case.id for call in case.run.calls] == [False]
