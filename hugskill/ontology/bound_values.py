"""The requirements that concepts and relations put on the values bound to them."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from hugskill.ontology.conditions import Clipped, Unevaluable
from hugskill.ontology.history import Moment
from hugskill.text import as_text, listed, one_line
from hugskill.transcripts.cuts import is_clipped, is_cut

EACH = "[]"
ONE_OR_EACH = "[]?"
TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "list": (list,),
    "object": (dict,),
}


class Binding(NamedTuple):
    """Where the instances of a concept are found."""

    tools: tuple[str, ...]
    path: tuple[str, ...]
    needed: int
    """How many leading parts of the path must be there. Where a later one is missing, there is no instance."""

    @classmethod
    def parse(cls, tools: tuple[str, ...], text: str, optional: bool) -> "Binding":
        """Read a path such as `args.items[].id`."""
        path = tuple(re.findall(r"\[\]|[^.\[\]]+", text))
        return cls(tools, path, 1 if optional else len(path))

    @property
    def stage(self) -> str:
        """When it can be checked: before the `call`, on its `result`, or on the final `output`."""
        return "call" if self.path[0] == "args" else self.path[0]

    def __str__(self) -> str:
        return f"{','.join(self.tools)}:{'.'.join(self.path)}{'?' if self.needed < len(self.path) else ''}"

    def instances(self, scope: Mapping[str, Any], recorded: bool = False) -> Iterator[tuple[str, Any]]:
        """Yield each bound value, with its place in words. Of a `recorded` call, those that its Case has kept."""
        return self._descend(scope.get(self.path[0]), self.path[0], 1, recorded)

    def _descend(self, value: Any, place: str, at: int, recorded: bool) -> Iterator[tuple[str, Any]]:
        part = self.path[at] if at < len(self.path) else None
        if value is None:
            if at <= self.needed:
                raise Unevaluable(f"{place} is missing")
        elif part is None:
            yield place, value
        elif part == ONE_OR_EACH and not isinstance(value, list):
            yield from self._descend(value, place, at + 1, recorded)
        elif part in (EACH, ONE_OR_EACH):
            if not isinstance(value, list):
                raise Unevaluable(f"{place} is not a list")
            for number, item in enumerate(value[:-1] if recorded and is_cut(value) else value):
                yield from self._descend(item, f"{place}[{number}]", at + 1, recorded)
        elif isinstance(value, dict):
            yield from self._descend(_field_of(value, part, recorded), f"{place}.{part}", at + 1, recorded)
        elif at > 1 or self.needed > 1:
            raise Unevaluable(f"{place} is not an object")


def _field_of(value: dict[str, Any], name: str, recorded: bool) -> Any:
    """Return a field of an object, or None. Raise Clipped if it may be among those that a Case has dropped."""
    if recorded and name not in value and is_cut(value):
        raise Clipped
    return value.get(name)


class Field(NamedTuple):
    """One field of a concept, with the type and the values that it may have."""

    name: str
    type: str | None = None
    required: bool = False
    values: tuple[Any, ...] | None = None


class Conforms(NamedTuple):
    """Demands that each instance has the concept's type, one of its values, and its fields."""

    binding: Binding
    shape: Field
    fields: tuple[Field, ...]

    def breach(self, moment: Moment) -> str | None:
        """Return how the call falls short of this, or None."""
        recorded = moment.history.recorded
        for place, value in self.binding.instances(moment.scope, recorded):
            checks = [(self.shape, place, value)]
            if isinstance(value, dict):
                checks += [(one, f"{place}.{one.name}", _field_of(value, one.name, recorded)) for one in self.fields]
            for field, where, item in checks:
                if problem := _misfit(field, item, recorded):
                    return f"{where} {problem}"
        return None


def _misfit(field: Field, value: Any, recorded: bool) -> str | None:
    if value is None:
        return "is missing" if field.required else None
    if field.type and type(value) not in TYPES[field.type]:
        return f"must be of type {field.type}, not {one_line(repr(value), 40)}"
    if field.values is None or any(
        value == item and isinstance(value, bool) == isinstance(item, bool) for item in field.values
    ):
        return None
    if recorded and is_clipped(as_text(value)):
        raise Clipped
    return f"must be {listed(map(as_text, field.values), 'or')}, not {one_line(repr(value), 40)}"


class Relates(NamedTuple):
    """Demands that each instance has so many entries under a field. A blank entry is none."""

    binding: Binding
    field: str
    least: int
    most: int | None

    def breach(self, moment: Moment) -> str | None:
        """Return how the call falls short of this, or None."""
        recorded = moment.history.recorded
        for place, value in self.binding.instances(moment.scope, recorded):
            if not isinstance(value, dict):
                raise Unevaluable(f"{place} is not an object")
            held = _field_of(value, self.field, recorded)
            if held is not None and not isinstance(held, list) and self.most != 1:
                raise Unevaluable(f"{place}.{self.field} is not a list")
            if recorded and isinstance(held, list) and is_cut(held):
                raise Clipped
            total = sum(not _is_blank(item) for item in (held if isinstance(held, list) else [held]))
            if total < self.least or (self.most is not None and total > self.most):
                return f"{place}.{self.field} has {total}"
        return None


def _is_blank(value: Any) -> bool:
    return value in (None, [], {}) or (isinstance(value, str) and not value.strip())
