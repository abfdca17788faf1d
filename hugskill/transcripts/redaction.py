"""Take secrets and home folders out of every field of a Run."""

import json
import math
import re
from typing import Any

from hugskill.runs import Run
from hugskill.text import parsed
from hugskill.transcripts.homes import hide_homes
from hugskill.transcripts.secrets import find_secrets, is_secret_field

_SURROGATE = re.compile("[\ud800-\udfff]")


class Redactor:
    """`count` is the number of secrets taken out so far."""

    def __init__(self) -> None:
        self.count = 0

    def run(self, run: Run) -> Run:
        calls = tuple(
            call._replace(tool=self.text(call.tool), args=self.value(call.args), result=self.value(call.result))
            for call in run.calls
        )
        return run._replace(
            **{
                name: self.text(value)
                for name, value in run._asdict().items()
                if isinstance(value, str) and name not in ("cwd", "output")
            },
            calls=calls,
            offered=tuple(map(self.text, run.offered)),
            skills=tuple(map(self.text, run.skills)),
            user_messages=tuple(said._replace(text=self.text(said.text)) for said in run.user_messages),
            output=self.value(run.output),
        )

    def value(self, value: Any, name: str = "") -> Any:
        """Any JSON value. `name` is the key that it is stored under."""
        if isinstance(value, dict):
            # Headers and variables often come as {"name": "API_KEY", "value": "..."}.
            label = value.get("name") or value.get("key")
            return {
                self.text(key): self.value(item, label if key == "value" and isinstance(label, str) else key)
                for key, item in value.items()
            }
        if isinstance(value, list):
            return [self.value(item, name) for item in value]
        if isinstance(value, float) and not math.isfinite(value):
            return str(value)
        is_numeric_password = type(value) is int and "passw" in name.lower()
        if not isinstance(value, str) and not is_numeric_password:
            return value
        if name and is_secret_field(name, str(value)):
            self.count += 1
            return "[redacted-credential]"
        if (inner := parsed(value)) is not value:
            clean = self.value(inner)
            return value if clean == inner else json.dumps(clean, ensure_ascii=False)
        return self.text(value) if isinstance(value, str) else value

    def text(self, text: str) -> str:
        if len(text) < 16 and text.isidentifier():
            return text
        for secret in reversed(find_secrets(text)):
            self.count += 1
            text = f"{text[: secret.start]}[redacted-{secret.kind}]{text[secret.end :]}"
        return hide_homes(text if text.isascii() else _SURROGATE.sub("\ufffd", text))
