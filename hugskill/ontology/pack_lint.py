"""Faults of a pack that loads: Rules that can never fire, and examples that do not hold."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from hugskill.errors import BadInput
from hugskill.findings import Finding
from hugskill.ontology.concepts import concept_key
from hugskill.ontology.conditions import matches
from hugskill.ontology.gate import gate
from hugskill.ontology.packs import Pack
from hugskill.ontology.request import read_request
from hugskill.ontology.requirements import Count, Fresh, Holds, Requirement, UserSaid
from hugskill.ontology.rules import Rule, RuleSet
from hugskill.ontology.targets import TargetSelector
from hugskill.runs import SHELL
from hugskill.text import listed

_NEVER = "never-fires"


class ExampleResult(NamedTuple):
    """How one example of a pack came out."""

    name: str
    finding: Finding | None
    """What went wrong, if anything."""


def lint_pack(pack: Pack) -> list[Finding]:
    """Return the Rules of a pack that can never fire, and its examples that do not hold."""
    return [*dict.fromkeys(_dead_rules(pack)), *(result.finding for result in run_examples(pack) if result.finding)]


def _dead_rules(pack: Pack) -> Iterator[Finding]:
    document, concepts = pack.document, pack.concepts
    if pack.projects == frozenset():
        yield document.finding(
            ["projects"], _NEVER, "The pack is scoped to no project.", "Name one, or leave `projects` out."
        )
    for rule in pack.rules:
        if reason := _why_dead(rule):
            yield Finding(
                _NEVER,
                f"{rule.id} can never fire: {reason}.",
                "Correct it, or remove it.",
                "error",
                rule.path,
                rule.line,
            )
    for at, spec in enumerate(document.value.get("workflows") or []):
        if not any(rule.id == spec["id"] for rule in pack.rules):
            fix = "Give it required_tools, forbidden_tools or a review."
            yield document.finding(["workflows", at], _NEVER, f"{spec['id']} can never fire: it demands nothing.", fix)
    for at, spec in enumerate(concepts.relations):
        if not concepts.bindings[concepts.known[concept_key(spec["from"])]]:
            message = f"{spec['id']} can never fire: {spec['from']} is bound to nothing."
            yield document.finding(["relations", at], _NEVER, message, f"Give {spec['from']} a `bind`.")
        elif not spec.get("min") and "max" not in spec:
            yield document.finding(
                ["relations", at],
                _NEVER,
                f"{spec['id']} can never fire: any number will do.",
                "Give it `min` or `max`.",
            )
    for name, spec in concepts.specs.items():
        if not concepts.bindings[name] and {"values", "fields", "type"} & spec.keys():
            yield document.finding(
                ["concepts", name],
                _NEVER,
                f"{name} is bound to nothing, so it is never checked.",
                "Give it a `bind`.",
                "warning",
            )


def _why_dead(rule: Rule) -> str | None:
    if not rule.selector.filed_under:
        return "it names no tool"
    if isinstance(rule.selector, TargetSelector) and (reason := rule.selector.why_it_selects_nothing()):
        return reason
    if spaced := [tool for tool in rule.selector.tools if " " in tool and tool.islower() and rule.stage != "output"]:
        return f"no tool is called `{spaced[0]}`; a shell command goes under `command`"
    if any(word in ("|", "&&", "||", ";", ">") for words in rule.selector.commands for word in words):
        return "`command` matches one command, never a pipeline or a chain"
    if any(condition.constant is False for condition in rule.when):
        return "its condition is always false"
    if not rule.requirements:
        return "it demands nothing; add forbid, require, schema, after, fresh, count, each_passage or user_said"
    return "what it demands is always met" if all(map(_always_met, rule.requirements)) else None


def _always_met(requirement: Requirement) -> bool:
    match requirement:
        case Holds(condition):
            return condition.constant is True
        case Count(_, least, most, own):
            return most is None and least <= own
        case UserSaid(pattern):
            return matches(pattern, "") and matches(pattern, "\n\x01")
        case Fresh(_, since):
            return not str(since)
    return False


def run_examples(pack: Pack) -> Iterator[ExampleResult]:
    """Judge each example by its own pack alone, so that it means the same in every hub."""
    rules = RuleSet(pack.rules)
    for at, example in enumerate(pack.document.value.get("examples") or []):
        name = example.get("name") or example.get("command") or f"example {at + 1}"
        try:
            problem = _mismatch(rules, example, min(pack.projects or [""]))
        except BadInput as error:
            problem = error.message.rstrip(".")
        fix = "Correct the Rule, or the example."
        yield ExampleResult(
            name, pack.document.finding(["examples", at], "example", f"{name}: {problem}.", fix) if problem else None
        )


def _mismatch(rules: RuleSet, example: dict[str, Any], project: str) -> str | None:
    request = {"project": project, **example, "history": [_call(item) for item in example.get("history", [])]}
    if "command" in example:
        request["call"] = _call(example["command"])
    decision = gate(rules, *read_request(request))
    fired = [finding.rule for finding in decision.findings]
    if decision.decision == example["expect"] and ("rule" not in example or example["rule"] in fired):
        return None
    expected = example["expect"] + (f" by {example['rule']}" if "rule" in example else "")
    return f"expected {expected}, and got {decision.decision}" + (f" by {listed(fired)}" if fired else "")


def _call(item: Any) -> Any:
    return {"tool": SHELL, "args": {"command": item}} if isinstance(item, str) else item
