"""Keep a provider's account out of the requests that go to another server.

The SDKs turn variables of the environment into headers: an organisation, a project, a second key, or any header at all.
Which ones they read changes with their versions, so the headers that may go are listed, and not those that may not.
"""

from typing import Any

_NEEDED = frozenset(
    "accept accept-encoding anthropic-version connection content-length content-type host user-agent".split()
)


def withhold_account(protocol: str, key: str, request: Any) -> None:
    """Leave an httpx request only this key and the headers that the protocol needs, unless it goes to the provider."""
    if f".{request.url.host}".endswith(f".api.{protocol}.com"):
        return
    key_header, key_value = ("authorization", f"Bearer {key}") if protocol == "openai" else ("x-api-key", key)
    for name in list(request.headers):
        if name == "authorization" and request.url.userinfo:
            # httpx has made this one from the login in the configured address.
            continue
        if name == key_header:
            request.headers[name] = key_value
        elif name not in _NEEDED:
            del request.headers[name]
