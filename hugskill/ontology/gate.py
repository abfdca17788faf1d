"""The only code that judges a call: live, in an audit, and in replay."""

from typing import Any, Literal, NamedTuple

from hugskill.findings import Finding
from hugskill.ontology.conditions import Clipped, Unevaluable
from hugskill.ontology.history import History, Moment, PastCall
from hugskill.ontology.rules import LEVELS, OUTPUT, Rule, RuleSet, fill
from hugskill.runs import SHELL, Call
from hugskill.text import parsed

GateResult = Literal["allow", "warn", "review", "deny"]
"""What the gate says of a call."""
_DECISIONS: tuple[GateResult, ...] = ("deny", "review", "warn")
_REFUSALS_BEFORE_ASKING = 2


class Decision(NamedTuple):
    """What the gate found about one call."""

    findings: tuple[Finding, ...] = ()
    signoffs: int = 0
    """How many people must sign before a call held for review may run."""

    @property
    def decision(self) -> GateResult:
        """The harshest level among the findings, or `allow`."""
        levels = [finding.level for finding in self.findings]
        return next((level for level in _DECISIONS if level in levels), "allow")

    def joined(self, other: "Decision") -> "Decision":
        """Return it with what another decision on the same call has found about further Rules."""
        known = {finding.rule for finding in self.findings}
        more = (finding for finding in other.findings if finding.rule not in known)
        return Decision((*self.findings, *more), max(self.signoffs, other.signoffs))

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        return {"decision": self.decision, "findings": [finding.to_json() for finding in self.findings]}


_ALLOW = Decision()


def output_call(output: Any) -> Call:
    """Return the agent's final answer, in the form that the gate judges."""
    return Call(OUTPUT, {}, output)


def gate(rules: RuleSet, history: History, call: Call) -> Decision:
    """Judge a call against the calls before it. A call that has a result is judged on that too."""
    chosen = rules.about(history.project, call.tool, "output" if call.tool == OUTPUT else "call")
    if call.result is not None and call.ok:
        chosen += rules.about(history.project, call.tool, "result")
    broken = _broken(chosen, rules, history, call) if chosen else None
    if not broken:
        return _ALLOW
    decision = Decision(tuple(finding for _, finding in broken), max(rule.signoffs for rule, _ in broken))
    refusals = sum(_is_repeat(earlier, call) for earlier in history.refused.get(call.tool, ()))
    if refusals >= _REFUSALS_BEFORE_ASKING and decision.decision in ("deny", "review"):
        message = f"This same call has now been refused {refusals + 1} times."
        stop = Finding("repeated-refusal", message, "Stop, and ask the user how to go on.", decision.decision)
        return decision._replace(findings=(*decision.findings, stop))
    return decision


def _is_repeat(earlier: Call, call: Call) -> bool:
    """Say whether this is the same call again. A host lets the agent describe a command anew each time."""
    # A host lets the agent describe a command anew each time.
    return earlier.command.split() == call.command.split() if call.command else earlier.args == call.args


def _broken(chosen: tuple[Rule, ...], rules: RuleSet, history: History, call: Call) -> list[tuple[Rule, Finding]]:
    def is_sound(entry: PastCall) -> bool:
        """Say whether an earlier result keeps the enforced Rules. One that breaks them vouches for nothing."""
        if rules not in entry.sound:
            entry.sound[rules] = True
            checks = tuple(
                rule for rule in rules.about(history.project, entry.call.tool, "result") if rule.mode == "enforce"
            )
            entry.sound[rules] = not _broken(checks, rules, history, entry.call)
        return entry.sound[rules]

    scope = {**history.scope, "tool": call.tool, "args": call.args, "cwd": call.cwd or ""}
    if call.result is not None or call.tool == OUTPUT:
        scope["result"] = scope["output"] = parsed(call.result)
    whole = Moment(history, call, scope, is_sound)
    broken: list[tuple[Rule, Finding]] = []
    for rule in chosen:
        # An MCP server's tool that is called `shell` has no commands to match.
        if rule.selector.commands and call.tool != SHELL and not rule.selector.has_tool(call.tool):
            continue
        whole.hint = ""
        has_parts = rule.selector.targets or (rule.selector.commands and call.tool == SHELL)
        finding = _judge_parts(rule, whole) if has_parts else _judge(rule, whole)
        if finding and all(rule.id != other.id for other, _ in broken):
            broken.append((rule, finding))
    return broken


def _judge_parts(rule: Rule, whole: Moment) -> Finding | None:
    """Judge each command, file or address of the call that the Rule selects, up to the first that breaks it."""
    try:
        return next(filter(None, (_judge(rule, moment) for moment in rule.selector.moments(whole))), None)
    except Unevaluable as error:
        return _finding(rule, whole, str(error), evaluated=False)


def _judge(rule: Rule, moment: Moment) -> Finding | None:
    moment.prior = None
    try:
        for condition in rule.when:
            if not condition.holds(moment.scope, moment.history.recorded):
                return None
        for requirement in rule.requirements:
            if detail := requirement.breach(moment):
                return _finding(rule, moment, detail, evaluated=True)
    except Unevaluable as error:
        return _finding(rule, moment, str(error), evaluated=False)
    except RecursionError:
        return _finding(rule, moment, "the call is nested too deeply", evaluated=False)
    except Clipped:
        return None
    return None


def _finding(rule: Rule, moment: Moment, detail: str, evaluated: bool) -> Finding:
    scope = {**moment.scope, "prior": moment.prior, "detail": detail}
    message = fill(rule.message, scope)
    if not evaluated and "{detail}" not in rule.message:
        message += f" (The rule could not be evaluated: {detail}.)"
    elif evaluated and moment.hint:
        message += f" ({moment.hint})"
    return Finding(rule.id, message, fill(rule.fix, scope), LEVELS[rule.mode], rule.path, rule.line)
