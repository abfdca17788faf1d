"""The gate, on a live call: with the Rulebook's Rules and the session's history."""

import json
import os
import time
from _pickle import loads  # The pickle module around it takes longer to import than the gate takes to run.
from typing import Any

from hugskill.connections import upwards
from hugskill.findings import Finding
from hugskill.hook.rulebook import Rulebook
from hugskill.hook.scope import Scope
from hugskill.hook.session_log import RAN, REFUSED, SAID, STARTED, TASK, Record, marks_of
from hugskill.ontology.gate import Decision, gate
from hugskill.ontology.history import History, PastCall
from hugskill.ontology.requirements import Count
from hugskill.ontology.rules import Rule, RuleSet
from hugskill.runs import Call
from hugskill.text import map_strings
from hugskill.transcripts.homes import hide_homes, this_machine

_UNDER_WAY_SECONDS = 60


class CompiledRules(RuleSet):
    """Loads a tool's Rules when they are first asked for."""

    def __init__(self, book: Rulebook) -> None:
        self._book = book
        self._sets: dict[str, RuleSet] = {}

    def about(self, project: str | None, tool: str, stage: str) -> tuple[Rule, ...]:
        """Return the Rules about this tool at this stage."""
        if tool not in self._sets:
            placed = dict(pair for data in self._book.pickles(tool) for pair in loads(data))
            self._sets[tool] = RuleSet(placed[at] for at in sorted(placed))
        return self._sets[tool].about(project, tool, stage)


class _Logged(PastCall):
    """A past call that is read from its record only if a Rule looks as far back as that."""

    __slots__ = ("_record",)

    def __init__(self, number: int, record: Record) -> None:
        self.number, self._record = number, record

    def __getattr__(self, name: str) -> Any:
        super().__init__(self.number, _call_in(self._record))
        return object.__getattribute__(self, name)


def _call_in(record: Record) -> Call:
    fields = json.loads(record[3])
    call = Call(record[1].decode(), *fields[:3])
    return call._replace(cwd=fields[3]) if len(fields) > 3 else call


def folder_before(scope: Scope, call: Call) -> list[str]:
    """Return, for the log, the folder in which a finished call began, or nothing if no Rule could ask for it."""
    if not scope.book.fields["looks back at files"]:
        return []
    folder = hide_homes(scope.folder)
    if "cd " in call.command and scope.event.host.follows_cd:
        from hugskill.ontology.places import before_moves

        folder = before_moves(folder, call.command)
    return [redacted(folder)]


def _history(scope: Scope, records: list[Record]) -> History:
    history = History(scope.project)
    # An agent that moves into a submodule or another repository can still name the files of its own project.
    first = next((one for one in upwards(scope.cwd) if os.path.exists(f"{one}/.git")), scope.cwd)
    history.roots = tuple(map(hide_homes, dict.fromkeys([scope.checkout, first, os.path.realpath(first)])))
    history.locate(*this_machine())
    ran: dict[bytes, list[PastCall]] = {}
    for number, record in enumerate(records):
        if record[0] == RAN:
            ran.setdefault(record[1], []).append(_Logged(number, record))
        elif record[0] == REFUSED:
            history.add(_call_in(record)._replace(blocked="hugskill"))
        elif record[0] in (TASK, SAID):
            (history.begin if record[0] == TASK else history.hear)(json.loads(record[3])[0])
    for tool, entries in ran.items():
        history.keep(tool.decode(), entries)
    history.length = len(records)
    return history


def judge(scope: Scope, call: Call, rules: RuleSet | None = None) -> Decision:
    """Ask the gate about a call, with the session's history."""
    seen = call._replace(args=map_strings(call.args, hide_homes), result=map_strings(call.result, hide_homes))
    history = _history(scope, scope.session.records())
    return gate(rules or CompiledRules(scope.book), history, seen._replace(cwd=hide_homes(scope.folder)))


def judge_result(scope: Scope, call: Call) -> list[Finding]:
    """Return what the Rules about results find wrong with a finished call."""
    rules = RuleSet(CompiledRules(scope.book).about(scope.project, call.tool, "result"))
    return [finding for finding in judge(scope, call, rules).findings if finding.level != "log"] if rules.rules else []


def before_call(scope: Scope, call: Call) -> str | None:
    """Return the reason for refusing a call, or None if it may run."""
    rules = CompiledRules(scope.book)
    capped = [
        rule._replace(requirements=caps)
        for rule in rules.about(scope.project, call.tool, "call")
        if (caps := tuple(need for need in rule.requirements if isinstance(need, Count) and need.most is not None))
    ]
    if not capped:
        return held_for(scope, call, judge(scope, call, rules))
    from filelock import FileLock

    # A limit must also count the calls that have been let through and are not yet done.
    with FileLock(f"{scope.session.folder}/lock", timeout=10):
        decision = judge(scope, call, rules).joined(_with_those_under_way(scope, call, RuleSet(capped)))
        if not (reason := held_for(scope, call, decision)):
            scope.session.append(STARTED, [time.time(), redacted(call.args)], call.tool, scope.event.call_id)
        return reason


def _with_those_under_way(scope: Scope, call: Call, rules: RuleSet) -> Decision:
    records, folder = scope.session.records(), hide_homes(scope.folder)
    history, under_way = _history(scope, records), list[Record]()
    # Some hosts give calls no id. A result then ends the oldest call of its tool.
    for record in records:
        if record[0] == STARTED:
            under_way.append(record)
        elif record[0] == RAN and (ended := next((one for one in under_way if one[1:3] == record[1:3]), None)):
            under_way.remove(ended)
    for record in under_way:
        started, args = json.loads(record[3])
        if time.time() - started < _UNDER_WAY_SECONDS:
            history.add(Call(record[1].decode(), args)._replace(cwd=folder))
    return gate(rules, history, call._replace(args=map_strings(call.args, hide_homes), cwd=folder))


def held_for(scope: Scope, call: Call, decision: Decision) -> str | None:
    """Return the reason for which a decision holds a call, or None.

    A warning holds a call once for each agent, and is given before any sign-off is spent.
    """
    if decision.decision == "allow":
        return None
    subject = " ".join(call.command.split()) or call.args
    lessons = [
        finding
        for finding in decision.findings
        if finding.level == "warn"
        and scope.session.is_first(finding.rule, call.tool, subject, folder=marks_of(scope.event.agent))
    ]
    if decision.decision == "review" and not lessons:
        from hugskill.ontology.signoffs import settle

        decision = settle(scope.store, scope.project, call, decision)[0]
    binding = [finding for finding in decision.findings if finding.level in ("deny", "review")]
    if not binding and not lessons:
        return None
    scope.session.append(REFUSED, [redacted(call.args)], call.tool)
    insist = "" if binding else "\nThis is only a warning: if you are sure, do exactly the same again."
    return worded([*binding, *lessons]) + insist


def worded(findings: list[Finding]) -> str:
    """Return findings as redacted lines for the agent."""
    return "\n".join(redacted(f"{finding.rule}: {finding.message} {finding.fix}".strip()) for finding in findings)


def redacted(value: Any) -> Any:
    """Redact a JSON value. The import waits until here, since most calls are let through without it."""
    from hugskill.transcripts.redaction import Redactor

    return Redactor().value(value)
