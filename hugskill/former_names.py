"""Keep the types that `Hub` returns or raises importable from the modules that the first release had them in.

New programs import them from `hugskill` itself.
"""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

MOVED = {
    "drafting.backends": "model.backends",
    "engines.attribution.verdicts": "attribution.owners",
    "engines.drafts": "lessons.drafts",
    "engines.health": "upkeep.health",
    "evolution.account": "check.review_facts",
    "evolution.blame": "attribution.attribute",
    "evolution.casebook": "cases.casebook",
    "evolution.decide": "proposals.decide",
    "evolution.execution": "check.execution",
    "evolution.gating": "ontology.hub_gate",
    "evolution.importing": "proposals.importing",
    "evolution.inspection": "recall.loading",
    "evolution.learn": "learning.learn",
    "evolution.ledger": "ledger.decisions",
    "evolution.memory": "notes.remembering",
    "evolution.proposals": "ledger.open_proposals",
    "evolution.recalling": "recall.recalling",
    "evolution.replaying": "check.agent_replay",
    "evolution.report": "check.report",
    "evolution.rule_changes": "check.rule_changes",
    "evolution.signoffs": "ontology.signoffs",
    "evolution.trace_replay": "check.trace_replay",
    "evolution.undo": "check.undo",
    "hosts.export": "export.skills_folder",
    "hosts.github.actions": "github.actions",
    "hosts.github.api": "github.api",
    "hosts.github.pulls": "github.pulls",
    "hosts.github.remote": "github.remote",
    "hosts.github.sync": "github.sync",
    "hosts.setup.connect": "connect.connecting",
    "hosts.setup.doctor": "connect.doctor",
    "hosts.setup.start": "connect.new_hub",
    "library.cards": "cases.cards",
    "library.cases": "cases.case",
    "library.diffs": "git.diffs",
    "library.git": "git.repository",
    "library.store": "git.store",
    "library.tree": "git.tree",
    "recall.postings": "ranking.postings",
    "recall.search": "ranking.search",
    "replay.agent.results": "replay.agent.standing",
    "replay.trace": "ontology.recorded_runs",
}
"""Each former module, with the one that has its types today."""

RENAMED = {
    "engines.attribution.verdicts": {"Verdict": "Attribution"},
    "engines.drafts": {"Seen": "Frequency"},
    "evolution.account": {"Account": "ReviewFacts", "Grounds": "CheckInputs"},
    "evolution.ledger": {"Event": "LogEntry"},
    "evolution.trace_replay": {"Side": "LibraryVersion"},
    "hosts.github.api": {"Declined": "GitHubError"},
    "library.git": {"Entry": "TreeEntry"},
    "replay.agent.results": {"Made": "FinishedRun"},
}
"""The types that have another name in today's module."""


class FormerModules:
    """An import hook that makes a former module, or a former package above one, when a program asks for it."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        """Claim a module only if the first release had it."""
        package, _, former = name.partition(".")
        is_package = any(moved.startswith(f"{former}.") for moved in MOVED)
        if package != "hugskill" or not (is_package or former in MOVED):
            return None
        return ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Leave it to Python to make the empty module."""

    def exec_module(self, module: ModuleType) -> None:
        """Fill a former module with the public names of today's."""
        former = module.__name__.removeprefix("hugskill.")
        if former in MOVED:
            today: dict[str, Any] = vars(import_module(f"hugskill.{MOVED[former]}"))
            vars(module).update({name: value for name, value in today.items() if not name.startswith("_")})
            vars(module).update({old: today[new] for old, new in RENAMED.get(former, {}).items()})


def install() -> None:
    """Put the hook last, so that Python asks it only about modules that do not exist."""
    sys.meta_path.append(FormerModules())
