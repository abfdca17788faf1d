"""Read the drafts that an agent has written."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from hugskill.errors import BadInput
from hugskill.lessons.drafts import NoLesson
from hugskill.text import code, listed, parsed
from hugskill.transcripts.redaction import Redactor

KINDS = ("pitfall", "fact", "convention", "correction", "playbook")
_SHAPE = 'a JSON list of {"project", "kind", "text", "quotes"}'
_MOST_QUOTES = 12


class AgentDraft(NamedTuple):
    """One lesson as an agent wrote it. Nothing in it is trusted yet."""

    project: str
    kind: str
    text: str
    quotes: tuple[str, ...]
    guard: Mapping[str, Any] | None = None
    name: str = ""
    """A few words to call a playbook by."""
    replaces: str = ""
    """The id of a lesson in an open Proposal."""


def records_in(text: str, source: str) -> list[Any]:
    """Return the list of drafts in a file or a reply. A model may put words, a fence or an object around it."""
    decoder, fault = json.JSONDecoder(strict=False), "it has no list"
    # A list at the start of a line comes first. Brackets within a sentence count only if they open an object.
    patterns = (r'(?m)^[ \t]*(?=\[\s*[{\]"\d]|\{)', r'(?=\[\s*\{|\{\s*"drafts")')
    for start in filter(None, (re.search(pattern, text) for pattern in patterns)):
        try:
            value = decoder.raw_decode(text, start.end())[0]
        except (ValueError, RecursionError) as error:
            fault = str(error)
            if text[start.end() :].lstrip("[ \t\r\n").startswith("{"):
                break
            continue
        value = value.get("drafts") if isinstance(value, dict) else value
        if not isinstance(value, list):
            raise BadInput(f"{source} has no list of drafts.", f"It must be {_SHAPE}.")
        return value
    raise BadInput(f"{source} is not JSON: {fault}.", f"It must be {_SHAPE}.")


def draft_from(record: Any, project: str | None) -> AgentDraft:
    """Read one draft, without any secret in it. `project` stands in if it names none. Raises NoLesson."""
    if not isinstance(record, Mapping):
        raise NoLesson("It is not a JSON object. Give its project, kind, text and quotes.")
    record = Redactor().value(dict(record))
    fields = {name: record.get(name) or "" for name in ("kind", "text", "name", "replaces")}
    fields["project"] = record.get("project") or project or ""
    for name, value in fields.items():
        if not isinstance(value, str) or (name in ("project", "text") and not value.strip()):
            raise NoLesson(f"Its {code(name)} must be a string with some text.")
    fields["project"] = fields["project"].strip()
    if (kind := fields["kind"].strip(" .").lower()) not in KINDS:
        raise NoLesson(f"Its `kind` must be {listed(map(code, KINDS), 'or')}.")
    quotes = record.get("quotes")
    if not isinstance(quotes, list) or not quotes or not all(isinstance(quote, str) for quote in quotes):
        raise NoLesson("Its `quotes` must be a list of strings, copied from the brief.")
    guard = parsed(record.get("guard") or None)
    if guard is not None and not isinstance(guard, Mapping):
        raise NoLesson("Its `guard` must be a JSON object. Leave it out if there is none.")
    # The brief ends a long line with an ellipsis, which is in no Case.
    trimmed = tuple(dict.fromkeys(" ".join(quote.strip("… ").split()) for quote in quotes[:_MOST_QUOTES]))
    return AgentDraft(**{**fields, "kind": kind}, quotes=trimmed, guard=guard)
