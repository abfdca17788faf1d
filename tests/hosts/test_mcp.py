import os
import sys

import pytest

from tests.support import TOKEN, all_objects, merge, skill


def test_the_sdks_client_can_look_ask_and_propose_and_decide_nothing(hub, shop):
    mcp, anyio = pytest.importorskip("mcp"), pytest.importorskip("anyio")
    merge(hub, skill("brew", "Steep it.", description="Use when brewing tea."))
    hub.connect("claude-code", shop)
    note = hub.remember("I prefer tabs for indentation").id
    server = mcp.StdioServerParameters(
        command=sys.executable, args=["-m", "hugskill", "mcp"], cwd=shop, env=dict(os.environ)
    )

    async def talk():
        async with mcp.Client(server) as client:

            async def call(tool, /, **args):
                result = await client.call_tool(tool, args)
                return result.content[0].text if result.is_error else result.structured_content

            tools = {tool.name for tool in (await client.list_tools()).tools}
            assert tools == set(
                "recall load check_call record_run record_outcome remember forget propose_skill propose_tool"
                " reflect_brief reflect_drafts run_tool".split()
            )
            assert (await call("recall", query="brewing tea"))["results"][0]["name"] == "brew"
            assert (await call("load", name="brew", level="stub"))["text"] == "brew: Use when brewing tea."
            assert "Did you mean brew?" in await call("load", name="brow")
            assert (await call("check_call", tool="Bash", args={"command": "rm -rf ~"}))["decision"] == "deny"
            case = await call("record_run", task="Brew", calls=[{"tool": "boil", "result": TOKEN}])
            assert (await call("record_outcome", case=case["id"], outcome="failure"))["outcome"] == "failure"
            assert "Only a person" in await call("record_outcome", case=case["id"], outcome="success")
            assert "needs `tool`" in await call("record_run", task="Brew", calls=[{}])
            assert (await call("remember", text="I prefer spaces for indentation"))["waiting"]
            assert (await call("forget", note=note))["waiting"]
            assert (await call("propose_skill", name="pour", description="Use to pour.", body="Tilt."))[
                "verdict"
            ] == "pass"
            assert "no Skill or Workflow" in await call("load", name="pour")
            assert "refused" in await call("propose_skill", name="../x", description="d", body="b")

    anyio.run(talk)
    assert ([kept.id for kept in hub.notes()], len(hub.requests()), len(hub.proposals())) == ([note], 2, 1)
    assert ([case.project for case in hub.cases()], TOKEN.encode() in all_objects(hub)) == (["shop"], False)
