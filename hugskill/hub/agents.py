"""Setting up a hub and its agents, and running agents and tools."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hugskill.hosts.registry import host_named
from hugskill.hub.core import Core, Location, Locations, paths_of

if TYPE_CHECKING:
    from hugskill.check.agent_replay import Evaluated, Replayed
    from hugskill.connect.connecting import Wired
    from hugskill.connect.doctor import Check
    from hugskill.connect.new_hub import Started
    from hugskill.export.skills_folder import Exported
    from hugskill.library.evals import Tool
    from hugskill.replay.agent.standing import FinishedRun


class Agents(Core):
    def init(self, workflows: Sequence[str] = (), github: bool = True, action: str | None = None) -> Started:
        """Make the hub. `workflows` are the optional ones, and `action` is hugskill's repository as OWNER/REPO@REF."""
        from hugskill.connect.new_hub import start

        return start(self.path, workflows, github, action)

    def connect(
        self,
        host: str,
        folder: Location = ".",
        project: str | None = None,
        adopt: bool | Callable[[list[str]], bool] = False,
    ) -> Wired:
        """Put the hooks, the MCP server and the Skills into a project. `adopt` can look at the project's own first."""
        from hugskill.connect.connecting import connect

        adopts = adopt if callable(adopt) else lambda _: adopt
        return connect(self._store, host_named(host), Path(folder), project, adopts, self._progress)

    def disconnect(self, host: str, folder: Location = ".") -> Wired:
        from hugskill.connect.connecting import disconnect

        return disconnect(host_named(host), Path(folder))

    def doctor(self, folder: Location = ".") -> list[Check]:
        from hugskill.connect.doctor import examine

        return examine(Path(folder).absolute(), self.path)

    def export(
        self,
        folder: Location,
        project: str | None = None,
        index: Location | bool = True,
        budget: int | None = None,
    ) -> Exported:
        """Write the Skills and Workflows into a skills folder, or those of a project's hosts.

        `index` is the file to list them in. True means the host's own, where the folder is a host's.
        """
        from hugskill.export.destinations import export_at

        return export_at(self._store, Path(folder), project, index if isinstance(index, bool) else Path(index), budget)

    def replay(
        self,
        proposal: str,
        confirm: Callable[[str], bool] | None = None,
        tell: Callable[[FinishedRun], None] = lambda _: None,
        out: Location | None = None,
        collect: Locations = (),
        **caps: Any,
    ) -> Replayed:
        """Run the configured agent on a Proposal's evals, with it and without.

        `confirm` is told the plan first. `caps` are `jobs`, `runs`, `minutes`, `cost`, and `shard` as (I, N).
        """
        from hugskill.check.agent_replay import replay
        from hugskill.ledger.open_proposals import find_proposal

        found = find_proposal(self._store, proposal)
        return replay(self._store, found, caps, confirm, tell, Path(out) if out else None, paths_of(collect))

    def evals(self, agent: bool = False, confirm: Callable[[str], bool] | None = None) -> Evaluated:
        """Run the merged library's tests again, and with `agent` its evals too."""
        from hugskill.check.agent_replay import evaluate

        return evaluate(self._store, agent, confirm)

    def draft_eval(self, case: str, into: Location | None = None) -> dict[str, Any]:
        """An eval that starts from a Case. `into` is a Skill's folder to add it to."""
        from hugskill.cases.eval_drafts import draft_eval

        return draft_eval(self._store, case, Path(into) if into else None)

    def tools(self, skill: str) -> list[Tool]:
        from hugskill.recall.calling_tools import skill_tests_of

        return list(skill_tests_of(self._store, skill).tools.values())

    def run(self, skill: str, tool: str, given: Any) -> Any:
        """Call a merged Skill's tool in the sandbox, with both its schemas checked."""
        from hugskill.recall.calling_tools import run_tool

        return run_tool(self._store, skill, tool, given)
