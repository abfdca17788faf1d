"""Give a file's records to the reader that recognises them."""

from collections import Counter
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from hugskill.errors import BadInput
from hugskill.hosts.registry import NAMES, module_name
from hugskill.runs import Run
from hugskill.transcripts.fields import objects
from hugskill.transcripts.readers import anthropic, langchain, mini_swe, native, openai_chat, otel, sharegpt, tau
from hugskill.transcripts.records import Record

Reader = Callable[[Any, Counter[str]], list[Run]]

UNKNOWN = "not a known transcript format; docs/formats.md lists them"
# Formats in which a Run is spread over records: each host's own, and OpenTelemetry's. Such a module has `recognises`
# and `read`, and may have `lean`.
_HOSTS_READERS = [f"hugskill.transcripts.readers.{module_name(name)}" for name in NAMES]
_LOGS = [*map(import_module, filter(find_spec, _HOSTS_READERS)), otel]
_LEANERS = [log.lean for log in _LOGS if hasattr(log, "lean")]
# Formats in which one JSON value holds whole Runs. The more particular ones come first.
_DOCUMENTS: tuple[tuple[Callable[[Any], bool], Reader], ...] = (
    (sharegpt.recognises, sharegpt.read),
    (langchain.recognises, langchain.read),
    (native.recognises, lambda value, _: native.read(value)),
    (tau.recognises, tau.read),
    (mini_swe.recognises, lambda value, _: mini_swe.read(value)),
    (anthropic.recognises, anthropic.read),
    (openai_chat.recognises, openai_chat.read),
)


def lean(record: Record) -> Record:
    """Drop from a record what no reader looks at, since all of a log's records are held in memory at once."""
    value = record.value
    if not isinstance(value, dict):
        return record
    for make_lean in _LEANERS:
        value = make_lean(value)
    return record if value is record.value else Record(record.line, value)


def objects_in(records: list[Record]) -> list[dict[str, Any]]:
    """Return the records, whether they were saved one after another or as one array."""
    return objects(
        records[0].value if len(records) == 1 and isinstance(records[0].value, list) else [r.value for r in records]
    )


def runs_in(records: list[Record], skip: Callable[[str], None], unknown: Counter[str]) -> list[Run]:
    """Find the reader for these records, and return the Runs that it makes of them."""
    values = objects_in(records)
    if values and all("hook_event_name" in value for value in values):
        raise BadInput("a log of hook payloads, not a transcript; their `transcript_path` names that")
    if not any(isinstance(value.get("calls"), list) and "task" in value for value in values):
        for log in _LOGS:
            if any(map(log.recognises, values)):
                return list(log.read(values, unknown))
    items = [(f"line {record.line}", record.value) for record in records]
    if 2 * sum("role" in value or langchain.is_message(value) for value in values) > len(values):
        items = [("line 1", values)]
    elif len(items) == 1 and isinstance(whole := items[0][1], list):
        items = [(f"item {number}", value) for number, value in enumerate(whole, 1)]
    readers = [next((read for recognises, read in _DOCUMENTS if recognises(value)), None) for _, value in items]
    if not any(readers):
        raise BadInput(UNKNOWN)
    runs: list[Run] = []
    for (where, value), read in zip(items, readers, strict=True):
        try:
            if read is None:
                raise BadInput("not a Run: it needs `task` and `calls`")
            runs += read(value, unknown)
        except BadInput as error:
            skip(f"{where}: {error.message}. {error.hint}".rstrip(". "))
    return runs
