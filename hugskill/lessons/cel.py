"""Write the conditions of learned guards, so that they can be evaluated on any call."""

import re
from collections.abc import Callable

from hugskill.ontology.constraints import cel_text


def field(owner: str, name: str) -> str:
    """Return CEL that reads one field of a map, with brackets if its name needs them."""
    is_plain = re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) and name not in ("in", "true", "false", "null")
    return f"{owner}.{name}" if is_plain else f"{owner}[{cel_text(name)}]"


def any_value(root: str, path: str, test: Callable[[str], str] | None = None) -> str:
    """Return CEL that is true if any value at a path such as `items[].id` passes the test, or just exists."""
    return _descend(root, re.findall(r"\[\]|[^.\[\]]+", path), test)


def _descend(value: str, path: list[str], test: Callable[[str], str] | None) -> str:
    if not path:
        return test(value) if test else "true"
    if path[0] == "[]":
        item = f"x{len(path)}"
        return f"type({value}) == list && {value}.exists({item}, {_descend(item, path[1:], test)})"
    below = field(value, path[0])
    tests = [f"type({value}) == map"] if not value.endswith("args") else []
    tests += [f"has({below})" if below.endswith(path[0]) else f"{cel_text(path[0])} in {value}"]
    return " && ".join(part for part in (*tests, _descend(below, path[1:], test)) if part != "true")


def as_pattern(text: str) -> str:
    """Return a regular expression for CEL that matches this text as it stands."""
    return re.sub(r"[^\w/~ -]", lambda found: f"\\x{{{ord(found[0]):x}}}" if found[0] != "." else "[.]", text)
