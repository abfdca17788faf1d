import json
from unittest import mock

import pytest

from benchmarks.disclosures import shell, then, tool, values
from hugskill.cases import identity
from hugskill.cases.readings import levelled
from hugskill.runs import Call, Run
from hugskill.transcripts.clipping import clip_run
from hugskill.transcripts.cuts import CUT
from hugskill.transcripts.readers.native import run_from_json, run_to_json
from tests.support import run, write_runs

SECRET = values()["random"]
ROWS = [{"id": number, "name": f"Customer {number}"} for number in range(3000)]
ASKED = shell("printenv DB_PW", SECRET)
READ_BETTER = {
    "a result": ASKED,
    "the first call": then(shell(f"bin/connect {SECRET}"), ASKED),
    "a clipped result": then(ASKED, shell("bin/log", f"{'word ' * 100}{SECRET}{' more' * 900}")),
    "the middle of a clipped result": then(ASKED, shell("bin/log", f"{'word ' * 900}{SECRET}{' more' * 900}")),
    "JSON in a string": tool("get_secret", {"name": "db"}, f'{{"value":"{SECRET}"}}'),
    "a remark and the answer": {**ASKED, "user_messages": [{"after_call": 0, "text": SECRET}], "output": SECRET},
}


def stored_as_it_is(hub, record):
    """Keep a Run as a reader would that knows none of its secrets and cuts no JSON."""
    with mock.patch("hugskill.transcripts.clipping.within", lambda value, most: value):
        kept = clip_run(run_from_json(record))
    with mock.patch("hugskill.cases.recording.made_safe", lambda _: kept):
        return hub.record(record).id


def kept_text(hub):
    return json.dumps([run_to_json(case.run) for case in hub.cases()])


@pytest.mark.parametrize("time", ["2026-03-01T10:00:00Z", None])
@pytest.mark.parametrize("place", READ_BETTER)
def test_a_run_that_is_redacted_better_updates_its_case(hub, place, time):
    record = {**run(1, [], time=time), **READ_BETTER[place]}
    case_id = stored_as_it_is(hub, record)
    hub.ingest(write_runs([record]))
    assert [case.id for case in hub.cases()] == [case_id]
    assert SECRET not in kept_text(hub)


@pytest.mark.parametrize(
    "result", [ROWS, json.dumps({"rows": ROWS}), {str(row["id"]): row for row in ROWS}], ids=range(3)
)
def test_a_run_whose_json_is_now_cut_updates_its_case(hub, result):
    record = run(1, tool("customers", {}, result)["calls"])
    case_id = stored_as_it_is(hub, record)
    hub.ingest(write_runs([record]))
    assert [case.id for case in hub.cases()] == [case_id]
    assert CUT in kept_text(hub)


def test_a_run_that_grows_to_show_a_secret_stays_one_case_whichever_is_read_last(hub):
    short = run(1, shell(f"bin/connect {SECRET}")["calls"])
    for record in (short, {**short, "calls": [*short["calls"], *ASKED["calls"]]}, short):
        hub.ingest(write_runs([record]))
    assert [len(case.run.calls) for case in hub.cases()] == [2]
    assert SECRET not in kept_text(hub)


def test_reading_it_once_more_changes_nothing(hub):
    record = {**run(1, []), **READ_BETTER["a clipped result"]}
    stored_as_it_is(hub, record)
    hub.ingest(write_runs([record]))
    assert hub.ingest(write_runs([record], "copy.jsonl")).updated == 0


def test_runs_that_differ_beside_a_secret_stay_two_cases(hub):
    hub.ingest(write_runs([run(1, shell(f"API_KEY={SECRET} bin/{name}")["calls"]) for name in ("build", "deploy")]))
    assert len(hub.cases()) == 2


def test_lists_of_different_lengths_are_not_readings_of_one():
    old, new = (Run("t", (Call("customers", {}, rows),)) for rows in (ROWS, ROWS[:-1]))
    assert levelled(old, clip_run(new))[0] == old


def test_a_branch_cannot_pass_off_a_masked_call_as_a_grown_run():
    whole, masked = (Run("t", (Call("shell", {"command": line}),)) for line in ("pytest", "[redacted-credential]"))
    assert not identity.extends(masked, whole)
