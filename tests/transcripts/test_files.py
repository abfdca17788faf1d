import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hugskill.errors import BadInput
from hugskill.transcripts.files import find_files, read_file
from hugskill.transcripts.outcomes import read_outcomes
from tests.support import mistake, read, run

RUNS = [run(1, mistake(1), task="Café “menu”"), run(2, [])]
LINES = "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in RUNS)


@pytest.mark.parametrize(
    "content",
    [
        LINES.encode("utf-8-sig"),
        LINES.encode("utf-16"),
        LINES.encode("utf-16-be"),
        LINES.encode("cp1252"),
        LINES.replace("\n", "\r\n\r\n"),
        LINES.replace("\n", "\r"),
        json.dumps(RUNS),
        json.dumps(RUNS, indent=2),
        "\n".join(json.dumps(item, indent=1) for item in RUNS),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(content):
    assert read(content) == read(LINES)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("", "empty"),
        (" \n", "empty"),
        (json.dumps(RUNS, indent=2)[:-40], "truncated"),
        (json.dumps(RUNS)[:-40], "truncated"),
        (json.dumps(RUNS, indent=2)[:-2] + ",\n]", "not valid JSON"),
        ("Dear diary", "not a known transcript format"),
        ('{"name": "left-pad"}', "not a known transcript format"),
        (bytes(range(256)), "not a known transcript format"),
    ],
)
def test_a_file_with_no_run_is_named_with_the_reason(content, reason):
    runs, [said] = read(content)
    assert (runs, reason in said) == ([], True)


def test_what_is_missing_or_no_file_is_named_and_never_waited_for():
    os.mkfifo("pipe")
    Path("hollow").mkdir()
    skipped = []
    for path in find_files(map(Path, ["gone", "pipe", "hollow"]), skipped):
        assert read_file(path, skipped) == []
    assert {item.path: item.reason for item in skipped} == {
        "gone": "cannot be read: No such file or directory",
        "pipe": "not a regular file",
        "hollow": "the folder has no files",
    }


KEYS = (
    "task calls tool args role content messages tool_calls function traj task_id simulations type message sessionId id"
    " time info uuid"
)
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.sampled_from(["user", "assistant", "tool", "tool_use", "tool_result", "", "{"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=5),
)


@given(JSON)
def test_any_json_gives_runs_or_a_reason(value):
    runs, skipped = read(json.dumps(value))
    assert runs or skipped


@pytest.mark.parametrize(
    "table",
    [
        "run,outcome\na,success\nb,failure\n",
        "\ufeffResults of March\r\n\r\nOutcome;Run\r\nPASS;a\r\nFailed ; b\r\n",
        "a\tSuccess\nb\t0\n",
    ],
)
def test_outcome_tables_as_people_save_them(table):
    Path("o.csv").write_text(table, encoding="utf-8")
    assert read_outcomes(Path("o.csv")) == {"a": "success", "b": "failure"}


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("run,outcome\na,meh\n", "o.csv:2: 'meh' is not"),
        ("a,pass\na,fail\n", "o.csv:2: a has two"),
        ("run,outcome\n", "no outcomes"),
    ],
)
def test_a_bad_outcome_table_names_the_line(table, cause):
    Path("o.csv").write_text(table)
    with pytest.raises(BadInput, match=cause):
        read_outcomes(Path("o.csv"))
