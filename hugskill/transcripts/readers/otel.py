"""OpenTelemetry GenAI spans. A trace is a Run, and its tool spans are the calls."""

from collections import Counter
from typing import Any

from hugskill.runs import Run
from hugskill.text import as_text, parsed
from hugskill.transcripts.conversation import Conversation
from hugskill.transcripts.fields import dig, name_of, objects, text_of
from hugskill.transcripts.readers import openai_chat
from hugskill.transcripts.readers.span_messages import Message, inputs, outputs
from hugskill.transcripts.readers.spans import Span, span_of, spans_in
from hugskill.transcripts.tool_results import reads_as_error

_ARGUMENTS = ("gen_ai.tool.call.arguments", "gen_ai.tool.args", "gcp.vertex.agent.tool_call_args", "tool_arguments")
_RESULT = ("gen_ai.tool.call.result", "gen_ai.output", "gcp.vertex.agent.tool_response", "tool_response")


def recognises(value: dict[str, Any]) -> bool:
    """Say whether a record holds any span."""
    return next(spans_in(value), None) is not None


def read(records: list[dict[str, Any]], unknown: Counter[str]) -> list[Run]:
    """Return a Run for each trace, in the order in which they began."""
    traces: dict[str, dict[str, Span]] = {}
    for raw in (raw for record in records for raw in spans_in(record)):
        span = span_of(raw)
        if any(key.startswith("gen_ai.") for key in span.attributes):
            # A collector that retries exports a span twice.
            own = raw.get("spanId") or raw.get("spanID") or raw.get("span_id") or dig(raw, "context", "span_id")
            traces.setdefault(span.trace, {})[as_text([own, span.name, span.nanoseconds])] = span
        else:
            unknown["non-GenAI span"] += 1
    runs: dict[str, list[Run]] = {}
    for spans in sorted((sorted(trace.values(), key=_start) for trace in traces.values()), key=lambda s: _start(s[0])):
        key, conversation = _traced(spans) if any(map(_tool_of, spans)) else _from_history(spans, unknown)
        template = _template(spans)
        runs[key] = conversation.runs(template._replace(session=template.session or template.id))
    return [run for found in runs.values() for run in found]


def _start(span: Span) -> tuple[str, int]:
    return span.time, span.nanoseconds


def _first(spans: list[Span], *names: str) -> Any:
    return next((span.attributes[name] for name in names for span in spans if name in span.attributes), None)


def _template(spans: list[Span]) -> Run:
    return Run(
        "",
        (),
        id=spans[0].trace or None,
        time=spans[0].time or None,
        session=name_of(_first(spans, "gen_ai.conversation.id", "session.id")),
        host=name_of(_first(spans, "gen_ai.agent.name")),
        model=name_of(_first(spans, "gen_ai.request.model", "gen_ai.response.model")),
    )


def _tool_of(span: Span) -> str | None:
    operation, _, rest = span.name.partition(" ")
    name = name_of(span.attributes.get("gen_ai.tool.name"))
    if span.attributes.get("gen_ai.operation.name", "execute_tool" if name else operation) != "execute_tool":
        return None
    # Google ADK adds a span that sums up parallel calls.
    return None if (name or rest).startswith("(merged") else name or rest or "unknown"


def _traced(spans: list[Span]) -> tuple[str, Conversation]:
    """Read a trace that has tool spans. What such a span lacks is taken from the model's messages."""
    talk = [(inputs(span), outputs(span)) for span in spans if not _tool_of(span)]
    messages = [message for given, answer in talk for message in (*given, *answer)]
    asked = {str(call.get("id")): call for message in messages for call in objects(message.get("tool_calls"))}
    answers = {str(item.get("tool_call_id") or item.get("id")): item for item in messages if item["role"] == "tool"}
    conversation = Conversation(split=False)
    conversation.user(next(filter(None, (_last(given, "user") for given, _ in talk)), ""))
    for span in spans:
        if tool := _tool_of(span):
            call_id = name_of(span.attributes.get("gen_ai.tool.call.id")) or ""
            call, result = asked.get(call_id, {}), _first([span], *_RESULT)
            arguments = _first([span], *_ARGUMENTS) or call.get("arguments") or dig(call, "function", "arguments")
            result = parsed(dig(answers.get(call_id), "content") if result is None else result)
            # An MCP server's result comes in its protocol's envelope.
            blocks = objects(dig(result, "content"))
            text = text_of(blocks) or (as_text(result) if result is not None else "") or span.error or ""
            conversation.call(None, tool, arguments)
            conversation.result(None, text, span.error is None and not reads_as_error(result))
        elif span.attributes.get("gen_ai.operation.name") != "invoke_agent":
            conversation.agent(_last(outputs(span), "assistant"))
    return spans[0].trace, conversation


def _last(messages: list[Message], role: str) -> str:
    texts = (text_of(message.get("content")).strip() for message in reversed(messages) if message["role"] == role)
    return next(filter(None, texts), "")


def _from_history(spans: list[Span], unknown: Counter[str]) -> tuple[str, Conversation]:
    """Read a trace of requests only, each of which holds all before it.

    Traces that open with the same call are one Run.
    """
    messages = max(([*inputs(span), *outputs(span)] for span in reversed(spans)), key=len)
    calls = (call for message in messages for call in objects(message.get("tool_calls")))
    first = name_of(dig(next(calls, None), "id")) or ""
    is_unique = len(first) > 12
    return first if is_unique else spans[0].trace, openai_chat.converse(messages, False, unknown)
