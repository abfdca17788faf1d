"""Result files of tau-bench and tau2. They also hold the gold actions, which are never read."""

import re
from collections import Counter
from typing import Any

from hugskill.runs import Outcome, Run
from hugskill.transcripts.fields import dig, name_of, objects, optional_time
from hugskill.transcripts.readers.openai_chat import converse

_SIMULATOR_MARK = re.compile(r"###[A-Z-]+###")


def recognises(value: Any) -> bool:
    """Say whether a value is a result of tau-bench or tau2."""
    return isinstance(value, dict) and ("simulations" in value or ("traj" in value and "task_id" in value))


def read(value: Any, unknown: Counter[str]) -> list[Run]:
    """Return a Run for each simulation, with its reward as the outcome."""
    if "simulations" not in value:
        run_id = f"{value['task_id']}-{value.get('trial', 0)}"
        return _runs(value["traj"], Run("", (), run_id, outcome=_outcome(value), host="tau-bench"), unknown)
    tickets = {str(task.get("id")): task.get("ticket") for task in objects(value.get("tasks"))}
    return [
        run
        for simulation in objects(value["simulations"])
        for run in _runs(
            simulation.get("messages"),
            Run(
                task=name_of(tickets.get(str(simulation.get("task_id")))) or "",
                calls=(),
                id=name_of(simulation.get("id")),
                project=name_of(dig(value, "info", "environment_info", "domain_name")),
                time=optional_time(simulation.get("start_time") or simulation.get("timestamp")),
                outcome=_outcome(simulation.get("reward_info")),
                host="tau2",
                model=name_of(dig(value, "info", "agent_info", "llm")),
                system_prompt=name_of(dig(value, "info", "environment_info", "policy")),
            ),
            unknown,
        )
    ]


def _runs(messages: Any, template: Run, unknown: Counter[str]) -> list[Run]:
    spoken = [
        {**message, "content": _SIMULATOR_MARK.sub("", message["content"])}
        if isinstance(message.get("content"), str)
        else message
        for message in objects(messages)
    ]
    return converse(spoken, False, unknown).runs(template)


def _outcome(scored: Any) -> Outcome:
    reward = name_of(dig(scored, "reward")) or ""
    if not re.fullmatch(r"\d+(\.\d*)?", reward):
        return "unknown"
    return "success" if float(reward) > 0.999 else "failure"
