"""Whatever a tool takes or returns becomes JSON."""

import datetime
import enum
import subprocess
from collections import namedtuple
from dataclasses import dataclass
from decimal import Decimal
from pathlib import PurePosixPath
from types import MappingProxyType

import numpy
import pydantic
import pytest

from hugskill.sessions.values import call_of, plain


class Level(enum.StrEnum):
    HIGH = "high"


@dataclass
class Line:
    due: datetime.date
    level: Level


class Order(pydantic.BaseModel):
    order_id: str = pydantic.Field(alias="orderId")
    key: pydantic.SecretStr
    lines: list[Line]


class Unprintable:
    def __str__(self):
        raise RuntimeError


LOOP = {}
LOOP["self"] = LOOP
VALUES = [
    (
        Order(orderId="A1", key="hush", lines=[Line(datetime.date(2026, 3, 1), Level.HIGH)]),
        {"orderId": "A1", "key": "**********", "lines": [{"due": "2026-03-01", "level": "high"}]},
    ),
    (datetime.datetime(2026, 3, 1, 10, tzinfo=datetime.UTC), "2026-03-01T10:00:00+00:00"),
    ([Decimal("9.5"), Decimal(3), float("nan")], [9.5, 3, "nan"]),
    ({1: (2,), None: {"b", "a"}, Level.HIGH: 0}, {"1": [2], "null": ["a", "b"], "high": 0}),
    (MappingProxyType({"at": namedtuple("Point", "x y")(1, 2)}), {"at": {"x": 1, "y": 2}}),
    ([b"text", b"\x89PNG\0"], ["text", "[5 bytes]"]),
    (PurePosixPath("/home/sam/shop"), "~/shop"),
    ([numpy.arange(2), numpy.float32(0.5), numpy.bool_(True)], [[0, 1], 0.5, True]),
    (KeyError("A1"), "KeyError: 'A1'"),
    (subprocess.CompletedProcess("ls", 2, b"", "no"), {"exit_code": 2, "stdout": "", "stderr": "no"}),
    (
        subprocess.CalledProcessError(2, "ls", stderr=b"no\n"),
        "no\nCalledProcessError: Command 'ls' returned non-zero exit status 2.",
    ),
    ([Unprintable()], ["[Unprintable]"]),
    (LOOP, {"self": "[holds itself]"}),
]


@pytest.mark.parametrize(("value", "expected"), VALUES, ids=range(len(VALUES)))
def test_an_object_becomes_the_json_that_a_rule_would_expect(value, expected):
    assert plain(value) == expected


def test_an_iterator_is_not_used_up():
    plain(items := iter([1]))
    assert list(items) == [1]


@pytest.mark.parametrize(
    ("args", "expected"), [('{"a": 1}', {"a": 1}), (None, {}), ("", {}), ("{cut", {"input": "{cut"}), (0, {"input": 0})]
)
def test_arguments_are_always_an_object(args, expected):
    assert call_of("tool", args).args == expected


def test_a_session_keeps_any_value_as_it_was_when_it_was_recorded(hub):
    deep, args = [], {"values": [value for value, _ in VALUES]}
    for _ in range(2000):
        deep = [deep]
    with hub.session("Go") as session:
        assert session.check("tool", args)
        session.record("tool", args, [deep, 10**5000, "\ud800", object(), Line])
        args.clear()
    [call] = hub.cases()[0].run.calls
    assert call.args["values"][1:] == [expected for _, expected in VALUES[1:]]
    assert "[nested too deeply]" in str(call.result)
