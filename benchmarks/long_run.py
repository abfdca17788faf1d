"""`learn` on one generated Run of 10,000 calls, of which 40% failed, beside one of 500 calls."""

from collections.abc import Iterator
from random import Random
from typing import Any

from benchmarks.support import Figure, temporary_hub, timed_command, write_runs

SHORT, LONG = 500, 10_000
ROUNDS = 3
_FAILURES = (
    ("pytest tests/test_{0}.py", "sh: 1: pytest: not found"),
    ("npm run build-{0}", 'npm error Missing script: "build-{0}"'),
    ("make {0}", "make: *** No rule to make target '{0}'.  Stop."),
    ("python tools/{0}.py --fast", "error: unrecognized arguments: --fast"),
    ("cat docs/{0}.md", "cat: docs/{0}.md: No such file or directory"),
)
_OTHERS = ("bin/test tests/test_{0}.py", "npm run check-{0}", "make all-{0}", "python tools/{0}.py", "ls src/{0}")


def long_run(size: int) -> dict[str, Any]:
    chance, calls = Random(0), []
    for number in range(size):
        name = f"part{chance.randrange(size)}"
        if number % 5 in (0, 2):
            command, error = (text.format(name) for text in chance.choice(_FAILURES))
            calls.append({"tool": "shell", "args": {"command": command}, "result": error, "ok": False})
        elif number % 10 == 4:
            edit = {"file_path": f"src/{name}.py", "old_string": "a = 1", "new_string": "a = 2"}
            calls.append({"tool": "Edit", "args": edit, "result": "Done."})
        else:
            calls.append({"tool": "shell", "args": {"command": chance.choice(_OTHERS).format(name)}, "result": "ok"})
    return {"id": "long", "project": "shop", "time": "2026-03-01T10:00:00Z", "task": "Mend the build", "calls": calls}


def _seconds(size: int) -> float:
    with temporary_hub() as hub:
        return timed_command(hub, "learn", write_runs(hub.path.parent / "run.jsonl", [long_run(size)])).seconds


def measure() -> Iterator[Figure]:
    short, long = (min(_seconds(size) for _ in range(ROUNDS)) for size in (SHORT, LONG))
    yield Figure(f"learn, {SHORT:,} calls", f"{short:.2f} s")
    value = f"{long:.2f} s, {long / short:.1f} times that"
    yield Figure(f"learn, {LONG:,} calls", value, f"at most {LONG // SHORT} times", long <= LONG / SHORT * short)
