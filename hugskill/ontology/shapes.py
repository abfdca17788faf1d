"""The requirement that a value fits a JSON Schema."""

from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any

from hugskill.ontology.conditions import BadCondition, Clipped, Unevaluable, checked_pattern, matches
from hugskill.ontology.history import Moment
from hugskill.text import one_line
from hugskill.transcripts.cuts import CUT, is_clipped, is_cut

_NAMED_SCHEMAS = ("properties", "$defs", "definitions", "dependentSchemas")
_DATA = ("const", "enum", "default", "examples")
_LARGEST = 100_000
"""The values in a schema, with each reference written out."""
_BAD_NUMBER = "a number is too large, or is not finite"


class Fits:
    """Demands that the arguments, the result or the final output fit a JSON Schema."""

    def __init__(self, schema: Any, variable: str) -> None:
        _Vetting(schema).follow("#")
        self.schema, self.variable = schema, variable

    @cached_property
    def validator(self) -> Any:
        """The schema's validator, which can fetch nothing."""
        from referencing import Registry

        return _validator_class()(self.schema, registry=Registry())

    def misfit(self, value: Any) -> str | None:
        """Return how a value fails the schema, or None."""
        try:
            return next(map(self._worded, self.validator.iter_errors(value)), None)
        except RecursionError:
            return "it is nested too deeply"
        except (OverflowError, ValueError):
            return _BAD_NUMBER

    def _worded(self, error: Any) -> str:
        return one_line(f"{error.json_path.replace('$', self.variable, 1)}: {error.message}", 200)

    def breach(self, moment: Moment) -> str | None:
        """Return how the call falls short of this, or None."""
        try:
            errors = list(self.validator.iter_errors(moment.scope[self.variable]))
        except RecursionError:
            raise Unevaluable("the schema refers to itself without end") from None
        except (OverflowError, ValueError):
            raise Unevaluable(_BAD_NUMBER) from None
        value = moment.scope[self.variable]
        whole = [error for error in errors if not (moment.history.recorded and _needs_what_was_clipped(error, value))]
        if errors and not whole:
            raise Clipped
        return self._worded(whole[0]) if whole else None


def _needs_what_was_clipped(error: Any, whole: Any) -> bool:
    """Say whether the value might have fitted here, had the Case kept all of it."""
    is_a_mark = any(isinstance(part, str) and part.endswith(CUT) for part in (error.instance, *error.absolute_path))
    if is_a_mark or (not {"then", "else"}.isdisjoint(error.absolute_schema_path) and CUT in str(whole)):
        return True
    if error.validator in ("required", "additionalProperties"):
        return is_cut(error.instance)
    return error.validator != "type" and is_clipped(str(error.instance))


@cache
def _validator_class() -> Any:
    """Return jsonschema's validator with RE2 for `pattern`, because Python's own engine can take for ever."""
    from jsonschema import Draft202012Validator, ValidationError, validators

    def pattern(_validator: Any, expected: str, instance: Any, _schema: Any) -> Iterator[ValidationError]:
        if isinstance(instance, str) and not matches(expected, instance):
            yield ValidationError(f"{one_line(instance, 60)!r} does not match {expected!r}")

    extend: Any = validators.extend
    return extend(Draft202012Validator, {"pattern": pattern})


class _Vetting:
    """Refuses a schema that would hang, reach for the network or fail later."""

    def __init__(self, root: Any) -> None:
        self._root = root
        self._sizes: dict[str, int] = {}

    def follow(self, reference: Any) -> int:
        """Check what a reference points at, which has to be a schema, and return its size."""
        from jsonschema import SchemaError

        first, *parts = str(reference).split("/")
        node = self._root
        for part in parts:
            node = node.get(part) if isinstance(node, dict) and "%" not in part and "~" not in part else None
        if first != "#" or (parts and not isinstance(node, dict | bool)):
            raise BadCondition(f"the reference {reference} does not point into this schema, as in #/$defs/name")
        if reference not in self._sizes:
            self._sizes[reference] = 1
            try:
                _validator_class().check_schema(node, format_checker=None)
                self._sizes[reference] = self._size(node)
            except SchemaError as error:
                raise BadCondition(one_line(error.message, 200)) from None
            except RecursionError:
                raise BadCondition("it is nested too deeply") from None
        if self._sizes[reference] > _LARGEST:
            raise BadCondition(f"with its references written out, it is over the limit of {_LARGEST:,} values")
        return self._sizes[reference]

    def _size(self, schema: Any) -> int:
        size = 1
        for key, value in (
            schema.items() if isinstance(schema, dict) else enumerate(schema) if isinstance(schema, list) else ()
        ):
            if key == "patternProperties":
                raise BadCondition("patternProperties can take for ever; use propertyNames with a pattern")
            if key in ("$schema", "$id", "$dynamicRef"):
                raise BadCondition(f"{key} is not supported in a Rule; leave it out")
            if key == "$ref":
                size += self.follow(value)
            elif key == "pattern":
                checked_pattern(value)
            elif key not in _DATA:
                size += self._size(list(value.values()) if key in _NAMED_SCHEMAS and isinstance(value, dict) else value)
        return size
