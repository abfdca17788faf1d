"""OpenTelemetry spans out of their envelopes: OTLP, Tempo, Jaeger, and the SDK's own JSON."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from hugskill.transcripts.fields import dig, name_of, objects, optional_time, text_of

_NESTS = (
    "trace data result batches resourceSpans resource_spans scopeSpans scope_spans instrumentationLibrarySpans spans"
).split()


class Span(NamedTuple):
    """One span, in the same form whichever program exported it."""

    trace: str
    name: str
    time: str
    """When it began, or ""."""
    nanoseconds: int
    attributes: dict[str, Any]
    events: list[tuple[str, dict[str, Any]]]
    error: str | None
    """The message of a span that failed, which can be empty."""


def spans_in(value: dict[str, Any], depth: int = 0) -> Iterator[dict[str, Any]]:
    """Yield the raw spans in an export, however its envelopes are nested."""
    if {"spanId", "spanID", "span_id"} & value.keys() or dig(value, "context", "span_id") is not None:
        if "name" in value or "operationName" in value:
            yield value
    elif depth < 6:
        for inner in (value[key] for key in _NESTS if key in value):
            for item in objects(inner if isinstance(inner, list) else [inner]):
                yield from spans_in(item, depth + 1)


def span_of(raw: dict[str, Any]) -> Span:
    """Make a Span of a raw one."""
    trace = raw.get("traceId") or raw.get("traceID") or raw.get("trace_id") or dig(raw, "context", "trace_id")
    attributes = _attributes(raw.get("attributes") or raw.get("tags"))
    events = []
    for event in objects(raw.get("events") or raw.get("logs")):
        fields = _attributes(event.get("attributes") or event.get("fields"))
        events.append((str(event.get("name") or fields.get("event")), fields))
    status = dig(raw, "status", "code") or dig(raw, "status", "status_code") or attributes.get("otel.status_code")
    failed = (
        status == 2 or "error" in str(status).lower() or attributes.get("error") is True or attributes.get("error.type")
    )
    messages = (
        dig(raw, "status", "message"),
        dig(raw, "status", "description"),
        attributes.get("otel.status_description"),
        *(fields.get("exception.message") for _, fields in events),
        attributes.get("error.type"),
    )
    start = (
        raw.get("startTimeUnixNano") or raw.get("start_time_unix_nano") or raw.get("startTime") or raw.get("start_time")
    )
    digits = str(start)[:19]
    return Span(
        trace=f"{trace:032x}" if isinstance(trace, int) else (name_of(trace) or "").removeprefix("0x"),
        name=str(raw.get("name") or raw.get("operationName")),
        time=optional_time(start) or "",
        nanoseconds=int(digits.ljust(19, "0")) if digits.isdecimal() else 0,
        attributes=attributes,
        events=events,
        error=text_of(next(filter(None, messages), "")) if failed else None,
    )


def _attributes(value: Any) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    return {str(pair.get("key")): _plain(pair.get("value")) for pair in objects(value)}


def _plain(value: Any) -> Any:
    """Unwrap a value from the object in which OTLP names its type."""
    if not isinstance(value, dict) or len(value) != 1:
        return value
    [(kind, inner)] = value.items()
    if kind.startswith("array"):
        return [_plain(item) for item in objects(dig(inner, "values"))]
    if kind.startswith("int") and isinstance(inner, str) and inner.removeprefix("-").isdecimal() and len(inner) < 21:
        return int(inner)
    return _attributes(dig(inner, "values")) if kind.startswith("kvlist") else inner
