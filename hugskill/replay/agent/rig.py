"""One run of a real agent on one eval, in a fresh sandbox, and then its check in another."""

import json
import os
import shutil
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from hugskill.errors import BadInput
from hugskill.git.repository import File
from hugskill.hosts.host import Host
from hugskill.hosts.registry import host_named
from hugskill.library.evals import Eval, SkillTests
from hugskill.replay.sandbox.jobs import MEGABYTE, PATH, Job, Limits, Result
from hugskill.replay.sandbox.runner import NoSandbox, Sandbox
from hugskill.runs import Run
from hugskill.text import one_line, parsed
from hugskill.transcripts import formats
from hugskill.transcripts.fields import dig
from hugskill.transcripts.records import read_records
from hugskill.transcripts.redaction import Redactor

_DEFAULTS = {
    "skills": Host.skills_folder,
    "index": Host.instruction_files[0],
    "seconds": 600,
    "memory": 4096,
    "pairs": 40,
    "jobs": 2,
}
_CHECK_SECONDS = 300
_WORKSPACE = 512 * MEGABYTE
_PROCESSES = 512


class EvalRun(NamedTuple):
    """How one run of the agent on one eval ended, and what it cost."""

    success: bool = False
    error: str | None = None
    """A time-out, a rate limit or a crash, which says nothing of the Skill."""
    loaded: tuple[str, ...] = ()
    calls: int = 0
    tokens: int = 0
    cost: float | None = None
    seconds: float = 0


def with_defaults(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Fill in the config's `agent` from its preset, and then from the defaults."""
    preset = host_named(settings["preset"]).replay_preset if "preset" in settings else {}
    return {**_DEFAULTS, **preset, **settings}


class Rig:
    """Starts the configured agent in the sandbox. `settings` are the config's `agent`."""

    def __init__(self, settings: Mapping[str, Any], sandbox: Sandbox) -> None:
        self.settings, self.sandbox = with_defaults(settings), sandbox
        if "command" not in self.settings:
            raise BadInput("No agent is configured.", "Set `agent.preset` in hugskill.yaml; see docs/replay.md.")
        if unset := [name for name in self.settings.get("env", ()) if name not in os.environ]:
            raise BadInput(
                f"The agent needs {', '.join(unset)}, which is not set.", "Set it, or drop it from `agent.env`."
            )
        self._named = {name: os.environ[name] for name in self.settings.get("env", ())}
        self._command = [*self.settings["command"], *self.settings.get("args", ())]
        self._mounts = [os.path.expanduser(path) for path in self.settings.get("mounts", ())]
        self._env = {**self.settings.get("set", {}), **self._named}
        if sandbox.is_local:
            self._locate()

    def _locate(self) -> None:
        """Make the agent's program readable in the sandbox, with its package and Node.js if it has them."""
        if not (found := shutil.which(os.path.expanduser(self._command[0]))):
            raise BadInput(f"The agent's program, {self._command[0]}, is not on PATH.", "Install it.")
        program = Path(found).resolve()
        self._command[0] = str(program)
        packages = [folder for folder in program.parents if folder.name == "node_modules"]
        node = [Path(path).resolve() for path in [shutil.which("node")] if path and packages]
        self._mounts += [
            str(path) for path in (*(packages[-1:] or [program]), *node) if not path.is_relative_to("/usr")
        ]
        self._env.setdefault("PATH", ":".join([*(str(path.parent) for path in node), PATH]))

    def run(self, task: Eval, tests: SkillTests, workspace: Mapping[str, File]) -> EvalRun:
        """Run the agent in `workspace`, and then the eval's check. The agent never sees the check, or `tests`."""
        settings = self.settings
        limits = Limits(settings["seconds"], settings["memory"], _PROCESSES, _WORKSPACE)
        job = Job(
            [word.replace("{prompt}", task.prompt) for word in self._command],
            {f"work/{path}": file for path, file in workspace.items()},
            (task.prompt.encode(errors="replace") if all("{prompt}" not in word for word in self._command) else b""),
            limits,
            self._env,
            ["work", *filter(None, [settings.get("transcripts")])],
            settings.get("network", False),
            self._mounts,
        )
        try:
            result = self.sandbox.run(job)
            trial, answer = self._measured(result)
            if trial.error:
                return trial
            files = {path: file for path, file in result.files.items() if path.startswith("work/")}
            files |= {f"skill/{path}": file for path, file in tests.files.items()} | {"answer": File(answer)}
            script = f'export SKILL_DIR="$JOB/skill" AGENT_OUTPUT="$JOB/answer"\n{task.check}'
            limits = limits._replace(seconds=min(_CHECK_SECONDS, limits.seconds), output=16 * MEGABYTE)
            checked = self.sandbox.run(Job(["sh", "-c", script], files, limits=limits, mounts=self._mounts))
        except NoSandbox as error:
            return EvalRun(error=error.message)
        return trial._replace(success=not checked.trouble, error=checked.limit and f"the check: {checked.trouble}")

    def _measured(self, result: Result) -> tuple[EvalRun, bytes]:
        """Read from the agent's output what the run cost, and its final answer."""
        text = result.stdout.decode(errors="replace")
        events = [event for line in text.split("\n") if isinstance(event := parsed(line), dict)]
        logs = [file.data.decode(errors="replace") for path, file in result.files.items() if path.startswith("home/")]
        runs = [run for log in logs or [text] for run in _runs_in(log)]
        usages = [event["usage"] for event in events if isinstance(event.get("usage"), dict)]
        keys = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")
        tokens = int(sum(usage[key] for usage in usages for key in keys if isinstance(usage.get(key), int | float)))
        costs = [event["total_cost_usd"] for event in events if isinstance(event.get("total_cost_usd"), int | float)]
        price = self.settings.get("dollars_per_million_tokens")
        failures = [
            event.get("result") or dig(event, "error", "message") or json.dumps(event)
            for event in events
            if event.get("is_error") is True or event.get("type") == "turn.failed"
        ]
        error = f"the agent: {failures[-1] if failures else result.trouble}" if failures or result.trouble else None
        answer = next((run.output for run in reversed(runs) if isinstance(run.output, str) and not run.parent), text)
        trial = EvalRun(
            error=error and self._clean(error),
            loaded=tuple(dict.fromkeys(name for run in runs for name in run.skills)),
            calls=sum(len(run.calls) for run in runs),
            tokens=tokens,
            cost=tokens * price / 1e6 if price is not None else sum(costs) if costs else None,
            seconds=round(result.seconds, 2),
        )
        return trial, answer.encode(errors="replace")

    def _clean(self, text: str) -> str:
        for value in (value for value in self._named.values() if len(value) > 5):
            text = text.replace(value, "[redacted-variable]")
        return one_line(Redactor().text(text), 300)


def _runs_in(text: str) -> Iterator[Run]:
    try:
        yield from formats.runs_in(list(read_records(text, lambda _: None)), lambda _: None, Counter())
    except (BadInput, RecursionError):
        return


Trial = EvalRun
"""The name that the first release gave it, kept for programs that import it."""
