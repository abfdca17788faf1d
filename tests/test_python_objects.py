from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import PurePosixPath
from uuid import UUID

import pytest

from tests.support import TOKEN, all_objects, commit

DAY = date(2026, 3, 1)


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        (DAY, "2026-03-01"),
        (datetime(2026, 3, 1, 10, tzinfo=UTC), "2026-03-01T10:00:00+00:00"),
        (Decimal("9.5"), 9.5),
        (UUID(int=7), "00000000-0000-0000-0000-000000000007"),
        (PurePosixPath("src/a.py"), "src/a.py"),
        (b"text", "text"),
        ({DAY}, ["2026-03-01"]),
        ({DAY: 1, 2: 3}, {"2026-03-01": 1, "2": 3}),
    ],
)
def test_a_value_that_json_lacks_is_recorded_wherever_it_stands(hub, given, kept):
    hub.record({"task": "Book", "calls": [{"tool": "book", "args": {"on": given}, "result": given}], "output": given})
    run = hub.cases()[0].run
    assert run.calls[0].args == {"on": kept}
    assert run.calls[0].result == kept
    assert run.output == kept


def test_a_date_is_a_runs_time(hub):
    assert hub.record({"task": "Book", "calls": (), "time": DAY}).time == "2026-03-01T00:00:00.000Z"


def test_a_secret_in_a_tuple_is_redacted(hub):
    hub.record({"task": "Book", "calls": [{"tool": "book", "result": ("ok", TOKEN)}]})
    assert TOKEN.encode() not in all_objects(hub)


def test_the_gate_sees_a_date_as_the_case_will_keep_it(hub):
    commit(hub, {"ontology/days.yaml": "constraints:\n- {id: DAY, tool: book, require: \"args.day == '2026-03-01'\"}"})
    assert hub.gate({"call": {"tool": "book", "args": {"day": DAY}}}).to_json()["decision"] == "allow"
