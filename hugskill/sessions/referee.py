"""Judge the calls of one session as the hook would, with its history in memory."""

import copy
import logging
import time
from dataclasses import dataclass

from hugskill.errors import HugskillError
from hugskill.findings import Finding
from hugskill.git.store import Store
from hugskill.hook.judging import worded
from hugskill.hook.reserved import reserved_in
from hugskill.hook.rulebook import fits
from hugskill.ontology.gate import Decision, GateResult, gate
from hugskill.ontology.history import History
from hugskill.ontology.hub_gate import redacted_findings
from hugskill.ontology.requirements import Count
from hugskill.ontology.rules import OUTPUT, RuleSet
from hugskill.ontology.signoffs import Review, settle
from hugskill.runs import REFUSAL_MARK, Call
from hugskill.sessions.rules_in_force import Loaded, RulesInForce
from hugskill.text import digest
from hugskill.transcripts.redaction import Redactor

LOG = logging.getLogger("hugskill")
_UNDER_WAY_SECONDS = 60
_INSIST = "\nThis is only a warning: if you are sure, do exactly the same again."


@dataclass(frozen=True)
class Ruling:
    """What a session says of a call, or of a final answer. In an `if`, it counts as `allowed`."""

    allowed: bool
    """Whether the call may run, or the answer may go out."""
    message: str = ""
    """If it may not, the words to give the model in place of a result."""
    decision: GateResult = "allow"
    """What the Rules say. With `warn` a call is held the first time, and allowed the second."""
    findings: tuple[Finding, ...] = ()
    review: Review | None = None
    """The sign-offs that the call waits for, or that let it through."""
    retry: bool = False
    """Whether a final answer should go back to the model. That is so twice at most for each message of the user."""

    def __bool__(self) -> bool:
        return self.allowed


_ALLOWED = Ruling(True)


class Referee:
    """Applies the Rules in force to one session. Its caller lets only one thread in at a time."""

    def __init__(self, store: Store, in_force: RulesInForce, history: History) -> None:
        self._store, self._in_force, self.history = store, in_force, history
        self._warned: set[str] = set()
        self._reported: set[str] = set()
        self._under_way: list[tuple[float, Call]] = []
        """Calls of tools with a limit that were let through and are not yet done, each with its time."""

    def rule_on(self, call: Call) -> Ruling:
        """Say whether a call may run. A fault of any kind has the result that `on_fault` gives it."""
        try:
            if call.command and (reason := reserved_in(call.command)):
                return _refusal("a-persons-decision", reason)
            loaded = self._in_force.recent()
            if fault := loaded.book.fields["fault"]:
                self.report(f"Some Rules do not hold. {fault}")
                if _is_lost(loaded, call):
                    return _unchecked(fault)
            return self._by_the_rules(loaded.rules, call)
        except Exception as error:  # noqa: BLE001
            self.report(f"A call could not be checked. {cause_of(error)}")
            return _unchecked(cause_of(error)) if self._must_be_checked(call) else _ALLOWED

    def misfits_in(self, call: Call) -> list[Finding]:
        """Return what the Rules about results find wrong with a finished call."""
        rules = RuleSet(self._in_force.recent().rules.about(self.history.project, call.tool, "result"))
        return [finding for finding in gate(rules, self.history, call).findings if finding.level != "log"]

    def finish(self, call: Call) -> None:
        """Note that a call is no longer under way. The program may have changed its arguments since the check."""
        alike = [pair for pair in self._under_way if pair[1].tool == call.tool]
        if alike:
            self._under_way.remove(next((pair for pair in alike if pair[1].args == call.args), alike[0]))

    def report(self, fault: str) -> None:
        """Log a fault, once in a session."""
        if fault not in self._reported:
            self._reported.add(fault)
            LOG.warning("hugskill: %s", fault)

    def _by_the_rules(self, rules: RuleSet, call: Call) -> Ruling:
        decision = gate(rules, self.history, call)
        limits = [
            rule._replace(requirements=(need,))
            for rule in rules.about(self.history.project, call.tool, "call")
            for need in rule.requirements
            if isinstance(need, Count) and need.most is not None
        ]
        if limits and self._under_way:
            decision = decision.joined(gate(RuleSet(limits), self._with_those_under_way(), call))
        ruling = self._held(call, decision) if decision.findings else _ALLOWED
        if limits and ruling.allowed:
            self._under_way.append((time.monotonic(), call))
        return ruling

    def _with_those_under_way(self) -> History:
        """Return the history as it will be if those calls work, so that parallel ones cannot get past a limit."""
        self._under_way = [pair for pair in self._under_way if time.monotonic() - pair[0] < _UNDER_WAY_SECONDS]
        history = copy.copy(self.history)
        history.by_tool, history.by_name = (
            {name: list(calls) for name, calls in index.items()} for index in (history.by_tool, history.by_name)
        )
        for _, call in self._under_way:
            history.add(call)
        return history

    def _held(self, call: Call, decision: Decision) -> Ruling:
        """Act on findings. A warning holds a call once, and is given before any sign-off is spent."""
        subject, review = " ".join(call.command.split()) or call.args, None
        warnings = {digest(one.rule, call.tool, subject): one for one in decision.findings if one.level == "warn"}
        unheard = [finding for key, finding in warnings.items() if key not in self._warned]
        self._warned.update(warnings)
        if decision.decision == "review" and not unheard:
            decision, review = settle(self._store, self.history.project, call, decision)
        binding = [finding for finding in decision.findings if finding.level in ("deny", "review")]
        reason = worded([*binding, *unheard])
        message = reason and f"{REFUSAL_MARK} {reason}{'' if binding else _INSIST}"
        return Ruling(not reason, message, decision.decision, redacted_findings(decision).findings, review)

    def _must_be_checked(self, call: Call) -> bool:
        """Say whether a call is refused if it cannot be checked, by the Rules and the config that were last known."""
        book = self._in_force.last and self._in_force.last.book
        if not book or call.tool == OUTPUT:
            return False
        policy = book.fields["on_fault"]
        return policy == "deny" or (policy == "auto" and book.enforces(call.tool, self.history.project))


def cause_of(error: Exception) -> str:
    """Return redacted words for a fault."""
    said = f"{error.message} {error.hint}" if isinstance(error, HugskillError) else f"{type(error).__name__}: {error}."
    return Redactor().message(said.strip())


def _is_lost(loaded: Loaded, call: Call) -> bool:
    """Say whether a call is refused because some file of the hub is broken."""
    policy, lost = loaded.book.fields["on_fault"], loaded.book.fields["lost"]
    return call.tool != OUTPUT and (policy == "deny" or (policy == "auto" and any(fits(w, call.tool) for w in lost)))


def _unchecked(cause: str) -> Ruling:
    return _refusal("on-fault", f"This call could not be checked, so it does not run. Tell the user: {cause}")


def _refusal(rule: str, reason: str) -> Ruling:
    return Ruling(False, f"{REFUSAL_MARK} {reason}", "deny", (Finding(rule, reason, level="deny"),))
