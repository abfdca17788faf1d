"""ATIF, the Agent Trajectory Interchange Format: steps, each with its calls and their results."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hugskill.runs import SHELL, Run
from hugskill.text import digest, parsed
from hugskill.transcripts.conversation import Conversation
from hugskill.transcripts.fields import (
    dig,
    keyword_of,
    name_of,
    objects,
    optional_time,
    text_of,
    usage_of,
    without_cached,
)
from hugskill.transcripts.readers.atif_links import Trajectory
from hugskill.transcripts.tool_results import reads_as_error


def recognises(value: Any) -> bool:
    """Say whether a value is an ATIF trajectory, or holds some."""
    return isinstance(value, dict) and bool(_documents(value))


def _documents(value: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the value itself, or those of its values that are trajectories."""
    return [
        item
        for item in objects([value] if "steps" in value else list(value.values()))
        if isinstance(item.get("steps"), list) and str(item.get("schema_version")).upper().startswith("ATIF")
    ]


def read(value: dict[str, Any], path: Path, unknown: Counter[str]) -> list[Trajectory]:
    """Return the trajectories in a value, those of its sub-agents included."""
    return [part for document in _documents(value) for part in _read(document, path, None, unknown)]


def _read(document: dict[str, Any], path: Path, parent: Run | None, unknown: Counter[str]) -> Iterator[Trajectory]:
    steps = objects(document.get("steps"))
    session = name_of(document.get("session_id"))
    template = Run(
        task=next((_task(step) for step in steps if keyword_of(step.get("source")) == "user"), ""),
        calls=(),
        id=name_of(document.get("trajectory_id")) or session,
        session=parent.session or parent.id if parent else session,
        parent=parent.id if parent else name_of(dig(document, "agent", "extra", "parent_session_id")),
        host=name_of(dig(document, "agent", "name")),
        model=name_of(dig(document, "agent", "model_name")),
        cwd=name_of(dig(document, "agent", "extra", "cwd")),
    )
    references = [
        ref for step in steps for item in _results(step) for ref in objects(item.get("subagent_trajectory_ref"))
    ]
    children = {name_of(ref.get("trajectory_id") or ref.get("session_id")) for ref in references}
    children |= {_beside(path, ref.get("trajectory_path")) for ref in references}
    following = _beside(path, document.get("continued_trajectory_ref"))
    for run in _converse(steps, unknown).runs(template):
        yield Trajectory(run, path, following, frozenset(filter(None, children - {template.id})))
    for child in objects(document.get("subagent_trajectories")):
        yield from _read(child, path, template, unknown)


def _beside(path: Path, name: Any) -> str | None:
    """Return the full path of a file that a trajectory names.

    It is only compared with the files that were given, and never opened.
    """
    return os.path.abspath(path.parent / name) if isinstance(name, str) and name else None


def _task(step: dict[str, Any]) -> str:
    text = text_of(step.get("message"))
    task, is_from_terminus, _ = text.partition("\nTask Description:\n")[2].rpartition("\nCurrent terminal state:")
    return (task if is_from_terminus else text).strip()


def _results(step: dict[str, Any]) -> list[dict[str, Any]]:
    return objects(dig(step, "observation", "results"))


def _converse(steps: list[dict[str, Any]], unknown: Counter[str]) -> Conversation:
    conversation = Conversation(split=False)
    is_handoff = False
    for step in (step for step in steps if not step.get("is_copied_context")):
        source, time = keyword_of(step.get("source")) or "untyped", optional_time(step.get("timestamp"))
        if source == "agent":
            conversation.agent(text_of(step.get("message")), time, name_of(step.get("model_name")))
            conversation.begin_message(object())
            if usage := usage_of(step.get("metrics"), "prompt_tokens", "completion_tokens", "cached_tokens"):
                conversation.spend(digest(step), without_cached(usage))
            _act(conversation, step)
        elif source == "user" and not is_handoff:
            conversation.user(_task(step), time)
        elif source not in ("user", "system"):
            unknown[source] += 1
        # After it has sub-agents summarise the context, the harness hands their words over in the user's role.
        is_handoff = source == "system" and any(item.get("subagent_trajectory_ref") for item in _results(step))
    return conversation


def _act(conversation: Conversation, step: dict[str, Any]) -> None:
    # Terminus can log its raw reply, with the commands inside, in place of calls.
    typed = objects(dig(parsed(step.get("message")), "commands"))
    calls = objects(step.get("tool_calls")) or [{"arguments": item} for item in typed if "keystrokes" in item]
    results = _results(step)
    loose = [item for item in results if not item.get("source_call_id")]
    named: dict[str, list[dict[str, Any]]] = {}
    for item in (item for item in reversed(results) if item.get("source_call_id")):
        named.setdefault(str(item["source_call_id"]), []).append(item)
    unanswered = [
        at for at, call in enumerate(calls) if not call.get("tool_call_id") or str(call["tool_call_id"]) not in named
    ]
    last = {str(call.get("tool_call_id")): at for at, call in enumerate(calls)}
    places = {at: place for place, at in enumerate(unanswered)}
    conversation.abandon_calls()
    for at, call in enumerate(calls):
        keys, tool = dig(call, "arguments", "keystrokes"), name_of(call.get("function_name")) or "unknown"
        request = (SHELL, {"command": keys.strip()}) if isinstance(keys, str) else (tool, call.get("arguments"))
        conversation.call(None, *request)
        if at not in places:
            # Calls that share an id take its results in turn, and the last of them takes what is left.
            name = str(call["tool_call_id"])
            own = named[name][::-1] if at == last[name] else [named[name].pop()] if named[name] else []
        elif len(loose) == len(unanswered):
            own = [loose[places[at]]]
        else:
            # One screen for several commands shows where the last of them left things.
            own = loose if at == unanswered[-1] else ([{}] if loose else [])
        if own:
            text = "\n".join(text_of(item.get("content")) for item in own)
            flagged = any(dig(item, "extra", "is_error") or item.get("is_error") for item in own)
            conversation.result(None, text, not flagged and not reads_as_error(text))
        conversation.abandon_calls()
