"""Take secrets and home folders out of every field of a Run."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from hugskill.limits import nests_too_deeply
from hugskill.runs import Call, Run
from hugskill.transcripts.homes import hide_homes
from hugskill.transcripts.secrets import Screening, find_secrets
from hugskill.transcripts.secrets.known import SHORTEST, Known
from hugskill.transcripts.secrets.names import is_secret_field
from hugskill.transcripts.secrets.values import is_distinct, is_random

_SURROGATE = re.compile("[\ud800-\udfff]")
_OPENS_JSON = re.compile(r"\s*+[{\[]")
_LABELS = ("name", "key", "Name", "Key")
_PROSE = ("task", "system_prompt")
_NAME = 32
"""So many characters before a secret are taken for its name."""
_REMEMBERED = 200
"""A string up to this long is searched only once. Keys and short values come again and again."""


class Draft(NamedTuple):
    """A Run in which each secret is redacted where it was found, and not yet where else it stands."""

    raw: Run
    safe: Run
    counts: list[int]
    """How many marks each call got, and last how many the rest of the Run did."""
    shown: dict[int, list[str]]
    """The secrets that calls asked for or handed over, by the call's number."""


class Redactor:
    """Replaces secrets with marks such as `[redacted-api-key]`, and counts them in `count`.

    The values in `known` are secrets wherever they stand.
    """

    def __init__(self, screen: Screening | None = None, known: Known | None = None) -> None:
        self.count = 0
        self.found: dict[str, str] = {}
        """The secrets that it has replaced and that could be known again elsewhere, each with its kind."""
        self._screen, self._known = screen, known
        self._harmless: dict[str, str] = {}
        """Short texts with no secret, each with its clean form."""

    def run(self, run: Run) -> Run:
        """Return a Run with every field redacted. What is a secret in one place is redacted in all."""
        known = Known()
        return self.finished(self.draft(run, known), known)

    def draft(self, run: Run, known: Known) -> Draft:
        """Redact a Run by patterns, and add its secrets to `known`, which the Runs of one session share."""
        # Many commands redact only a line of their own, and are spared these imports.
        from hugskill.transcripts.origins import disclosed_by
        from hugskill.transcripts.origins.sentences import said_in

        self.found, calls, counts, shown = {}, [], [], {}
        for number, call in enumerate(run.calls):
            before = self.count
            calls.append(self.call(call))
            counts.append(self.count - before)
            if values := disclosed_by(call, map(run.calls.__getitem__, range(number - 1, -1, -1))):
                shown[number] = values
        before = self.count
        safe = self._around_calls(run)._replace(calls=tuple(calls))
        for value, kind in self.found.items():
            known.add(value, kind)
        texts = [run.task, *(said.text for said in run.user_messages), run.output]
        said = [value for text in texts if isinstance(text, str) for value in said_in(text)]
        for value in (*said, *(value for values in shown.values() for value in values if len(value) >= SHORTEST)):
            known.add(value)
        return Draft(run, safe, [*counts, self.count - before], shown)

    def finished(self, draft: Draft, known: Known) -> Run:
        """Return the Run of a draft, with the parts that hold a known secret redacted anew."""
        if not known and not draft.shown:
            return draft.safe
        again, calls = Redactor(self._screen, known), list(draft.safe.calls)
        for number, call in enumerate(draft.raw.calls):
            texts = texts_in([call.tool, call.args, call.result, call.cwd])
            if number in draft.shown or any(known.spans_in("\n".join(texts))):
                calls[number] = again.call(call)
                self.count -= draft.counts[number]
                if short := [value for value in draft.shown.get(number, ()) if len(value) < SHORTEST]:
                    here = Redactor(self._screen, Known(short))
                    calls[number] = here.call(calls[number])
                    self.count += here.count
        safe = again._around_calls(draft.raw)._replace(calls=tuple(calls))
        self.count += again.count - draft.counts[-1]
        return safe

    def call(self, call: Call) -> Call:
        """Return a call with every field redacted."""
        return call._replace(
            tool=self.text(call.tool),
            args=self.value(call.args),
            result=self.value(call.result),
            cwd=call.cwd and self.text(call.cwd),
        )

    def _around_calls(self, run: Run) -> Run:
        """Return a Run with every field but its calls redacted."""
        texts: dict[str, Any] = {
            name: (self.text if name in _PROSE else self._name)(value)
            for name, value in run._asdict().items()
            if isinstance(value, str) and name not in ("cwd", "output")
        }
        return run._replace(
            **texts,
            offered=tuple(map(self.text, run.offered)),
            skills=tuple(map(self.text, run.skills)),
            user_messages=tuple(said._replace(text=self.text(said.text)) for said in run.user_messages),
            output=self.value(run.output),
        )

    def _name(self, name: str) -> str:
        """Redact an id, a time or a project. It is not lost because someone chose the same word as a password."""
        if not self._known:
            return self.text(name)
        plain = Redactor(self._screen, Known(filter(is_random, self._known.values_in(name))))
        clean = plain.text(name)
        self.count += plain.count
        return clean

    def value(self, value: Any, name: str = "") -> Any:
        """Redact any JSON value. `name` is the key that it is stored under."""
        if isinstance(value, str):
            return self._string(value, name)
        if isinstance(value, dict):
            return {
                self.text(key): self.value(item, _label_in(value, name) if key in ("value", "Value") else key)
                for key, item in value.items()
            }
        if isinstance(value, list):
            # In a command's arguments, an option names the word after it.
            return [
                self.value(item, before if isinstance(before, str) and before.startswith("--") else name)
                for before, item in zip([None, *value], value, strict=False)
            ]
        if isinstance(value, float) and not math.isfinite(value):
            return str(value)
        if type(value) is int and "passw" in name.lower() and is_secret_field(name, str(value)):
            return self._mark("credential", str(value), name)
        if type(value) is int and self._known and str(value) in self._known.kinds:
            return self._mark("credential", str(value), name)
        return value

    def _string(self, text: str, name: str) -> str:
        if name and is_secret_field(name, text) and not (name.startswith("--") and text.startswith("--")):
            return self._mark("credential", text, name)
        if self._known is not None and text in self._known.kinds:
            return self._mark(self._known.kinds[text], text, name)
        if (inner := _json_in(text)) is None:
            return self.text(text)
        clean = self.value(inner)
        return text if clean == inner else json.dumps(clean, ensure_ascii=False)

    def text(self, text: str) -> str:
        """Redact a text, and replace the home folders in it."""
        if (is_short := len(text) <= _REMEMBERED) and text in self._harmless:
            return self._harmless[text]
        before = self.count
        clean = self.message(text)
        clean = hide_homes(clean if clean.isascii() else _without_surrogates(clean))
        if is_short and self.count == before:
            self._harmless[text] = clean
        return clean

    def message(self, text: str) -> str:
        """Redact words for the user, in which a path keeps its home folder."""
        parts, at = [], 0
        known = list(self._known.spans_in(text)) if self._known is not None else ()
        for secret in find_secrets(text, screen=self._screen, known=known):
            name = secret.kind + text[max(at, secret.start - _NAME) : secret.start].rpartition("\n")[2]
            parts += [text[at : secret.start], self._mark(secret.kind, text[secret.start : secret.end], name)]
            at = secret.end
        return "".join([*parts, text[at:]]) if parts else text

    def _mark(self, kind: str, secret: str, name: str) -> str:
        self.count += 1
        if len(secret) >= SHORTEST and is_distinct(secret, name):
            self.found.setdefault(secret, kind)
        return f"[redacted-{kind}]"


def texts_in(value: Any) -> Iterator[str]:
    """Yield the strings, the keys and the whole numbers of a JSON value, as text."""
    if isinstance(value, dict):
        yield from value
        value = list(value.values())
    for item in value if isinstance(value, list | tuple) else [value]:
        if isinstance(item, str):
            yield item
        elif isinstance(item, dict | list | tuple):
            yield from texts_in(item)
        elif type(item) is int:
            yield str(item)


def _without_surrogates(text: str) -> str:
    try:
        text.encode("utf-16")
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text


def _label_in(fields: dict[str, Any], name: str) -> str:
    """Return the name that goes with a value in an object such as {"name": "API_KEY", "value": "..."}."""
    return next((label for key in _LABELS if isinstance(label := fields.get(key), str)), name)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats)


def _json_in(text: str) -> Any:
    """Return the object or array in a string, if any.

    One with a repeated key is none, since parsing would hide a value.
    """
    if not _OPENS_JSON.match(text):
        return None
    try:
        inner = _DECODER.decode(text)
    except (ValueError, RecursionError):
        return None
    return None if inner and nests_too_deeply(text, inner) else inner
