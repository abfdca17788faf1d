"""Files as people save and type them, and files with any one value gone wrong."""

import copy
import json
from pathlib import Path

import pytest

from hugskill.cases.intake import TranscriptSource, take_in
from hugskill.errors import BadInput
from hugskill.library.yamlfile import load
from hugskill.transcripts.fields import time_of
from hugskill.transcripts.outcomes import read_outcomes
from tests.support import Session, read, run, write_runs
from tests.transcripts import samples
from tests.transcripts.samples import lines, says

TASK = says("user", "Fix the café")
USE = {"type": "tool_use", "id": "a", "name": "bash", "input": {"command": "ls"}}
PROMPT = {"gen_ai.input.messages": json.dumps([TASK])}
FORMATS = {
    "claude-code": Session().user("Fix the café").bash("ls").records,
    "codex": samples.rollout(
        *samples.codex_call("a", "exec_command", {"cmd": "ls"}, samples.exited(None, "a")),
        *samples.codex_call("b", "write_stdin", {"session_id": 7}, samples.exited(0, "b")),
        samples.codex_item("item_completed", "event_msg", item={"type": "FileChange", "id": "c", "changes": {"a": {}}}),
    ),
    "openclaw": samples.pi_session(TASK, *samples.pi_call("ls", "a", details={"status": "done"})),
    "hermes": [samples.hermes_session(TASK, *samples.hermes_call("ls", "a"), parent_session_id="h0")],
    "sharegpt": [samples.sharegpt(("user", "Fix the café"), ("gpt", samples.tagged("tool_call", {"name": "ls"})))],
    "anthropic": [
        {"messages": [TASK, says("assistant", [USE]), says("user", [{"type": "tool_result", "content": "a"}])]}
    ],
    "atif": [samples.trajectory("s", {"source": "user", "message": "Go"}, samples.atif_step("a", [{"content": "1"}]))],
    "otel": [samples.otlp(samples.otlp_span(0, "chat", PROMPT), samples.otlp_span(1, "a", {"gen_ai.tool.name": "ls"}))],
}


@pytest.mark.parametrize("records", FORMATS.values(), ids=FORMATS)
def test_each_format_reads_the_same_however_it_was_saved(records):
    text = lines(*records)
    [clean], _ = read(text)
    variants = [
        text.encode("utf-16"),
        text.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        json.dumps(records, indent=2),
        "\n".join(json.dumps(record, indent=2) for record in records),
        f"// saved from a chat\n```json\n{text}```\n",
    ]
    assert [read(variant) for variant in variants] == [([clean], [])] * len(variants)
    [retyped], _ = read(text.replace('"user"', '" User."'))
    assert (retyped.task, retyped.calls) == (clean.task, clean.calls)


def places(value, path=()):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield (*path, key)
        yield from places(value[key], (*path, key))


@pytest.mark.parametrize("records", FORMATS.values(), ids=FORMATS)
def test_any_one_wrong_value_gives_runs_or_a_reason(records):
    for *path, last in places(records):
        for wrong in (None, -1, "", "\0", [[]], [{}], {"type": {}}):
            holder = changed = copy.deepcopy(records)
            for key in path:
                holder = holder[key]
            holder[last] = wrong
            Path("t").write_text(lines(*changed))
            intake = take_in(TranscriptSource([Path("t")], project="shop"))
            assert intake.arrivals or intake.skipped


def test_a_trailing_comma_is_named():
    assert read('{"task": "a", "calls": [],}')[1] == ["line 1: not valid JSON (a comma before a closing bracket)"]


@pytest.mark.parametrize("text", ["14/03/2026 10:00", "3/14/2026, 10:00 AM", "14.03.2026 10:00:00", "1773482400000000"])
def test_a_date_that_can_mean_only_one_day(text):
    assert time_of(text) == "2026-03-14T10:00:00.000Z"


def test_a_date_that_can_mean_two_days_is_not_guessed():
    runs, [reason] = read({**FORMATS["sharegpt"][0], "timestamp": "01/02/2026"})
    assert (runs, "'01/02/2026' is unclear" in reason) == ([], True)


def test_an_outcome_table_that_was_pasted():
    table = "```csv\nrun,outcome\n,(verdict)\n\x1b[32ma\x1b[0m,Success.\nb\0,ｆａｉｌ\n```\n"
    Path("o.csv").write_text(table, encoding="utf-8")
    assert read_outcomes(Path("o.csv")) == {"a": "success", "b": "failure"}


def test_an_accent_is_the_same_however_it_is_stored():
    Path("o.csv").write_text("caf\u00e9,pass\n", encoding="utf-8")
    runs = write_runs([run(1, [], id="cafe\u0301", project="cafe\u0301")])
    [arrival] = take_in(TranscriptSource([runs], outcomes=Path("o.csv"))).arrivals
    assert (arrival.run.project, arrival.run.outcome) == ("caf\u00e9", "success")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("```yaml\nformat: 1\n```\n", "c.yaml:1: .*code fence"),
        ("format:\xa01\nevidence:\n  a: 1\n", "c.yaml:1: .*no-break"),
    ],
)
def test_yaml_that_was_pasted_names_the_cause(text, cause):
    with pytest.raises(BadInput, match=cause):
        load(text, "c.yaml")
