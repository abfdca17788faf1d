"""Run a Skill's smoke tests and forged tools, always in the sandbox."""

import json
import posixpath
from collections.abc import Iterator
from typing import Any, NamedTuple

from hugskill.errors import BadInput, Refused
from hugskill.git.repository import File
from hugskill.library.evals import EVALS, INTERPRETERS, SkillTests, Smoke, Tool, tool_path
from hugskill.ontology.conditions import BadCondition
from hugskill.ontology.shapes import Fits
from hugskill.replay.sandbox.jobs import Job
from hugskill.replay.sandbox.runner import Sandbox
from hugskill.text import one_line


class ExecutionResult(NamedTuple):
    """How one test of a Skill came out. It passed if it has no `fault`."""

    skill: str
    path: str
    name: str
    fault: str | None

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        return {**self._asdict(), "passed": not self.fault}


def call_tool(sandbox: Sandbox, tests: SkillTests, tool: Tool, given: Any) -> Any:
    """Run a tool in the sandbox. Raises BadInput for an input that does not fit, and Refused if the tool fails."""
    if misfit := _misfit(tool.input_schema, given, "input"):
        raise BadInput(f"{tool.name} does not take this: {misfit}.", f"`hugskill run {tests.name}` shows its schemas.")
    files = {f"skill/{path}": file for path, file in tests.files.items()}
    command = [INTERPRETERS[posixpath.splitext(tool.script)[1]], f"../skill/{tool.script}"]
    stdin = json.dumps(given)
    if tool.style == "command":
        args, stdin, inputs = _command_line(given)
        command, files = [*command, *args], files | inputs
    result = sandbox.run(Job(command, files, stdin.encode(errors="replace"), sandbox.limits))
    if result.trouble:
        raise Refused(f"{tool.name} failed: {one_line(result.trouble, 400)}.")
    text = result.stdout.decode(errors="replace")
    try:
        output = {"stdout": text.rstrip()} if tool.style == "command" else json.loads(text, parse_constant=int)
    except (ValueError, RecursionError):
        raise Refused(f"{tool.name} printed something other than one JSON value: {one_line(text)!r}.") from None
    if misfit := _misfit(tool.output_schema, output, "output"):
        raise Refused(f"{tool.name} broke its own schema: {misfit}.")
    return output


def _command_line(given: Any) -> tuple[list[str], str, dict[str, File]]:
    try:
        args, stdin, files = given.get("args", []), given.get("stdin", ""), given.get("files", {})
        is_sound = all(isinstance(text, str) for text in (*args, stdin, *files.values())) and "\0" not in "".join(args)
    except (AttributeError, TypeError):
        is_sound = False
    if not is_sound or any(name.startswith("/") or ".." in name.split("/") or not name for name in files):
        raise BadInput("This tool takes `args`, `stdin` and `files`, as text, with relative paths.")
    return list(args), stdin, {f"work/{name}": File(text.encode(errors="replace")) for name, text in files.items()}


def _misfit(schema: Any, value: Any, name: str) -> str | None:
    try:
        return Fits(schema, name).misfit(value)
    except BadCondition as error:
        raise Refused(f"The {name} schema cannot be used: {error}.") from None


def run_tests(sandbox: Sandbox, tests: SkillTests) -> Iterator[ExecutionResult]:
    """Run a Skill's smoke tests and those of its tools. Raises NoSandbox."""
    for smoke in tests.smoke:
        name = f"the smoke test `{one_line(smoke.command, 80)}`"
        yield ExecutionResult(tests.name, tests.folder + EVALS, name, _smoke_fault(sandbox, tests, smoke))
    for tool in tests.tools.values():
        for test in tool.tests:
            name = f"{tool.name} on {one_line(json.dumps(test['input']), 80)}"
            yield ExecutionResult(
                tests.name, tests.folder + tool_path(tool.name), name, _test_fault(sandbox, tests, tool, test)
            )


def _smoke_fault(sandbox: Sandbox, tests: SkillTests, smoke: Smoke) -> str | None:
    files = {f"work/{path}": file for path, file in tests.files.items()}
    result = sandbox.run(Job(["sh", "-c", smoke.command], files, smoke.stdin.encode(errors="replace"), sandbox.limits))
    if result.limit or result.code != smoke.exit_code:
        return result.trouble or f"it exited with 0, not {smoke.exit_code}"
    text = result.stdout.decode(errors="replace")
    return None if smoke.contains in text else f"it printed {one_line(text)!r}, without {one_line(smoke.contains)!r}"


def _test_fault(sandbox: Sandbox, tests: SkillTests, tool: Tool, test: dict[str, Any]) -> str | None:
    try:
        output = call_tool(sandbox, tests, tool, test["input"])
    except (BadInput, Refused) as error:
        return error.message.rstrip(".")
    if _is_same(output, test["output"]):
        return None
    return f"it gave {one_line(json.dumps(output))}, not {one_line(json.dumps(test['output']))}"


def _is_same(ours: Any, theirs: Any) -> bool:
    """Compare values as JSON does: 1 is 1.0, and is not true."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return ours.keys() == theirs.keys() and all(_is_same(ours[key], theirs[key]) for key in ours)
    if isinstance(ours, list) and isinstance(theirs, list):
        return len(ours) == len(theirs) and all(map(_is_same, ours, theirs))
    return ours == theirs and isinstance(ours, bool) == isinstance(theirs, bool)


Outcome = ExecutionResult
"""The name that the first release gave it, kept for programs that import it."""
