"""Turn the concepts and relations of a pack into Rules.

A concept is checked wherever it is bound: directly, as the type of another's field, as the target of a
relation, or as the parent of a concept that is bound.
"""

import re
from collections.abc import Iterator
from typing import Any

from hugskill import limits
from hugskill.library.schemas import suggestion
from hugskill.library.yamlfile import Where
from hugskill.ontology.bound_values import EACH, ONE_OR_EACH, TYPES, Binding, Conforms, Field, Relates
from hugskill.ontology.constraints import Builder, Spec, names
from hugskill.ontology.requirements import Requirement
from hugskill.ontology.rules import OUTPUT, Rule, literal
from hugskill.ontology.selectors import Selector
from hugskill.runs import tool_name

_SUGGESTIONS = 20
_VARIABLES = frozenset({"project", "task", "user", "tool", "args", "result", "output"})


def concept_key(name: str) -> str:
    """Return the form in which concepts' names are compared: `RiskEvent`, `risk event` and `risk_event` are one."""
    return re.sub(r"[\s_-]+", "", name).casefold()


class Concepts:
    """The concepts of one pack, with every place at which each is bound."""

    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        pack = builder.document.value
        self.specs: dict[str, Spec] = {name: spec or {} for name, spec in (pack.get("concepts") or {}).items()}
        self.relations: list[Spec] = pack.get("relations") or []
        self.known: dict[str, str] = {}
        """Each concept's name by the key of that name, and of each of its aliases."""
        self.bindings: dict[str, list[Binding]] = {name: [] for name in self.specs}
        self._links: dict[str, list[tuple[str, tuple[str, ...]]]] = {name: [] for name in self.specs}
        self._name_all()
        self._link_all()
        for name, spec in self.specs.items():
            for at, bind in enumerate(spec.get("bind") or []):
                self._bind(name, self._binding(["concepts", name, "bind", at], bind), ())

    def _name_all(self) -> None:
        for name, spec in self.specs.items():
            for word in (name, *spec.get("aliases", ())):
                if (owner := self.known.setdefault(concept_key(word), name)) != name:
                    self.builder.complain(
                        ["concepts", name], "duplicate-id", f"{word} names both {owner} and {name}.", "Rename one."
                    )

    def resolve(self, where: Where, word: str) -> str | None:
        """Return the concept that a name or an alias stands for, and complain if there is none."""
        if concept_key(word) not in self.known:
            # A suggestion compares the word with every concept, so only the first faults get one.
            guess = suggestion(word, self.specs) if len(self.builder.findings) < _SUGGESTIONS else ""
            fix = f"Define it under concepts. {guess}".strip()
            self.builder.complain(where, "unknown-concept", f"There is no concept {word}.", fix)
        return self.known.get(concept_key(word))

    def _link_all(self) -> None:
        parents = {}
        for name, spec in self.specs.items():
            if "parent" in spec and (parent := self.resolve(["concepts", name, "parent"], spec["parent"])):
                parents[name] = parent
                self._links[name].append((parent, ()))
            for field, kind, is_list, _ in _fields(spec):
                if kind and kind not in TYPES and (target := self.resolve(["concepts", name, "fields", field], kind)):
                    self._links[name].append((target, (field, EACH) if is_list else (field,)))
        for at, relation in enumerate(self.relations):
            source, target = (self.resolve(["relations", at, key], relation[key]) for key in ("from", "to"))
            if source and target:
                self._links[source].append((target, (relation["field"], ONE_OR_EACH)))
        self._refuse_cycles(parents)

    def _refuse_cycles(self, parents: dict[str, str]) -> None:
        seen: set[str] = set()
        for name in parents:
            line = [name]
            while line[-1] in parents and line[-1] not in seen:
                seen.add(line[-1])
                line.append(parents[line[-1]])
            if line[-1] in line[:-1]:
                cycle = " → ".join(line[line.index(line[-1]) :])
                where = ["concepts", line[-1], "parent"]
                self.builder.complain(
                    where, "parent-cycle", f"Parents form a cycle: {cycle}.", "Remove one of these parents."
                )

    def _binding(self, where: Where, bind: Spec) -> Binding:
        tools = tuple(tool_name(tool) for tool in names(bind.get("tool")))
        if bool(tools) == bind["at"].startswith("output"):
            fix = "Name a `tool` for args and result, and none for output."
            self.builder.complain(
                where, "shape", f"This binding at {bind['at']} has {'a' if tools else 'no'} tool.", fix
            )
        return Binding.parse(tools or (OUTPUT,), bind["at"], bind.get("optional", False))

    def _bind(self, name: str, binding: Binding, above: tuple[str, ...]) -> None:
        """Bind a concept, and those that it contains. One that contains itself is followed two levels deep."""
        if above.count(name) > 1 or binding in self.bindings[name] or self.builder.findings:
            return
        if sum(map(len, self.bindings.values())) > limits.BINDINGS:
            message = f"The concepts contain each other in more than {limits.BINDINGS:,} ways."
            self.builder.complain(["concepts", name], "shape", message, "Give fewer fields a concept as their type.")
        if len(above) > limits.YAML_DEPTH or len(binding.path) > limits.JSON_DEPTH:
            message = (
                f"The concepts are {limits.too_deep(limits.YAML_DEPTH)}."
                if above
                else f"The path is {limits.too_deep()}."
            )
            self.builder.complain(["concepts", name], "limit", message, "Flatten them." if above else "Shorten it.")
        self.bindings[name].append(binding)
        for target, path in self._links[name]:
            self._bind(target, binding._replace(path=binding.path + path), (*above, name))

    def rules(self) -> Iterator[Rule]:
        """Yield a Rule for each binding of each concept and relation."""
        for name, spec in self.specs.items():
            fields = tuple(
                Field(
                    field,
                    "list" if is_list else kind if kind in TYPES else None,
                    more.get("required", False),
                    _values(more),
                )
                for field, kind, is_list, more in _fields(spec)
            )
            shape = Field(name, spec.get("type", "object" if fields else None), values=_values(spec))
            wording = {
                "id": concept_id(name, spec),
                "message": f"Not a valid {literal(name)}: {{detail}}.",
                "fix": "Correct the value, and try again.",
            }
            for binding in self.bindings[name] if shape.type or shape.values else ():
                yield self._rule(["concepts", name], spec, wording, name, binding, Conforms(binding, shape, fields))
        for at, spec in enumerate(self.relations):
            least, most = spec.get("min", 0), spec.get("max")
            amount = (
                f"exactly {least}"
                if least == most
                else " and ".join(
                    ([f"at least {least}"] if least else []) + ([f"at most {most}"] if most is not None else [])
                )
            )
            claim = literal(f"Each {spec['from']} {spec.get('name', 'has')} {amount} {spec['to']}")
            wording = {"message": f"{claim}: {{detail}}.", "fix": literal(f"Put {amount} in `{spec['field']}`.")}
            source = self.known.get(concept_key(spec["from"]), "")
            for binding in self.bindings.get(source, ()):
                yield self._rule(
                    ["relations", at], spec, wording, source, binding, Relates(binding, spec["field"], least, most)
                )

    def _rule(
        self, where: Where, spec: Spec, wording: Spec, name: str, binding: Binding, requirement: Requirement
    ) -> Rule:
        logic: Spec = {key: spec[key] for key in ("type", "values", "fields", "field", "min", "max") if key in spec}
        return self.builder.rule(
            where,
            spec,
            _VARIABLES,
            wording,
            selector=Selector(binding.tools),
            requirements=(requirement,),
            stage=binding.stage,
            spec={**logic, "bind": sorted(map(str, self.bindings[name]))},
        )


def concept_id(name: str, spec: Spec | None) -> str:
    """Return the id of a concept's Rule."""
    return str((spec or {}).get("id", name))


def _values(spec: Spec) -> tuple[Any, ...] | None:
    return tuple(spec["values"]) if "values" in spec else None


def _fields(spec: Spec) -> Iterator[tuple[str, str | None, bool, Spec]]:
    """Yield each field's name, its type or concept, whether it is a list of those, and its long form."""
    for name, written in (spec.get("fields") or {}).items():
        more = written if isinstance(written, dict) else {"type": written}
        kind = more.get("type")
        yield name, kind[0] if isinstance(kind, list) else kind, isinstance(kind, list), more
