"""One question to a model, by the OpenAI protocol, the Anthropic protocol or a local command.

The providers' SDKs retry time-outs, 429 and 5xx, and wait as Retry-After says.
"""

import os
import re
import subprocess
import tempfile
from collections.abc import Mapping
from functools import partial
from importlib import import_module
from typing import Any

from hugskill.extras import install_command
from hugskill.model.headers import withhold_account
from hugskill.text import one_line

_OVERLONG = re.compile(
    r"(?i)context[_ ](?:length|size|window)|too (?:long|large|many tokens)|range of input length|maximum.{0,30}tokens"
)
_TOKENS = 2000


class ModelFault(Exception):
    """Raised when a question got no usable answer."""


class Overlong(ModelFault):
    """Raised when the prompt was too long. The question may get an answer with less evidence."""


class Unavailable(ModelFault):
    """Raised when the model cannot be reached, so that the next question would get no answer either."""


def reply_of(settings: Mapping[str, Any], system: str, prompt: str, schema: dict[str, Any]) -> str:
    """Send one question to the configured model, and return the text of its reply."""
    protocol = settings["protocol"]
    if protocol == "command":
        return _command(settings, f"{system}\n\n{prompt}")
    try:
        sdk = import_module(protocol)
    except ImportError:
        raise Unavailable(f"the {protocol} package is missing; run `{install_command(protocol)}`") from None
    key = _key(settings)
    client = (sdk.OpenAI if protocol == "openai" else sdk.Anthropic)(
        api_key=key,
        base_url=settings.get("base_url")
        or {"openai": "https://api.openai.com/v1"}.get(protocol, "https://api.anthropic.com"),
        timeout=settings.get("seconds", 120),
        max_retries=settings.get("retries", 2),
        http_client=sdk.DefaultHttpxClient(event_hooks={"request": [partial(withhold_account, protocol, key)]}),
    )
    try:
        return _ask_until_accepted(sdk, client, settings, system, prompt, schema)
    except sdk.APIStatusError as error:
        said = one_line(str(error.message).replace(client.api_key, "[key]"), 200)
        if error.status_code == 413 or (error.status_code == 400 and _OVERLONG.search(str(error))):
            raise Overlong("the prompt is too long for it") from None
        raise (ModelFault if error.status_code == 400 else Unavailable)(
            f"it answered {error.status_code}: {said}"
        ) from None
    except sdk.APIError as error:
        raise Unavailable(
            "it timed out" if isinstance(error, sdk.APITimeoutError) else "it cannot be reached"
        ) from None
    except (AttributeError, LookupError, TypeError, ValueError):
        raise ModelFault(f"its answer is not of the {protocol} protocol") from None
    finally:
        client.close()


def _ask_until_accepted(
    sdk: Any, client: Any, settings: Mapping[str, Any], system: str, prompt: str, schema: dict[str, Any] | None
) -> str:
    """Ask the question, and ask it another way if the server refuses the name of the limit or the schema."""
    # OpenAI's own reasoning models refuse the older name, and many other servers know only that.
    limit_name = "max_tokens" if "base_url" in settings else "max_completion_tokens"
    while True:
        try:
            if settings["protocol"] == "openai":
                return _openai(client, settings, system, prompt, schema, limit_name)
            return _anthropic(client, settings, system, prompt, schema)
        except (sdk.BadRequestError, sdk.UnprocessableEntityError) as error:
            if _OVERLONG.search(str(error)):
                raise
            if limit_name == "max_tokens" and "max_completion_tokens" in str(error):
                limit_name = "max_completion_tokens"
            elif schema:
                # Not every server can hold a reply to a schema. The prompt states it too.
                schema = None
            else:
                raise


def _key(settings: Mapping[str, Any]) -> str:
    """Return the API key. A provider's usual one goes only to that provider, unless the config names it."""
    name = settings.get("key_env") or (None if "base_url" in settings else f"{settings['protocol'].upper()}_API_KEY")
    if name and not os.environ.get(name):
        raise Unavailable(f"{name} is not set")
    return os.environ[name] if name else "no-key-is-needed"


def _openai(
    client: Any, settings: Mapping[str, Any], system: str, prompt: str, schema: dict[str, Any] | None, limit_name: str
) -> str:
    shape = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema, "strict": True}}
    options = {
        limit_name: settings.get("max_tokens", _TOKENS),
        **({"response_format": shape} if schema else {}),
    }
    messages = [{"role": "system", "content": system}, {"role": "user", "content": prompt}]
    choice = client.chat.completions.create(model=settings.get("name", ""), messages=messages, **options).choices[0]
    if choice.message.refusal or choice.finish_reason == "content_filter":
        raise ModelFault("it refused")
    if choice.finish_reason == "length":
        raise ModelFault("its reply was cut off")
    return str(choice.message.content or "")


def _anthropic(
    client: Any, settings: Mapping[str, Any], system: str, prompt: str, schema: dict[str, Any] | None
) -> str:
    message = client.messages.create(
        model=settings.get("name", ""),
        max_tokens=settings.get("max_tokens", _TOKENS),
        system=system,
        messages=[{"role": "user", "content": prompt}],
        extra_body={"output_config": {"format": {"type": "json_schema", "schema": schema}}} if schema else None,
    )
    if message.stop_reason == "model_context_window_exceeded":
        raise Overlong("the prompt is too long for it")
    if message.stop_reason in ("refusal", "max_tokens"):
        raise ModelFault("it refused" if message.stop_reason == "refusal" else "its reply was cut off")
    return "".join(block.text for block in message.content if block.type == "text")


def _command(settings: Mapping[str, Any], prompt: str) -> str:
    """Run a command as the model, in an empty folder and with the hooks off, so that it makes no Case."""
    command = settings["command"]
    try:
        with tempfile.TemporaryDirectory() as folder:
            done = subprocess.run(
                command,
                input=prompt.encode(errors="replace"),
                capture_output=True,
                cwd=folder,
                env={**os.environ, "HUGSKILL_HOOKS": "off"},
                timeout=settings.get("seconds", 120),
                check=False,
            )
    except subprocess.TimeoutExpired:
        raise Unavailable("it timed out") from None
    except OSError as error:
        raise Unavailable(f"{command[0]} cannot be started: {error.strerror}") from None
    if done.returncode:
        said = one_line((done.stderr or done.stdout).decode(errors="replace"), 200)
        raise (Overlong if _OVERLONG.search(said) else Unavailable)(
            f"{command[0]} exited with {done.returncode}: {said}"
        )
    return done.stdout.decode(errors="replace")
