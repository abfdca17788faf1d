"""Whole `hugskill hook` processes, beside `python -c pass`."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.skills import add_copies, rows
from benchmarks.support import ROOT, Figure, temporary_hub
from hugskill import Hub
from hugskill.git.repository import File, Repo
from hugskill.hook.main import answer
from hugskill.library import frontmatter
from hugskill.library.lessons import Lesson, lessons_file

PROGRAM = [str(Path(sys.executable).with_name("hugskill")), "hook", "claude-code"]
_ROUNDS = 40


def _timed(command: list[str], stdin: str = "") -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=True)
    return time.perf_counter() - start, done.stdout


def _figure(name: str, events: list[dict[str, Any]], target: float = 0, says: str = "") -> Figure:
    _, reply = _timed(PROGRAM, json.dumps({**events[0], **({"session_id": "first"} if "prompt" in events[0] else {})}))
    if "systemMessage" in reply or says not in reply or (reply and not says):
        raise RuntimeError(f"{name}: the hook said {reply!r}")
    pairs = [(_timed([sys.executable, "-c", "pass"])[0], _timed(PROGRAM, json.dumps(event))[0]) for event in events]
    bare, whole = map(median, zip(*pairs, strict=True))
    value = f"{whole * 1000:.0f} ms, {whole / bare:.1f} times python -c pass"
    return Figure(name, value, f"at most {target} times", whole <= target * bare) if target else Figure(name, value)


def _forty_lessons() -> dict[str, File]:
    """Lessons about other programs and folders, which the hook compares with each call."""
    summaries = [f"Run `prog{number} build` in `part{number}/src/`" for number in range(40)]
    lessons = [Lesson("fact", "industry-research", text, (), cause=("error", text)) for text in summaries]
    page = frontmatter.render(
        "tips", "Lessons.", {"origin": "learned"}, "\n".join(f"- **{text}.**" for text in summaries)
    )
    return {
        "library/skills/tips/SKILL.md": File(page.encode()),
        "library/skills/tips/lessons.yaml": lessons_file(lessons),
    }


def _connected(hub: Hub) -> dict[str, str]:
    rules = [
        {"id": f"R-{number}", "tool": f"tool_{number}", "require": f"args.n != {number}"} for number in range(1000)
    ]
    files = {
        "ontology/many.yaml": File(json.dumps({"constraints": rules}).encode()),
        **_forty_lessons(),
        "ontology/research.yaml": File((ROOT / "ontology/industry-research.yaml").read_bytes()),
    }
    repo, project = Repo(hub.path), hub.path.parent / "project"
    head = repo.resolve("main") or ""
    repo.move_ref("refs/heads/main", repo.commit([head], files, "Add Rules\n"), head)
    project.mkdir()
    hub.connect("claude-code", project, "industry-research")
    return {"session_id": "s", "cwd": str(project)}


def measure() -> Iterator[Figure]:
    with temporary_hub() as hub:
        session = _connected(hub)
        for number in range(1000):
            tool, args = [("Bash", {"command": f"make part{number}"}), ("Read", {"file_path": f"{number}.py"})][
                number % 2
            ]
            tool, args = ("verify_company", {"company_id": f"c{number}"}) if number % 50 == 0 else (tool, args)
            result = {"verified": True, "company_id": f"c{number}", "name": "A", "stdout": "line\n" * 100}
            event = {"hook_event_name": "PostToolUse", "tool_name": tool, "tool_input": args, "tool_response": result}
            answer(["claude-code"], None, json.dumps(session | event).encode())
        for name, tool, args, target, says in (
            ("a shell call", "Bash", {"command": "cd src && make test | tail"}, 5, ""),
            ("a shell call that conditions judge", "Bash", {"command": "git push origin topic"}, 5, ""),
            ("a read that a condition judges", "Read", {"file_path": "a.py"}, 3.5, ""),
            ("a tool bound to the oldest call", "query_risk", {"company_id": "c0"}, 3.5, ""),
            ("a refusal", "query_risk", {"company_id": "c1"}, 0, "IR-001"),
        ):
            event = session | {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": args}
            yield _figure(f"before {name}", [event] * _ROUNDS, target, says)
        add_copies(hub, 0, 10_000)
        prompts = [row["query"] for row in rows("queries.jsonl")][::10]
        events = [
            session | {"hook_event_name": "UserPromptSubmit", "session_id": f"p{at}", "prompt": prompt}
            for at, prompt in enumerate(prompts)
        ]
        yield _figure("a prompt, at 10,000 Skills", events, 10, "additionalContext")
