"""`hugskill recall` without typer, whose import alone takes longer than the recall."""

import json
import sys
from typing import Any

from hugskill.cli.output import print_json, progress, say
from hugskill.errors import BadInput
from hugskill.hub import Hub
from hugskill.text import one_line

_VALUED = {"--hub": "hub", "-k": "k", "--project": "project", "--budget": "budget", "--embeddings": "embeddings"}
_FLAGS = {"--json": "as_json", "--batch": "batch", "--explain": "explain"}


def ran_quickly(words: list[str]) -> bool:
    """Run a plain recall. Anything else, help and mistakes included, is left to the full parser."""
    options: dict[str, Any] = {}
    operands: list[str] = []
    rest = iter(words)
    for word in rest:
        if word in _VALUED and (word == "--hub") != bool(operands) and (value := next(rest, None)) is not None:
            options[_VALUED[word]] = value
        elif word in _FLAGS and operands:
            options[_FLAGS[word]] = True
        else:
            operands.append(word)
    numbers = {name: options[name] for name in ("k", "budget") if name in options}
    if (
        operands[:1] != ["recall"]
        or len(operands) > 2
        or operands[-1].startswith("-")
        or not all(map(str.isdecimal, numbers.values()))
    ):
        return False
    options |= {name: int(value) for name, value in numbers.items()}
    run(Hub(options.pop("hub", None), progress), operands[1] if operands[1:] else None, **options)
    return True


def run(
    hub: Hub, text: str | None, as_json: bool = False, batch: bool = False, explain: bool = False, **options: Any
) -> None:
    """Print what fits one text, or with `batch` each line of standard input."""
    if batch == (text is not None):
        raise BadInput("Give either a text or --batch.", 'For example: hugskill recall "run the tests"')
    ask = hub.recaller(**options)
    if text is None:
        for line in filter(bytes.strip, sys.stdin.buffer):
            query = _query_in(line)
            fault = {"results": [], "context": "", "error": "This line is not a JSON string."}
            print(json.dumps(fault if query is None else ask(query).to_json(explain)), flush=True)
        return
    answer = ask(text).to_json(explain)
    if as_json:
        print_json(answer)
        return
    for result in answer["results"]:
        marks = [
            result["kind"],
            f"{result['score']:.2f}",
            *(["a weak match"] if result["weak"] else []),
            *(["in doubt"] if "doubts" in result else []),
        ]
        marks += [f"stale: {result['stale']}"] if "stale" in result else []
        marks += [f"brings {', '.join(result['brings'])}"] if "brings" in result else []
        say((result["name"], "bold"), (f"  {', '.join(marks)}", "dim"), f"\n  {one_line(result['description'], 300)}")
        for field, gains in result.get("why", {}).items():
            say((f"  {field}: {', '.join(f'{term} {gain:+}' for term, gain in gains.items())}", "dim"))
    if not answer["results"]:
        say("Nothing in the library fits that.")


def _query_in(line: bytes) -> str | None:
    try:
        query = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return query if isinstance(query, str) else None
