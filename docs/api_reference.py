"""Print docs/api.md from the source of `Hub`, of `Session`, and of the types that they return."""

import ast
import inspect
import re
from itertools import pairwise

import hugskill
from hugskill import results

INTRODUCTION = """\
# API reference

`make docs` writes this page from the docstrings. [From Python](python.md) has examples. Import each name from
`hugskill`. A `Location` is a path, as a string or a `Path`, and `Locations` is one or several of those."""


def _signature(function: ast.FunctionDef) -> str:
    return f"({ast.unparse(function.args).removeprefix('self').removeprefix(', ')}) -> {ast.unparse(function.returns)}"


def _function(title: str, function: ast.FunctionDef) -> list[str]:
    return [f"### `{title}`", f"```python\n{function.name}{_signature(function)}\n```", ast.get_docstring(function)]


def _hub() -> list[str]:
    source = inspect.getsource(hugskill.Hub)
    [tree] = ast.parse(source).body
    headings = {source.count("\n", 0, found.start()): found[1] for found in re.finditer(r"(?m)^    # (.+)", source)}
    init, *methods = (node for node in tree.body if isinstance(node, ast.FunctionDef))
    lines = ["## Hub", f"```python\nHub{_signature(init).removesuffix(' -> None')}\n```", ast.get_docstring(tree)]
    for method in (method for method in methods if not method.name.startswith("_")):
        lines += [f"## {headings.pop(line)}" for line in list(headings) if line < method.lineno]
        lines += _function(f"Hub.{method.name}", method)
    return lines


def _members(kind: type) -> list[tuple[str, str, str]]:
    """Return the name, type and meaning of each public field and property, those of our own base classes first."""
    bases = [base for base in kind.__bases__ if base.__module__.startswith("hugskill")]
    found = [member for base in bases for member in _members(base)]
    [tree] = ast.parse(inspect.getsource(kind)).body
    for node, following in pairwise([*tree.body, None]):
        if isinstance(node, ast.AnnAssign):
            meaning = following.value.value if isinstance(following, ast.Expr) else ""
            found.append((node.target.id, ast.unparse(node.annotation), meaning))
        elif isinstance(node, ast.FunctionDef) and any("property" in ast.unparse(one) for one in node.decorator_list):
            found.append((node.name, ast.unparse(node.returns), ast.get_docstring(node) or ""))
    return [member for member in found if not member[0].startswith("_")]


def _type(name: str) -> list[str]:
    kind = getattr(hugskill, name)
    rows = [[f"`{member}`", f"`{type_}`", " ".join(meaning.split())] for member, type_, meaning in _members(kind)]
    table = ["| Attribute | Type | Meaning |", "|---|---|---|"]
    table += ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows]
    has_json = " It has `to_json()`." if hasattr(kind, "to_json") else ""
    return [f"### `{name}`", inspect.getdoc(kind) + has_json, "\n".join(table)]


def _session() -> list[str]:
    [tree] = ast.parse(inspect.getsource(hugskill.Session)).body
    [guard] = ast.parse(inspect.getsource(hugskill.guard)).body
    methods = [node for node in tree.body if isinstance(node, ast.FunctionDef) and not node.decorator_list]
    lines = ["## Sessions", *_type("Session")]
    for method in (method for method in methods if not method.name.startswith("_")):
        lines += _function(f"Session.{method.name}", method)
    return [*lines, *_function("guard", guard), *_type("Ruling")]


def reference() -> str:
    errors = ("HugskillError", "BadInput", "Refused", "Inconclusive")
    parts = [
        INTRODUCTION,
        *_hub(),
        *_session(),
        "## Errors",
        *(part for name in errors for part in (f"### `{name}`", inspect.getdoc(getattr(hugskill, name)))),
        "## Results",
        *(part for name in results.__all__ for part in _type(name)),
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    print(reference(), end="")
