import json

import pytest

from tests.support import read
from tests.transcripts.samples import lines, otlp, otlp_span, summary

USER = {"role": "user", "parts": [{"type": "text", "content": "Fix the cart"}]}
ID = "call_0123456789abcdef"
ASKS = {
    "role": "assistant",
    "parts": [{"type": "tool_call", "id": ID, "name": "bash", "arguments": {"command": "make"}}],
}
ANSWER = {"role": "tool", "parts": [{"type": "tool_call_response", "id": ID, "response": "no rule"}]}
DONE = {"role": "assistant", "parts": [{"type": "text", "content": "Done"}]}


def chat(given, answer):
    return {"gen_ai.input.messages": json.dumps(given), "gen_ai.output.messages": json.dumps([answer])}


STEPS = [
    ("chat", chat([USER], ASKS)),
    ("execute_tool bash", {"gen_ai.tool.name": "bash", "gen_ai.tool.call.id": ID, "error.type": "Exit"}),
    ("chat", chat([USER, ASKS, ANSWER], DONE)),
]
SPANS = [otlp_span(at, *step) for at, step in enumerate(STEPS)][::-1]
JAEGER = [
    {
        "traceID": "t1",
        "spanID": at,
        "operationName": name,
        "startTime": 1772359200 * 10**6 + at,
        "tags": [{"key": key, "value": value} for key, value in attributes.items()],
    }
    for at, (name, attributes) in enumerate(STEPS)
]
SDK = [
    {
        "context": {"trace_id": "0xt1", "span_id": at},
        "name": name,
        "start_time": f"2026-03-01T10:00:0{at}Z",
        "attributes": fields,
    }
    for at, (name, fields) in enumerate(STEPS)
]


@pytest.mark.parametrize(
    "content",
    [
        otlp(*SPANS),
        lines(otlp(*SPANS[:2]), otlp(*SPANS[1:])),
        {"batches": [{"instrumentationLibrarySpans": [{"spans": SPANS}]}]},
        {"data": [{"spans": JAEGER}]},
        {"spans": SDK},
        lines(*SDK),
    ],
)
def test_every_envelope_gives_the_same_run(content):
    [run], _ = read(content)
    assert (run.id, run.task, run.time, run.output) == ("t1", "Fix the cart", "2026-03-01T10:00:00.000Z", "Done")
    assert summary(run) == [("make", "no rule", False)]


def test_requests_that_are_traced_one_by_one_are_one_run():
    [run], _ = read(otlp(otlp_span(0, *STEPS[0], trace="a"), otlp_span(1, *STEPS[2], trace="b")))
    assert (summary(run), run.output) == ([("make", "no rule", True)], "Done")


def test_numbered_attributes_and_a_failed_status():
    prompt = {"gen_ai.prompt.0.role": "user", "gen_ai.prompt.0.content": "Book it", "gen_ai.conversation.id": "talk"}
    tool = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.call.arguments": '{"seat": 1}'}
    failed = otlp_span(1, "execute_tool book", tool, status={"code": 2, "message": "Full"})
    [run], _ = read(otlp(otlp_span(0, "chat", prompt), failed))
    assert (run.task, run.session, run.calls) == ("Book it", "talk", (("book", {"seat": 1}, "Full", False, None),))
