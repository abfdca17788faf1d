"""Whether lessons reach the agent in time, and for how many tokens, on the real histories.

The backtest works that out with the hook's own choice of lessons. As a check on it, the later half of each history is
also sent through the hook itself, with all that the earlier half has taught: corrections and playbooks too.
"""

import json
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.histories import KEPT_APART, WORKED_ON
from benchmarks.history_guards import start_of
from benchmarks.support import Figure, data, share, temporary_hub
from hugskill import Case, Hub
from hugskill.git.store import Store
from hugskill.grouping import grouped
from hugskill.hook.main import answer
from hugskill.insights.backtest import Tally
from hugskill.insights.past import Taught
from hugskill.insights.payoff import merged_lessons
from hugskill.lessons.project import Library
from hugskill.ontology.packs import Ontology
from hugskill.ranking.stages import tokens_in
from hugskill.switches import ALL_OFF
from hugskill.text import as_text, map_strings


class Agent:
    """One agent of a recorded session, and all that the hook has told it."""

    def __init__(self, folder: Path, session: str, name: str) -> None:
        self.fields = {"cwd": str(folder), "session_id": session, "agent_id": name}
        self.told = ""
        self.send("SubagentStart" if name else "SessionStart")

    def send(self, event: str, **fields: Any) -> str:
        """The reason for a refusal, if there is one."""
        reply = answer(["claude-code"], None, json.dumps({**self.fields, "hook_event_name": event, **fields}).encode())
        if "systemMessage" in reply and "did nothing" in reply["systemMessage"]:
            raise RuntimeError(reply["systemMessage"])
        output = reply.get("hookSpecificOutput", {})
        self.told += output.get("additionalContext", "") + output.get("permissionDecisionReason", "")
        return output.get("permissionDecisionReason", "")

    def replay(self, case: Case, lessons: list[Taught]) -> Counter[str]:
        run, tally = case.run, Counter[str]()
        met = [(one.lesson, one.met_in(case)) for one in lessons]
        prompts = [] if run.parent else [(-1, run.task), *run.user_messages]
        for number, call in enumerate(run.calls):
            for text in (text for after, text in prompts if after == number - 1):
                self.send("UserPromptSubmit", prompt=text)
            args = map_strings(call.args, lambda text: text.replace(run.root or "\0", self.fields["cwd"]))
            before = self.told
            reason = self.send("PreToolUse", tool_name=call.tool, tool_input=args)
            if repeated := [lesson for lesson, numbers in met if number in numbers]:
                tally.update(repeats=1, shown=any(lesson.summary in before + reason for lesson in repeated))
            if call.failed and not reason:
                self.send("PostToolUseFailure", tool_name=call.tool, tool_input=args, error=as_text(call.result))
        return tally


def _through_the_hook(name: str) -> Counter[str]:
    files, tally = sorted(data(f"histories/{name}").iterdir(), key=start_of), Counter[str]()
    with temporary_hub() as hub, temporary_hub() as later:
        for report, _ in hub.learn(files[: len(files) // 2], name).proposals:
            if report.verdict == "pass":
                hub.approve(report.proposal.id)
        (folder := hub.path.parent / "project").mkdir()
        hub.connect("claude-code", folder, name)
        store = Store.open(hub.path)
        merged = merged_lessons(store, Library(store.base(), Ontology(store.base()).rules))
        # A lesson for one machine or platform is rightly not told on this one.
        lessons = [one for one, _ in merged if not one.lesson.machine and one.lesson.platform in ("", "linux")]
        later.ingest(files[len(files) // 2 :], name)
        for number, cases in enumerate(grouped(later.cases(), lambda case: case.run.session).values()):
            agents: dict[str, Agent] = {}
            for case in cases:
                who = case.id if case.run.parent else ""
                agents[who] = agents.get(who) or Agent(folder, f"s{number}", who)
                tally += agents[who].replay(case, lessons)
            tally.update(sessions=1, tokens=sum(tokens_in(agent.told) for agent in agents.values()))
    return tally


def _account(shown: int, repeats: int, tokens: int, sessions: int) -> str:
    return f"{shown} of {repeats} repeats shown, {tokens / max(1, sessions):.0f} tokens a session"


def measure() -> Iterator[Figure]:
    os.environ[ALL_OFF] = "off"
    total, real, dearest = Tally(), Counter[str](), 0.0
    for name in (*WORKED_ON, *KEPT_APART):
        one = Hub(data("histories") / "no hub").insights(data(f"histories/{name}"), name).backtest.total
        hooked = _through_the_hook(name)
        total, real, dearest = total + one, real + hooked, max(dearest, one.added_tokens / one.sessions)
        backtest = _account(one.shown, one.repeats, one.added_tokens, one.sessions)
        through = _account(*(hooked[key] for key in ("shown", "repeats", "tokens", "sessions")))
        yield Figure(name, f"backtest: {backtest}; the hook: {through}")
    tokens = total.added_tokens / total.sessions
    yield Figure("repeats shown", share(total.shown, total.repeats), "at least 90%", total.shown >= 0.9 * total.repeats)
    yield Figure(
        "tokens a session", f"{tokens:.0f}, and {dearest:.0f} in the dearest history", "at most 1,000", tokens <= 1000
    )
    yield Figure("repeats flagged by a guard", share(total.flagged, total.repeats))
    yield Figure("working calls held", f"{total.false_holds} of {total.working_calls:,}")
    yield Figure("through the hook", _account(*(real[key] for key in ("shown", "repeats", "tokens", "sessions"))))
