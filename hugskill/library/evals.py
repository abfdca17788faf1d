"""What a Skill can be tested by: `evals/evals.json`, and its forged tools in `tools/<name>.tool.json`."""

import json
import math
import posixpath
from collections.abc import Mapping
from typing import Any, NamedTuple

from hugskill import limits
from hugskill.decoding import decode
from hugskill.findings import Finding
from hugskill.git.repository import SYMLINK, File
from hugskill.git.tree import Tree
from hugskill.library.schemas import load_checked
from hugskill.library.skills import skill_name_in
from hugskill.library.yamlfile import BrokenFile, YamlDocument, require_size
from hugskill.transcripts.records import json_fault

EVALS_FOLDER = "evals/"
EVALS = "evals/evals.json"
TOOLS, TOOL_SUFFIX = "tools/", ".tool.json"
INTERPRETERS = {".py": "python3", ".sh": "sh", ".bash": "bash", ".js": "node", ".rb": "ruby", ".pl": "perl"}
_ARGUMENTS = ("prompt", "check", "command")
_INPUTS = "evals/files/"


class Eval(NamedTuple):
    """A task for a real agent, with the command that checks its work."""

    id: str
    prompt: str
    files: dict[str, File]
    """What the agent's folder starts with."""
    check: str | None


class Smoke(NamedTuple):
    """A command that tests a Skill's script, and what it must print."""

    command: str
    stdin: str = ""
    contains: str = ""
    exit_code: int = 0


class Tool(NamedTuple):
    """A script of a Skill that agents can call, with its schemas and its tests."""

    name: str
    description: str
    script: str
    input_schema: Any
    output_schema: Any
    tests: list[dict[str, Any]]
    style: str = "json"


class SkillTests(NamedTuple):
    """One Skill's files, by their paths within it, and what they can be tested by."""

    folder: str
    files: dict[str, File]
    evals: list[Eval]
    smoke: list[Smoke]
    tools: dict[str, Tool]

    @property
    def name(self) -> str:
        """The Skill's name."""
        return skill_name_in(self.folder)


def tool_path(name: str) -> str:
    """Return the path of a tool's manifest within its Skill."""
    return f"{TOOLS}{name}{TOOL_SUFFIX}"


def is_test_file(path: str) -> bool:
    """Say whether a path of the hub is a Skill's evals, or a tool's manifest."""
    within = path.split("/", 3)[-1]
    return within == EVALS or (posixpath.dirname(within) + "/" == TOOLS and within.endswith(TOOL_SUFFIX))


def read_skill_tests(tree: Tree, folder: str) -> SkillTests:
    """Read a Skill's evals and tools, or raise BrokenFile. Another tool's evals.json with nothing to run is ignored."""
    files = {path.removeprefix(folder): file for path, file in tree.files(folder)}
    evals, smoke, tools = [], [], {}
    if EVALS in files and _is_ours(decode(files[EVALS].data)):
        document = _load(files[EVALS], folder + EVALS, "evals")
        evals = [_eval(document, at, files) for at in range(len(document.value.get("evals", ())))]
        smoke = [Smoke(**item) for item in document.value.get("smoke", ())]
    for path in (path for path in files if path != EVALS and is_test_file(folder + path)):
        document, name = _load(files[path], folder + path, "tool"), path.removeprefix(TOOLS).removesuffix(TOOL_SUFFIX)
        tools[name] = Tool(name, **document.value)
        if tools[name].script not in files or posixpath.splitext(tools[name].script)[1] not in INTERPRETERS:
            fix = f"Name a file of the Skill that ends in one of {', '.join(INTERPRETERS)}."
            raise BrokenFile([document.finding(["script"], "tool", f"{tools[name].script} cannot be run.", fix)])
    return SkillTests(folder, files, evals, smoke, tools)


def _is_ours(text: str) -> bool:
    """Say whether an evals.json has tests that we run. An empty one counts, so that lost tests are noticed."""
    return '"check"' in text or '"smoke"' in text or not text.strip()


class _Unclear(Exception):
    """Raised for JSON that Python would read, but not as it was meant."""


def _load(file: File, path: str, schema: str) -> YamlDocument:
    require_size(len(file.data), path)
    text = decode(file.data)
    try:
        value = json.loads(text, object_pairs_hook=_unique, parse_float=_finite, parse_constant=_finite)
        if limits.is_too_deep(value, limits.YAML_DEPTH):
            raise _Unclear(f"It is {limits.too_deep(limits.YAML_DEPTH)}.", "Flatten it.")
    except (ValueError, RecursionError, _Unclear) as error:
        message, fix = error.args if isinstance(error, _Unclear) else _why_not_json(error, text)
        raise BrokenFile([Finding("json", message, fix, path=path, line=getattr(error, "lineno", 1))]) from None
    return load_checked(file, path, schema, value)


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise _Unclear(f"The key {key} appears twice in one object.", "Keep one of them.")
        if key in _ARGUMENTS and isinstance(value, str) and "\0" in value:
            raise _Unclear(f"A {key} holds a NUL, which no program can be given.", "Remove the \\u0000.")
        found[key] = value
    return found


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise _Unclear(f"{text[:40]} is not a number that JSON can hold.", "Write a finite number, or null.")
    return number


def _why_not_json(error: Exception, text: str) -> tuple[str, str]:
    rest = text[getattr(error, "pos", 0) :].lstrip()
    if not text.strip():
        return "The file is empty.", "Write its JSON, or delete it."
    if rest.startswith("```"):
        return "This is not JSON: it is inside a Markdown code fence.", "Remove the ``` lines."
    if rest.startswith(("//", "/*", "#")):
        return "This is not JSON: it has a comment.", "Remove the comment."
    if isinstance(error, RecursionError):
        return f"It is {limits.too_deep(limits.YAML_DEPTH)}.", "Flatten it."
    return (
        f"This is not JSON: {json_fault(error, False).removeprefix('not valid JSON (').removesuffix(')')}.",
        "Correct it.",
    )


def _eval(document: YamlDocument, at: int, files: Mapping[str, File]) -> Eval:
    spec = document.value["evals"][at]
    inputs: dict[str, File] = {}
    for name in spec.get("files") or ():
        wanted = posixpath.normpath(name)
        found = [path for path in files if wanted in (path, *_folders_of(path)) and files[path].mode != SYMLINK]
        if not found:
            message, fix = f"The Skill has no file {name}.", f"Put an eval's files under {_INPUTS}."
            raise BrokenFile([document.finding(["evals", at, "files"], "eval", message, fix)])
        # A folder's contents, or a single file, go to the top of the agent's folder.
        start = (
            wanted if wanted not in files else _INPUTS[:-1] if wanted.startswith(_INPUTS) else posixpath.dirname(wanted)
        )
        inputs |= {posixpath.relpath(path, start or "."): files[path] for path in found}
    return Eval(str(spec.get("id", at + 1)), spec["prompt"], inputs, spec.get("check"))


def _folders_of(path: str) -> list[str]:
    return [path[:at] for at, letter in enumerate(path) if letter == "/"]
