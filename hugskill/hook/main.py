"""`hugskill hook HOST`: one event in, one answer out, and always exit code 0, since hosts read 2 as "deny"."""

import json
import os
import sys
from typing import Any

from hugskill.connections import TEAM_FILE, data_folder
from hugskill.decoding import decode
from hugskill.errors import BadInput, HugskillError
from hugskill.hook.events import HookEvent, notice
from hugskill.hook.rulebook import Rulebook, fits
from hugskill.hook.scope import Scope
from hugskill.hosts.host import OFF, USER_WIDE
from hugskill.hosts.registry import NAMES, host_named, hosts_with_hooks
from hugskill.runs import SHELL, tool_name

SWITCH = "HUGSKILL_HOOKS"
_OFF = f"To switch the hooks off, start the agent with {SWITCH}=off, or run `hugskill disconnect`."
_PLUGIN = "--plugin"
_ORDINARY = 1 << 20
"""Input up to this size is far within the limit, which is then not even imported."""


def is_off() -> bool:
    """Say whether the user has switched the hooks off in the environment."""
    return os.environ.get(SWITCH, "").lower() in OFF


def run(words: list[str], hub: str | None) -> None:
    """Read one event from standard input, and print the reply."""
    data = _input() if sys.stdin else b""
    reply = {} if is_off() else answer(words, hub, data)
    if "systemMessage" in reply:
        sys.stderr.buffer.write(reply["systemMessage"].encode(errors="replace") + b"\n")
    if reply:
        print(json.dumps(reply))


def _input() -> bytes:
    data = sys.stdin.buffer.read(_ORDINARY)
    if len(data) == _ORDINARY:
        from hugskill import limits

        data += sys.stdin.buffer.read(limits.REQUEST + 1 - _ORDINARY)
        # A host that cannot finish writing may never read the answer.
        for _ in range(limits.TRANSCRIPT // _ORDINARY):
            if not sys.stdin.buffer.read(_ORDINARY):
                break
    return data


def answer(words: list[str], hub: str | None, data: bytes) -> dict[str, Any]:
    """Return the reply to one event. It never raises: a fault has the result that the config gives it."""
    host = next((word for word in words if word in NAMES), "")
    event, scope = HookEvent(host, {}), None
    place = next((word for word in words if word in (_PLUGIN, USER_WIDE)), None)
    words = [word for word in words if word != place]
    try:
        event = HookEvent(host, _payload(data))
        scope = Scope(event, hub)
        if not _is_ours_to_answer(scope, host, place):
            return {}
        if words != [host] or not host or not host_named(host).hooked_events:
            hint = f"Give one of: {', '.join(hosts_with_hooks())}."
            raise BadInput(f"`hook {' '.join(words)}` is not understood.", hint)
        if not event.name or (event.kind in ("before", "after") and not event.tool):
            raise BadInput("The hook's input names no event, or no tool.")
        # The plugin runs in any repository, and one that is a hub must not become the agent's unasked.
        is_wanted = place != _PLUGIN or scope.connection or os.environ.get("HUGSKILL_HUB")
        return _handle(scope) if scope.hub and is_wanted else _unconnected(scope, place == _PLUGIN)
    except Exception as error:  # noqa: BLE001 - a fault of any kind has the configured result.
        if not event.name:
            event = HookEvent(host, _names_in(data))
        return _fault(event, scope, hub, _cause(error))


def _is_ours_to_answer(scope: Scope, named_host: str, place: str | None) -> bool:
    """Say whether this hook is the one that answers, since a host may run several for one event.

    The project's comes first, then the user's, then the plugin's. In a host that has only borrowed another's settings,
    its own hook comes first.
    """
    if place is None:
        return scope.event.host.name == named_host or not scope.has_user_hook
    if scope.has_project_hook:
        return False
    if place == _PLUGIN:
        return not scope.has_user_hook
    # With a hub in the environment, a server such as Hermes' gateway has Rules wherever it works.
    return scope.is_connected_to_host or bool(os.environ.get("HUGSKILL_HUB"))


def _cause(error: Exception) -> str:
    if isinstance(error, HugskillError):
        return f"{error.message} {error.hint}".strip()
    if isinstance(error, RecursionError):
        return "The call is too long, or nested too deeply, to check. Make it simpler."
    return f"{error}." if isinstance(error, OSError) else f"{type(error).__name__}."


def _payload(data: bytes) -> dict[str, Any]:
    if len(data) >= _ORDINARY:
        from hugskill import limits

        if len(data) > limits.REQUEST:
            raise BadInput(f"The hook's input is {limits.over(limits.REQUEST)}.", "Do the work in smaller calls.")
    try:
        payload = json.loads(decode(data), strict=False)
    except ValueError:
        payload = None
    if not isinstance(payload, dict):
        raise BadInput("The hook's input is not a JSON object." if data.strip() else "The hook's input is empty.")
    return payload


def _names_in(data: bytes) -> dict[str, Any]:
    """Find the event, tool and folder in input that cannot be parsed, so that no call escapes its Rules that way."""
    import re

    pairs = re.findall(
        rb'"(hook_event_name|tool_name|cwd)"\s*:\s*("(?:[^"\\\0-\x1f]|\\["\\/]|\\u[0-9a-fA-F]{4}){1,4096}+")', data
    )
    return {key.decode(): json.loads(value.decode(errors="replace")) for key, value in reversed(pairs)}


def _unconnected(scope: Scope, is_plugin: bool) -> dict[str, Any]:
    """Tell a person what to run in a project that has no hub on this machine.

    The plugin runs in every project, so it says that only once, unless the project names a hub.
    """
    if scope.event.kind != "start":
        return {}
    if is_plugin and not scope.hub and not os.path.exists(f"{scope.checkout}/{TEAM_FILE}"):
        if os.path.exists(mark := f"{data_folder()}/plugin-has-greeted"):
            return {}
        from hugskill.disk import write_whole

        write_whole(mark, b"")
    return notice("this project is not connected to a hub on this machine. Run `hugskill connect` in it.")


def _handle(scope: Scope) -> dict[str, Any]:
    kind = scope.event.kind
    if kind == "before":
        return _before(scope)
    if kind == "after":
        from hugskill.hook.after_call import after_call

        return after_call(scope)
    if kind == "compact":
        scope.session.empty_context(scope.event.agent)
    if kind in ("start", "delegate", "prompt"):
        from hugskill.hook.briefing import brief

        return brief(scope) | _warning(scope)
    if kind in ("stop", "end"):
        from hugskill.hook.ending import finish

        return finish(scope)
    return {}


def _before(scope: Scope) -> dict[str, Any]:
    event, call = scope.event, scope.event.call
    if call.tool == SHELL:
        from hugskill.hook.reserved import reserved_in

        try:
            reason = reserved_in(call.command)
        except RecursionError as error:
            # The line names hugskill, and may hide a decision that is a person's.
            reason = _cause(error)
        if reason:
            return event.refusal(reason)
    fields = scope.book.fields
    if scope.session.lacks_its_past:
        from hugskill.hook.inheriting import inherit

        inherit(scope)
    if call.tool == event.host.delegating_tool:
        scope.session.empty_context(event.agent)
    if scope.book.pickles(call.tool):
        from hugskill.hook.judging import before_call

        if reason := before_call(scope, call):
            return event.refusal(reason)
    is_lost = fields["on_fault"] == "auto" and any(fits(word, call.tool) for word in fields["lost"])
    if fields["fault"] and (is_lost or fields["on_fault"] == "deny"):
        raise BadInput(fields["fault"])
    if fields["tips"] and event.is_heard and (event.agent or scope.book.may_bring_a_tip(call)):
        from hugskill.hook.telling import Teller

        return event.context(Teller(scope).on_a_call(call)) | _warning(scope)
    return _warning(scope)


def _warning(scope: Scope) -> dict[str, Any]:
    fault = scope.book.fields["fault"]
    return notice(f"some Rules do not hold. {fault}") if fault and scope.session.is_first(fault) else {}


def _fault(event: HookEvent, scope: Scope | None, hub: str | None, cause: str) -> dict[str, Any]:
    """Let the call run and tell the user, unless the config or a Rule that is enforced on its tool forbids that."""
    from hugskill.transcripts.redaction import Redactor

    cause = Redactor().message(cause)
    try:
        scope = scope or Scope(event, hub)
        book = _last_known(scope)
        policy = book.fields["on_fault"] if book else _policy_of_a_lost_hub(scope)
        project = scope.connection["project"] if scope.connection else None
        is_covered = bool(book and event.tool and policy == "auto" and book.enforces(tool_name(event.tool), project))
    except Exception:  # noqa: BLE001 - with no hub to be had, nothing is known to be enforced.
        policy, is_covered = _policy_of_a_lost_hub(scope), False
    if (event.kind == "before" or not event.name) and (policy == "deny" or is_covered):
        return event.refusal(f"This call could not be checked, so it does not run. Tell the user: {cause} {_OFF}")
    return notice(f"the hook did nothing. {cause} {_OFF}")


def _policy_of_a_lost_hub(scope: Scope | None) -> str:
    from hugskill.hook.strict_hubs import was_strict

    return "deny" if scope and scope.hub and was_strict(scope.hub) else "auto"


def _last_known(scope: Scope) -> Rulebook | None:
    try:
        return scope.book if scope.hub else None
    except HugskillError:
        return Rulebook.stored(scope.git_dir)
