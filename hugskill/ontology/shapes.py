"""The requirement that a value fits a JSON Schema."""

from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any

from hugskill.ontology.conditions import BadCondition, Clipped, Unevaluable, checked_pattern, matches
from hugskill.ontology.history import Moment
from hugskill.runs import CLIPPED
from hugskill.text import one_line

_NAMED_SCHEMAS = ("properties", "$defs", "definitions", "dependentSchemas")
_DATA = ("const", "enum", "default", "examples")


class Fits:
    def __init__(self, schema: Any, variable: str) -> None:
        from jsonschema import SchemaError

        try:
            _validator_class().check_schema(schema, format_checker=None)
        except SchemaError as error:
            raise BadCondition(one_line(error.message, 200)) from None
        _vet(schema, schema)
        self.schema, self.variable = schema, variable

    @cached_property
    def validator(self) -> Any:
        from referencing import Registry

        return _validator_class()(self.schema, registry=Registry())

    def misfit(self, value: Any) -> str | None:
        try:
            return next(map(self._worded, self.validator.iter_errors(value)), None)
        except RecursionError:
            return "it is nested too deeply"

    def _worded(self, error: Any) -> str:
        return one_line(f"{error.json_path.replace('$', self.variable, 1)}: {error.message}", 200)

    def breach(self, moment: Moment) -> str | None:
        try:
            errors = list(self.validator.iter_errors(moment.scope[self.variable]))
        except RecursionError:
            raise Unevaluable("the schema refers to itself without end") from None
        whole = [error for error in errors if not (moment.history.recorded and _needs_clipped_text(error))]
        if errors and not whole:
            raise Clipped
        return self._worded(whole[0]) if whole else None


def _needs_clipped_text(error: Any) -> bool:
    return error.validator not in ("type", "required", "additionalProperties") and CLIPPED in str(error.instance)


@cache
def _validator_class() -> Any:
    """jsonschema with RE2 for `pattern`, because Python's own engine can take for ever."""
    from jsonschema import Draft202012Validator, ValidationError, validators

    def pattern(_validator: Any, expected: str, instance: Any, _schema: Any) -> Iterator[ValidationError]:
        if isinstance(instance, str) and not matches(expected, instance):
            yield ValidationError(f"{one_line(instance, 60)!r} does not match {expected!r}")

    extend: Any = validators.extend
    return extend(Draft202012Validator, {"pattern": pattern})


def _vet(schema: Any, root: Any) -> None:
    """Refuse now what would hang, reach for the network or fail later."""
    for key, value in (
        schema.items() if isinstance(schema, dict) else enumerate(schema) if isinstance(schema, list) else ()
    ):
        if key == "patternProperties":
            raise BadCondition("patternProperties can take for ever; use propertyNames with a pattern")
        if key in ("$schema", "$id", "$dynamicRef"):
            raise BadCondition(f"{key} is not supported in a Rule; leave it out")
        if key == "$ref" and not _resolves(value, root):
            raise BadCondition(f"the reference {value} does not point into this schema, as in #/$defs/name")
        if key == "pattern":
            checked_pattern(value)
        elif key not in _DATA:
            _vet(list(value.values()) if key in _NAMED_SCHEMAS else value, root)


def _resolves(reference: str, node: Any) -> bool:
    first, *parts = reference.split("/")
    for part in parts:
        node = node.get(part) if isinstance(node, dict) else None
    return first == "#" and isinstance(node, dict | bool)
