"""Check a YAML document against one of the JSON Schemas that hugskill ships."""

import difflib
import json
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from itertools import islice
from typing import TYPE_CHECKING, Any

from hugskill.decoding import decode
from hugskill.findings import Finding
from hugskill.git.repository import File
from hugskill.library.yamlfile import BrokenFile, YamlDocument, load, require_size
from hugskill.text import one_line

if TYPE_CHECKING:
    from jsonschema import Draft202012Validator, ValidationError

_MOST_NAMED = 200


def load_checked(file: File, path: str, schema: str, value: Any = None) -> YamlDocument:
    """Load a YAML file, or raise BrokenFile with the places where it does not have the schema's shape.

    For a JSON file, give its `value`. It is then read as YAML only to find the lines.
    """
    require_size(len(file.data), path)
    try:
        document = load(decode(file.data), path)
    except BrokenFile:
        if value is None:
            raise
        document = YamlDocument(path, value, {})
    return checked(document if value is None else document._replace(value=value), schema)


def checked(document: YamlDocument, schema: str) -> YamlDocument:
    """Return a document if it has the schema's shape, and otherwise raise BrokenFile."""
    if document.value is None:
        document = document._replace(value={})
    errors = _validator(schema).iter_errors(document.value)
    if findings := list(islice((finding for error in errors for finding in _explain(document, error)), _MOST_NAMED)):
        raise BrokenFile(sorted(findings, key=lambda finding: finding.line or 0))
    return document


def suggestion(word: str, known: Iterable[str]) -> str:
    """Return a hint for a word that is not known: the closest one, or else a list."""
    names = sorted(known)
    close = difflib.get_close_matches(word, names, n=1)
    return f"Did you mean {close[0]}?" if close else f"Use one of: {', '.join(names[:20])}." if names else ""


@cache
def _validator(name: str) -> "Draft202012Validator":
    from jsonschema import Draft202012Validator

    return Draft202012Validator(json.loads((files("hugskill") / "schemas" / f"{name}.schema.json").read_bytes()))


def _explain(document: YamlDocument, error: "ValidationError") -> Iterator[Finding]:
    where = list(error.absolute_path)
    schema: Any = error.schema
    instance: Any = error.instance
    if error.validator == "additionalProperties":
        known = schema["properties"]
        unknown = [key for key in instance if key not in known]
        for key in unknown:
            yield document.finding([*where, key], "shape", f"Unknown key {key}.", suggestion(key, known))
        return
    name = next((part for part in reversed(where) if isinstance(part, str)), "the file")
    message = error.message.replace(repr(instance), one_line(repr(instance), 60))
    yield document.finding(where, "shape", f"In {name}: {message}.", schema.get("description", "Correct the value."))
