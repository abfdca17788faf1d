"""Take secrets and home folders out of every field of a Run."""

import json
import math
import re
from typing import Any

from hugskill.limits import nests_too_deeply
from hugskill.runs import Run
from hugskill.transcripts.homes import hide_homes
from hugskill.transcripts.secrets import Screening, find_secrets
from hugskill.transcripts.secrets.names import is_secret_field

_SURROGATE = re.compile("[\ud800-\udfff]")
_OPENS_JSON = re.compile(r"\s*+[{\[]")
_LABELS = ("name", "key", "Name", "Key")
_REMEMBERED = 200
"""A string up to this long is searched only once. Keys and short values come again and again."""


class Redactor:
    """Replaces secrets with marks such as `[redacted-api-key]`, and counts them in `count`."""

    def __init__(self, screen: Screening | None = None) -> None:
        self.count = 0
        self._screen = screen
        self._harmless: dict[str, str] = {}
        """Short texts with no secret, each with its clean form."""

    def run(self, run: Run) -> Run:
        """Return a Run with every field redacted."""
        calls = tuple(
            call._replace(
                tool=self.text(call.tool),
                args=self.value(call.args),
                result=self.value(call.result),
                cwd=call.cwd and self.text(call.cwd),
            )
            for call in run.calls
        )
        texts: dict[str, Any] = {
            name: self.text(value)
            for name, value in run._asdict().items()
            if isinstance(value, str) and name not in ("cwd", "output")
        }
        return run._replace(
            **texts,
            calls=calls,
            offered=tuple(map(self.text, run.offered)),
            skills=tuple(map(self.text, run.skills)),
            user_messages=tuple(said._replace(text=self.text(said.text)) for said in run.user_messages),
            output=self.value(run.output),
        )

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
            return self._mark("credential")
        return value

    def _string(self, text: str, name: str) -> str:
        if name and is_secret_field(name, text) and not (name.startswith("--") and text.startswith("--")):
            return self._mark("credential")
        if (inner := _json_in(text)) is None:
            return self.text(text)
        clean = self.value(inner)
        return text if clean == inner else json.dumps(clean, ensure_ascii=False)

    def text(self, text: str) -> str:
        """Redact a text, and replace the home folders in it."""
        is_short, before = len(text) <= _REMEMBERED, self.count
        if is_short and text in self._harmless:
            return self._harmless[text]
        clean = self.message(text)
        clean = hide_homes(clean if clean.isascii() else _without_surrogates(clean))
        if is_short and self.count == before:
            self._harmless[text] = clean
        return clean

    def message(self, text: str) -> str:
        """Redact words for the user, in which a path keeps its home folder."""
        parts, at = [], 0
        for secret in find_secrets(text, screen=self._screen):
            parts += [text[at : secret.start], self._mark(secret.kind)]
            at = secret.end
        return "".join([*parts, text[at:]]) if parts else text

    def _mark(self, kind: str) -> str:
        self.count += 1
        return f"[redacted-{kind}]"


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
