"""A Rule, and a set of them indexed by tool."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

from hugskill.findings import Level
from hugskill.ontology.conditions import Condition
from hugskill.ontology.requirements import Requirement
from hugskill.ontology.selectors import Selector, is_glob
from hugskill.runs import names_of
from hugskill.text import as_text, one_line

OUTPUT = "final output"
"""The tool under which the agent's final answer is judged."""
Mode = Literal["log", "warn", "review", "enforce"]
"""How firmly a Rule holds."""
LEVELS: dict[Mode, Level] = {"log": "log", "warn": "warn", "review": "review", "enforce": "deny"}
"""Each mode, weakest first, with the level of its findings."""

_PLACEHOLDER = r"\{\{|\}\}|\{([A-Za-z_]\w*(?:\.\w+|\[\d+\])*)\}"


class Rule(NamedTuple):
    """One Rule: the calls that it selects, what it requires of them, and what it says when that is not met."""

    id: str
    selector: Selector
    requirements: tuple[Requirement, ...]
    mode: Mode
    message: str
    fix: str
    spec: Mapping[str, Any]
    """What decides its verdicts, as written. Two versions of a Rule are compared by this."""
    when: tuple[Condition, ...] = ()
    stage: Literal["call", "result", "output"] = "call"
    projects: frozenset[str] | None = None
    signoffs: int = 0
    """How many people must sign, in mode `review`."""
    path: str | None = None
    line: int | None = None


class RuleSet:
    """Rules, indexed by the tools that they are about."""

    def __init__(self, rules: Iterable[Rule] = ()) -> None:
        self.rules = tuple(rules)
        self._named: dict[str, list[int]] = {}
        self._globbed: list[int] = []
        self._found: dict[tuple[str | None, str, str], tuple[Rule, ...]] = {}
        for at, rule in enumerate(self.rules):
            for tool in rule.selector.filed_under:
                (self._globbed if is_glob(tool) else self._named.setdefault(tool, [])).append(at)

    def about(self, project: str | None, tool: str, stage: str) -> tuple[Rule, ...]:
        """Return the Rules that could speak of a call of this tool, in this project and at this stage."""
        key = (project, tool, stage)
        if key not in self._found:
            globbed = [at for at in self._globbed if self.rules[at].selector.may_select(tool)]
            rules = (
                self.rules[at]
                for at in sorted({*globbed, *(at for name in names_of(tool) for at in self._named.get(name, ()))})
            )
            self._found[key] = tuple(
                rule for rule in rules if rule.stage == stage and (rule.projects is None or project in rule.projects)
            )
        return self._found[key]


def placeholders(template: str) -> list[str]:
    """Return the names in braces that a message uses."""
    return [found[1] for found in re.finditer(_PLACEHOLDER, template) if found[1]]


def fill(template: str, scope: Mapping[str, Any]) -> str:
    """Put the call's own values into a message. They are only looked up, never evaluated."""

    def value_of(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0][0]
        value: Any = scope
        for part in re.findall(r"\w+", found[1]):
            try:
                value = value[int(part) if isinstance(value, list) else part]
            except (LookupError, TypeError, ValueError):
                return f"<{found[1]}>"
        return one_line(as_text(value), 200)

    return re.sub(_PLACEHOLDER, value_of, template) if "{" in template or "}" in template else template


def literal(text: str) -> str:
    """Return text as a template that gives it back unchanged."""
    return text.replace("{", "{{").replace("}", "}}")
