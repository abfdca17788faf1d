"""Turn the constraints and workflows of a pack into Rules."""

import shlex
from collections.abc import Callable, Iterator
from copy import copy
from typing import Any, TypeVar

from hugskill.findings import Finding
from hugskill.library.schemas import suggestion
from hugskill.library.yamlfile import Where, YamlDocument
from hugskill.ontology.conditions import BadCondition, Condition, checked_pattern, compiled
from hugskill.ontology.passages import EachPassage
from hugskill.ontology.requirements import After, Count, Forbidden, Fresh, Holds, Requirement, UserSaid
from hugskill.ontology.rules import OUTPUT, Rule, literal, placeholders
from hugskill.ontology.selectors import Selector
from hugskill.ontology.shapes import Fits
from hugskill.ontology.targets import VARIABLES, TargetSelector
from hugskill.runs import tool_name

Spec = dict[str, Any]
T = TypeVar("T")

_ALWAYS = frozenset({"project", "task", "user", "user_messages", "platform", "machine"})
_VARIABLES = {
    "call": _ALWAYS | {"tool", "args", "cwd"},
    "result": _ALWAYS | {"tool", "args", "cwd", "result"},
    "output": _ALWAYS | {"output"},
}
_WORDING = ("id", "mode", "message", "fix", "description")
REQUIREMENTS = ("forbid", "require", "schema", "after", "fresh", "count", "each_passage", "user_said")
_COMMITTEE = 2


def names(value: Any) -> list[Any]:
    """Return as a list the value of a key that takes one name or several."""
    return [] if value is None else value if isinstance(value, list) else [value]


class Builder:
    """Builds the Rules of one pack. What is wrong with them gathers in `findings`."""

    def __init__(self, document: YamlDocument) -> None:
        self.document = document
        self.findings: list[Finding] = []

    def complain(self, where: Where, rule: str, message: str, fix: str) -> None:
        """Note a fault at this place in the pack."""
        self.findings.append(self.document.finding(where, rule, message, fix))

    def rule(self, where: Where, spec: Spec, variables: frozenset[str], defaults: Spec, /, **fields: Any) -> Rule:
        """Make a Rule with the id, mode and wording of `spec`, or else of `defaults`."""
        wording: Spec = {key: spec.get(key, defaults.get(key)) for key in ("id", "mode", "message", "fix")}
        for key in ("message", "fix"):
            for name in placeholders(wording[key]):
                if (root := name.split(".")[0].split("[")[0]) not in variables | {"prior", "detail"}:
                    fix = f"{suggestion(root, variables)} For a plain brace, double it."
                    self.complain(
                        [*where, key],
                        "unknown-variable",
                        f"The {key} names {{{name}}}, which this Rule does not have.",
                        fix,
                    )
        fields.setdefault("spec", {key: value for key, value in spec.items() if key not in _WORDING})
        wording["mode"] = fields.pop("mode", wording["mode"] or "enforce")
        return Rule(**wording, **fields, path=self.document.path, line=self.document.line(where))

    def _attempt(self, where: Where, rule: str, fix: str, build: Callable[[], T]) -> T | None:
        try:
            return build()
        except BadCondition as error:
            self.complain(where, rule, f"In {where[-1]}: {error}.", fix)
            return None

    def condition(self, where: Where, spec: Spec, key: str, variables: frozenset[str]) -> Condition | None:
        """Compile the condition under a key, if there is one."""
        if key not in spec:
            return None
        source = str(spec[key]).lower() if isinstance(spec[key], bool) else spec[key]
        fix = f"Write a CEL condition over {', '.join(sorted(variables))}."
        return self._attempt([*where, key], "bad-condition", fix, lambda: compiled(source, variables))

    def pattern(self, where: Where, source: str) -> str:
        """Return a pattern, and complain if RE2 does not accept it."""
        fix = "Write it in RE2 syntax, which has no back-references or look-around."
        return self._attempt(where, "bad-pattern", fix, lambda: checked_pattern(source)) or ""

    def selector(
        self, where: Where, spec: Spec, variables: frozenset[str], default: Selector | None = None
    ) -> Selector:
        """Make a Selector of the keys `tool`, `command`, `exact`, `edits`, `writes`, `reads`, `fetches` and `where`."""
        commands = []
        for text in names(spec.get("command")):
            try:
                commands.append(tuple(shlex.split(text)))
            except ValueError as error:
                self.complain([*where, "command"], "bad-pattern", f"In command: {error}.", "Balance the quotes.")
        bound = self.condition(where, spec, "where", variables | {"prior"})
        tools = [tool_name(tool) for tool in names(spec.get("tool"))]
        if patterns := {key: names(spec[key]) for key in VARIABLES if key in spec}:
            return TargetSelector(patterns, Selector(tools, commands, spec.get("exact", False)), bound)
        if default and not (tools or commands or spec.get("edits")):
            same = copy(default)
            same.where = bound
            return same
        return Selector(tools, commands, spec.get("exact", False), spec.get("edits", False), bound)

    def constraint(self, where: Where, spec: Spec) -> Rule:
        """Make the Rule of one item under `constraints`."""
        stage = spec.get("stage", "call")
        selector = self.selector(where, spec, frozenset())
        variables = _VARIABLES[stage] | ({"cmd"} if spec.get("command") else set())
        variables = variables.union(*(VARIABLES[key] for key in VARIABLES if key in spec))
        if stage == "output":
            if selector.filed_under:
                self.complain(
                    where, "shape", "The final output has no tool or command.", "Remove them, or `stage: output`."
                )
            selector = Selector([OUTPUT])
        elif "tool" not in spec and "command" not in spec and not selector.targets:
            fix = "Add `tool`, `command`, `writes`, `reads` or `fetches`, or `stage: output` for the final answer."
            self.complain(where, "shape", f"{spec['id']} does not say which calls it is about.", fix)
        when = self.condition(where, spec, "when", variables)
        return self.rule(
            where,
            spec,
            variables,
            {"message": "This breaks a rule: {detail}.", "fix": "Meet the rule first, or ask the user."},
            selector=selector,
            requirements=tuple(
                filter(lambda item: item is not None, self._requirements(where, spec, selector, variables))
            ),
            when=(when,) if when else (),
            stage=stage,
        )

    def _requirements(
        self, where: Where, spec: Spec, own: Selector, variables: frozenset[str]
    ) -> Iterator[Requirement | None]:
        if spec.get("forbid"):
            yield Forbidden()
        if "schema" in spec:
            variable = spec.get("stage", "call").replace("call", "args")
            yield self._attempt(
                [*where, "schema"],
                "bad-schema",
                "Write a JSON Schema (draft 2020-12).",
                lambda: Fits(spec["schema"], variable),
            )
        if condition := self.condition(where, spec, "require", variables):
            yield Holds(condition)
        for at, after in enumerate(names(spec.get("after"))):
            place = [*where, "after", at] if isinstance(spec["after"], list) else [*where, "after"]
            yield After(
                self.selector(place, after, variables), self.condition(place, after, "latest", variables | {"prior"})
            )
        if fresh := spec.get("fresh"):
            yield Fresh(*(self.selector([*where, "fresh", key], fresh[key], variables) for key in ("run", "since")))
        if limits := spec.get("count"):
            counted = self.selector([*where, "count"], limits, variables, default=own)
            is_own = (counted.tools, counted.commands, counted.targets) == (own.tools, own.commands, own.targets)
            yield Count(counted, limits.get("min", 0), limits.get("max"), int(is_own))
        if each := spec.get("each_passage"):
            is_answer, place = spec.get("stage") == "output", [*where, "each_passage"]
            if not is_answer and "writes" not in spec:
                self.complain(place, "shape", "This Rule has no text to read.", "Add `writes`, or `stage: output`.")
            about, needs = (self.pattern([*place, key], each[key]) for key in ("with", "needs"))
            yield EachPassage(about, needs, "output" if is_answer else "content")
        if "user_said" in spec:
            yield UserSaid(self.pattern([*where, "user_said"], spec["user_said"]))

    def workflow(self, where: Where, spec: Spec) -> Iterator[Rule]:
        """Yield up to three Rules with one id: for the forbidden tools, the required tools and the review."""
        stage = "call" if "goal" in spec else "output"
        goal = Selector([tool_name(tool) for tool in names(spec.get("goal", OUTPUT))])
        variables = _VARIABLES[stage]
        applies = tuple(filter(None, [self._task_condition(where, spec), self.condition(where, spec, "when", _ALWAYS)]))
        title = literal(spec.get("description", f"The workflow {spec['id']}").rstrip("."))
        review = spec.get("review", "none")
        # A workflow with a review keeps its own wording for that.
        plain = (
            spec if review == "none" else {key: value for key, value in spec.items() if key not in ("message", "fix")}
        )
        if tools := [tool_name(tool) for tool in names(spec.get("forbidden_tools"))]:
            wording = {
                "message": f"{title}: {{tool}} is not allowed here.",
                "fix": "Do the task without {tool}, or ask the user.",
            }
            yield self.rule(
                where,
                plain,
                _VARIABLES["call"] | variables,
                wording,
                selector=Selector(tools),
                requirements=(Forbidden(),),
                when=applies,
            )
        if tools := [tool_name(tool) for tool in names(spec.get("required_tools"))]:
            wording = {"message": f"{title}: {{detail}}.", "fix": f"First call each of: {literal(', '.join(tools))}."}
            needs = tuple(After(Selector([tool])) for tool in tools)
            yield self.rule(
                where, plain, variables, wording, selector=goal, requirements=needs, when=applies, stage=stage
            )
        risky = self.condition(where, spec, "high_risk", variables)
        if review != "none":
            wording = {
                "message": f"{title}: this needs a {review} review.",
                "fix": "Wait for the sign-off, then make the same call again.",
            }
            yield self.rule(
                where,
                spec,
                variables,
                wording,
                selector=goal,
                requirements=(Forbidden(),),
                when=(*applies, *([risky] if risky else [])),
                stage=stage,
                mode="log" if spec.get("mode") == "log" else "warn" if spec.get("mode") == "warn" else "review",
                signoffs=1 if review == "checkpoint" else spec.get("committee_size", _COMMITTEE),
            )

    def _task_condition(self, where: Where, spec: Spec) -> Condition | None:
        if "task" not in spec:
            return None
        place = [*where, "task"]
        source = f"task.matches({cel_text('(?i)' + self.pattern(place, spec['task']))})"
        return self._attempt(place, "bad-pattern", "Shorten it.", lambda: Condition(source, _ALWAYS))


def cel_text(text: str) -> str:
    """Return text as a CEL string literal."""
    escaped = (
        f"\\U{ord(char):08x}"
        if not (char.isprintable() and (char.isascii() or char.isalpha()))
        else "\\" + char
        if char in "\\'"
        else char
        for char in text
    )
    return f"'{''.join(escaped)}'"
