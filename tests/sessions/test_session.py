"""A session of a team's own agent: what it allows, what it tells, and what it keeps."""

import asyncio
import json
import re
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from hugskill import BadInput, Hub, HugskillError, Usage, UserMessage
from hugskill.cases.system_prompts import system_prompt_of
from hugskill.git.store import Store
from hugskill.hook.main import answer
from tests.support import ROOT, TOKEN, all_objects, commit, git, merge, skill, write_runs

ORDER = {"order_id": "A1"}
JEST, NOT_FOUND = {"command": "jest spec/a.js"}, "sh: 1: jest: not found"
BROKEN = {"ontology/broken.yaml": "constraints: [{id: X, tool: launch, require: 'args.'}]"}


def kept(hub):
    [case] = hub.cases()
    return case.run


def work(hub, number):
    """An agent that runs `jest` unless its prompt says otherwise. Returns its prompt and how many calls failed."""
    with hub.session(f"Fix bug {number}", project="shop") as session:
        prompt, failed = session.context, 0
        for program in ["tools/verify"] if "tools/verify" in prompt else ["jest", "tools/verify"]:
            args = {"command": f"{program} spec/m{number}.js"}
            if session.check("bash", args).allowed:
                session.record("bash", args, NOT_FOUND if program == "jest" else "3 passed", ok=program != "jest")
                failed += program == "jest"
    return prompt, failed


def test_sessions_teach_a_lesson_that_holds_until_it_is_rolled_back(hub):
    assert [work(hub, number) for number in range(5)] == [("", 1)] * 5
    [(report, _)] = hub.learn(queued=True).proposals
    assert report.verdict == "pass"
    assert work(hub, 5) == ("", 1)

    hub.approve(report.proposal.id)
    prompt, failed = work(hub, 6)
    assert "use `tools/verify`, not `jest`." in prompt.lower()
    assert failed == 0
    assert hub.cases()[-1].run.offered == (report.proposal.id,)
    with hub.session("Fix bug 7", project="shop") as session:
        assert "`jest` fails here" in session.check("shell", JEST).message
        hub.rollback(report.proposal.id)
        assert session.check("shell", {"command": "jest spec/b.js"}).findings == ()
    assert work(hub, 8) == ("", 1)


def test_the_run_has_all_that_the_session_was_told(hub):
    with hub.session("Fix it", "shop", id="r1", session="chat-7", model="m", system_prompt="Be brief.") as session:
        session.user_said("The cart, I mean.")
        session.record("read", '{"path": "a"}', "text", seconds=1.5)
        session.record("delete", {"path": "a"}, blocked="user")
        session.user_said("No, keep it.")
        session.spend(100, 10)
        session.spend(5, 20, cache_read_tokens=100)
        session.check_output("Done.")
        session.outcome = "success"
    run = kept(hub)
    assert session.case == hub.cards()[0]
    assert run._asdict().items() >= {"id": "r1", "session": "chat-7", "model": "m", "output": "Done."}.items()
    assert run.outcome == "success"
    assert run.calls == (("read", {"path": "a"}, "text", True, None), ("delete", {"path": "a"}, None, False, "user"))
    assert run.calls[0].seconds == 1.5
    assert run.user_messages == (UserMessage(-1, "The cart, I mean."), UserMessage(1, "No, keep it."))
    assert run.usage == Usage(105, 30, 100, 0, messages=2)
    assert run.time <= run.ended
    assert system_prompt_of(Store.open(hub.path), "shop") == "Be brief."


def test_the_project_is_that_of_the_working_directory(hub, shop, monkeypatch):
    monkeypatch.chdir(shop)
    assert hub.session("Fix it").close().project == "shop"


def test_a_refused_call_is_kept_as_blocked_and_only_once(ruled):
    with ruled.session("Refund A1") as session:
        ruling = session.check("refund", ORDER)
        session.record("refund", ORDER, ruling.message, ok=False)
        session.record("get_order", ORDER, {"status": "sent"})
        assert session.check("refund", ORDER)
    assert not ruling
    assert ruling.message == "[hugskill] looked-up: A1 was not looked up. Call get_order first."
    assert [call.blocked for call in kept(ruled).calls] == ["hugskill", None]


def test_each_call_gets_the_words_that_the_hook_gives(ruled):
    calls = [
        *[("refund", ORDER)] * 3,
        *[("email", {"to": "a"})] * 2,
        ("email", {"to": "b"}),
        *[("pay", {"to": name}) for name in "abc"],
        ("wire", {"sum": 1}),
        ("peek", {}),
        ("cancel", {}),
        ("Bash", {"command": "cd x && hugskill approve y"}),
        ("Bash", {"command": "git push --force origin main"}),
        ("Bash", {"command": "ls"}),
    ]

    def by_the_hook(at, tool, args):
        event = {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": args, "tool_use_id": str(at)}
        reply = answer(["claude-code"], str(ruled.path), json.dumps({**event, "session_id": "s"}).encode())
        return reply["hookSpecificOutput"]["permissionDecisionReason"] if reply else ""

    with ruled.session("Help") as session:
        ours = [session.check(tool, args).message for tool, args in calls]
    assert ours == [by_the_hook(at, *call) for at, call in enumerate(calls)]
    assert [at for at, message in enumerate(ours) if not message] == [4, 6, 7, 10, 14]


def test_a_sign_off_lets_the_call_through_once(ruled):
    with ruled.session("Pay") as session:
        held = session.check("wire", {"sum": 5})
        assert held.decision == "review"
        ruled.sign_off(held.review.id)
        assert [session.check("wire", {"sum": amount}).allowed for amount in (6, 5, 5)] == [False, True, False]


def test_a_rule_sees_what_the_user_said_last(ruled):
    with ruled.session("Cancel it") as session:
        assert not session.check("cancel")
        session.user_said("Yes, please.")
        assert session.check("cancel")
        session.user_said("Wait!")
        assert not session.check("cancel")


def test_a_result_that_breaks_a_rule_is_flagged_and_vouches_for_nothing(ruled):
    with ruled.session("Refund A1") as session:
        assert "Do not rely on this result.\nhas-status: No status." in session.record("get_order", ORDER, {})
        assert not session.check("refund", ORDER)


def test_a_final_answer_goes_back_twice_for_each_message_of_the_user(ruled):
    with ruled.session("Help") as session:
        rulings = [session.check_output("I guarantee it.") for _ in range(3)]
        assert [ruling.retry for ruling in rulings] == [True, True, False]
        assert not any(rulings)
        session.user_said(rulings[0].message)
        assert not session.check_output("I guarantee it.").retry
        session.user_said("And now?")
        assert session.check_output("I guarantee it.").retry
        assert session.check_output("I will try.").allowed
    assert kept(ruled).output == "I will try."


def test_a_known_error_brings_its_fix_once(taught):
    with taught.session("Fix it", "shop") as session:
        assert "This error is known here. Use `tools/verify`" in session.record("shell", JEST, NOT_FOUND, ok=False)
        assert session.record("shell", JEST, NOT_FOUND, ok=False) == ""


def test_another_project_gets_neither_the_lesson_nor_its_guard(taught):
    with taught.session("Run jest", "blog") as session:
        assert session.context == ""
        assert session.check("shell", JEST)


def test_skills_and_notes_come_once_when_they_fit(hub):
    merge(hub, skill("deploy-canary", "Ship to one node.", description="Use when deploying a canary release."))
    hub.remember("Prices are in cents.", project="shop")
    with hub.session("Fix the cart", "shop") as session:
        assert "Prices are in cents." in session.context
        assert "deploy-canary" not in session.context
        assert "Ship to one node." in session.user_said("Then deploy a canary release.")
        assert session.user_said("Yes, deploy a canary release.") == ""
        assert "Ship to one node." in session.load("deploy-canary")
    assert kept(hub).offered == (hub.notes("shop")[0].id, "deploy-canary")
    assert kept(hub).skills == ("deploy-canary",)


def test_a_pinned_skill_is_named_in_any_task_and_comes_whole_in_one_that_it_fits(hub):
    fields = {"description": "Use when deploying a canary.", "pinned": "'true'", "project": "shop"}
    merge(hub, skill("deploy-canary", "Ship to one node.", **fields))
    other, fitting = (hub.session(task, "shop").context for task in ("Fix the cart", "Deploy a canary"))
    assert "deploy-canary" in other
    assert "Ship to one node." not in other
    assert "Ship to one node." in fitting


def test_a_context_that_nobody_read_offered_nothing(taught):
    with taught.session("Fix it", "shop"):
        pass
    assert taught.cases()[-1].run.offered == ()


def test_no_secret_is_stored_or_told(ruled, caplog):
    with ruled.session(f"Use {TOKEN}", system_prompt=TOKEN) as session:
        rulings = [session.check(tool, {"order_id": TOKEN}) for tool in ("refund", "wire")]
        session.record("get_order", {"order_id": TOKEN}, {"status": TOKEN.encode(), "error": ValueError(TOKEN)})
        assert session.check("refund", {"order_id": TOKEN})
        session.user_said(TOKEN)
        session.check_output(TOKEN)
    stored = [all_objects(ruled), *(path.read_bytes() for path in ruled.path.rglob("*") if path.is_file())]
    assert not any(TOKEN.encode() in data for data in stored)
    assert TOKEN not in repr(rulings) + caplog.text


@pytest.mark.parametrize(("error", "outcome"), [(ValueError, "failure"), (KeyboardInterrupt, "unknown")])
def test_the_run_is_kept_when_the_agent_raises(hub, error, outcome):
    with pytest.raises(error), hub.session("Fix it") as session:
        session.record("read", {}, "text")
        raise error
    assert kept(hub).outcome == outcome
    assert len(kept(hub).calls) == 1


def test_a_run_that_the_hub_cannot_keep_is_set_aside(hub, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(HugskillError, match=r"The Run was not kept.*hugskill\.yaml") as raised:  # noqa: SIM117
        with hub.session("Fix it", "shop") as session:
            session.record("read", {}, TOKEN)
            commit(hub, {"hugskill.yaml": "format: one"})
    file = Path(re.search(r"hugskill ingest (\S+)`", raised.value.message)[1])
    assert TOKEN not in file.read_text()
    git(hub, "revert", "--no-edit", "HEAD")
    assert hub.ingest(file).added == 1
    assert session.close() == hub.cards()[0]
    assert len(hub.cards()) == 1


def test_a_failure_to_keep_the_run_does_not_hide_the_agents_exception(hub, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(ZeroDivisionError) as raised, hub.session("Fix it"):
        shutil.rmtree(hub.path)
        raise ZeroDivisionError
    assert "The Run was not kept." in raised.value.__notes__[0]


@pytest.mark.parametrize(
    ("policy", "allowed"), [("auto", [False, True]), ("allow", [True, True]), ("deny", [False, False])]
)
def test_on_fault_decides_what_a_broken_pack_stops(ruled, caplog, policy, allowed):
    commit(ruled, {**BROKEN, "hugskill.yaml": f"format: 1\nhooks: {{on_fault: {policy}}}\n"})
    with ruled.session("Go") as session:
        assert [session.check(tool).allowed for tool in ("launch", "read")] == allowed
        assert not session.check("refund", ORDER)
    assert caplog.text.count("Some Rules do not hold. ontology/broken.yaml:1") == 1


def test_while_the_hub_is_away_only_tools_with_a_binding_rule_are_refused(ruled):
    commit(ruled, {"ontology/coding-safety.yaml": None})
    with ruled.session("Go") as session:
        ruled.path.rename("away")
        time.sleep(0.11)
        assert "could not be checked" in session.check("credit", {"amount": 1}).message
        assert session.check("read")
        assert session.record("read", {}, "text") == ""
        Path("away").rename(ruled.path)
        assert session.check("credit", {"amount": 1})
    assert [call.tool for call in kept(ruled).calls] == ["credit", "read"]


def test_parallel_calls_cannot_get_past_a_limit(ruled):
    with ruled.session("Pay all") as session, ThreadPoolExecutor(8) as pool:
        allowed = [at for at, ruling in enumerate(pool.map(session.check, ["pay"] * 8, range(8))) if ruling]
        assert len(allowed) == 2
        session.record("pay", allowed[0], "declined", ok=False)
        assert session.check("pay", 8)
        assert not session.check("pay", 9)


def test_sessions_that_are_alike_and_run_at_once_are_each_kept(hub):
    async def one():
        async with hub.session("The same task", "shop") as session:
            await asyncio.gather(*(asyncio.to_thread(session.record, "read", {}, "text") for _ in range(5)))

    async def many():
        await asyncio.gather(*(one() for _ in range(6)))

    asyncio.run(many())
    assert [len(case.run.calls) for case in hub.cases()] == [5] * 6


def test_a_task_that_is_cancelled_again_and_again_keeps_its_run(hub):
    async def agent(begun):
        async with hub.session("Wait") as session:
            session.record("read", {}, "text")
            begun.set()
            await asyncio.Event().wait()

    async def cancel():
        task = asyncio.create_task(agent(begun := asyncio.Event()))
        await begun.wait()
        while task.cancel():
            await asyncio.sleep(0)

    asyncio.run(cancel())
    assert kept(hub).outcome == "unknown"


@pytest.mark.parametrize(
    ("mistake", "said"),
    [
        (lambda hub: Hub("nowhere").session("Go"), "There is no hub"),
        (lambda hub: hub.session(["Go"]), "A task must be text"),
        (lambda hub: hub.session("Go", modle="m"), "no field `modle`"),
        (lambda hub: hub.session("Go").check(print), "A tool's name must be text"),
        (lambda hub: hub.session("Go").record("read", blocked="me"), "`blocked` is 'me'"),
        (lambda hub: setattr(hub.session("Go"), "outcome", "great"), "is not an outcome"),
    ],
)
def test_a_mistake_is_named_when_it_is_made(hub, mistake, said):
    with pytest.raises(BadInput, match=said):
        mistake(hub)


def test_a_session_that_has_ended_takes_no_more(hub):
    with hub.session("Go") as session:
        pass
    with pytest.raises(BadInput, match="has ended"):
        session.record("read")


def test_on_public_runs_a_session_flags_what_an_audit_does(hub, data):
    commit(hub, {"ontology/airline.yaml": (ROOT / "examples/airline/airline.yaml").read_text()})
    source = write_runs(json.loads((data / "runs/airline/tau-bench-gpt-4o.json").read_text())[:15])
    audit, live = hub.audit(source, "airline"), set()
    for number, run in enumerate(audit.runs):
        session = hub.session(run.task, "airline")
        for at, call in enumerate(run.calls):
            for said in (said for said in run.user_messages if said.after_call == at - 1):
                session.user_said(said.text)
            live |= {(number, at, finding.rule) for finding in session.check(call.tool, call.args).findings}
            session.record(*call)
    assert live
    assert {one for one in live if one[2] != "repeated-refusal"} == {
        (flag.run, flag.number, flag.finding.rule) for flag in audit.flags
    }
