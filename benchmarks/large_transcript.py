"""A whole `hugskill ingest` process on one generated 200 MB transcript, beside `json.loads` on its lines."""

import json
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.ingest import timed_ingest
from benchmarks.support import Figure

SIZE = 200_000_000
CALLS_IN_A_TASK = 40
_WORDS = "cart total price item order self return import value test assert none error count user token key".split()
_TIME = "2026-03-01T10:00:00.000Z"

Records = list[dict[str, Any]]


def _claude_code(number: int, task: str | None, command: str, output: str, code: int) -> Records:
    def record(kind: str, part: str, content: Any, **fields: Any) -> dict[str, Any]:
        usage = {"input_tokens": 4, "output_tokens": 90, "cache_read_input_tokens": 80_000, "service_tier": "standard"}
        message = {"role": kind, "content": content, "model": "scripted", "usage": usage}
        place = {"sessionId": "large", "cwd": "/srv/shop", "version": "2.1.0", "timestamp": _TIME, "isSidechain": False}
        return {"type": kind, "uuid": f"{number}{part}", "parentUuid": "0", **place, "message": message, **fields}

    use = {"type": "tool_use", "id": f"t{number}", "name": "Bash", "input": {"command": command}}
    result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": output, "is_error": bool(code)}
    calls = [record("assistant", "c", [use]), record("user", "r", [result], toolUseResult={"stdout": output})]
    return [record("user", "t", task), *calls] if task else calls


def _codex(number: int, task: str | None, command: str, output: str, code: int) -> Records:
    def record(wrapper: str, **payload: Any) -> dict[str, Any]:
        return {"timestamp": _TIME, "type": wrapper, "payload": {"call_id": f"c{number}", **payload}}

    printed = {"stdout": output, "aggregated_output": output, "exit_code": code}
    calls = [
        record("response_item", type="reasoning", encrypted_content="gAAAA" * 200),
        record("response_item", type="function_call", name="exec_command", arguments=json.dumps({"cmd": command})),
        record("event_msg", type="exec_command_end", **printed),
        record("response_item", type="function_call_output", output=f"Exit code: {code}\nOutput:\n{output}"),
    ]
    asked = record("response_item", type="message", role="user", content=[{"type": "input_text", "text": task}])
    return [asked, *calls] if task else calls


def write(path: Path, records_of: Callable[..., Records], size: int = SIZE) -> int:
    """Gives the number of calls. As in real sessions, an emoji makes some strings four bytes a character."""
    random = Random(0)
    source = [f"    {'_'.join(random.sample(_WORDS, 2))} = {' + '.join(random.sample(_WORDS, 4))}" for _ in range(9999)]
    with path.open("wb") as file:
        for number in count():
            if file.tell() >= size:
                break
            task = None if number % CALLS_IN_A_TASK else f"Now fix bug {number} in the cart"
            output = "\n".join(random.sample(source, random.choice([2, 10, 40, 300]))) + " 🎉" * (number % 20 == 0)
            is_failure = number % 15 == 1
            output += "\nValueError: no total" * is_failure
            for record in records_of(number, task, f"python tools/show.py cart/m{number}.py", output, int(is_failure)):
                file.write(json.dumps(record, ensure_ascii=False).encode() + b"\n")
    return number


FORMATS = {"Claude Code": _claude_code, "Codex": _codex}


def _baseline(path: Path) -> float:
    start = time.perf_counter()
    with path.open("rb") as file:
        for line in file:
            json.loads(line)
    return time.perf_counter() - start


def measure() -> Iterator[Figure]:
    for name, records_of in FORMATS.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "large.jsonl")
            calls = write(path, records_of)
            baseline = min(_baseline(path) for _ in range(3))
            seconds, peak = timed_ingest(path)
        yield Figure(f"{name}, json.loads", f"{baseline:.2f} s for {SIZE / 1e6:.0f} MB and {calls:,} calls")
        yield Figure(f"{name}, ingest", f"{seconds:.1f} s, {seconds / baseline:.0f} times that")
        times = peak * (1 << 20) / SIZE
        yield Figure(f"{name}, peak memory", f"{peak:.0f} MB, {times:.1f} times the file", "under 600 MB", peak < 600)
