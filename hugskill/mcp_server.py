"""The MCP server. An agent can look, ask and propose here. No tool approves, signs off or rolls back."""

import uuid
from collections.abc import Callable
from functools import wraps
from typing import Any, Literal

from hugskill.errors import BadInput, HugskillError, Refused
from hugskill.extras import install_command
from hugskill.hub import Hub
from hugskill.runs import Outcome

try:
    from mcp.server.mcpserver import MCPServer
    from mcp.server.mcpserver.exceptions import ToolError
    from mcp.types import ToolAnnotations
except ImportError:
    raise BadInput("The MCP server needs the mcp package.", f"Run: {install_command('mcp')}") from None

_INSTRUCTIONS = (
    "This team's reviewed Skills, Notes and Rules. Call recall before a task, and load what fits. Changes that you ask"
    " for wait for a person."
)


def server_for(hub: Hub, own_project: str | None) -> MCPServer:
    """Make the MCP server of a hub. `own_project` is used wherever the agent names none."""
    server = MCPServer("hugskill", instructions=_INSTRUCTIONS, log_level="WARNING")
    # All that one agent records counts as one session, so it cannot make a lesson look independently seen.
    session = str(uuid.uuid4())

    def tool(only_reads: bool = False) -> Callable[[Callable[..., Any]], Any]:
        def register(function: Callable[..., Any]) -> Any:
            @wraps(function)
            def guarded(*args: Any, **kwargs: Any) -> Any:
                try:
                    return function(*args, **kwargs)
                except HugskillError as error:
                    # Only the text of this kind of error reaches the client.
                    raise ToolError(f"{error.message} {error.hint}".strip()) from None

            hints = ToolAnnotations(read_only_hint=only_reads, destructive_hint=False, open_world_hint=False)
            return server.tool(annotations=hints)(guarded)

        return register

    @tool(only_reads=True)
    def recall(query: str, k: int = 5, budget: int = 1000, project: str | None = None) -> dict[str, Any]:
        """Find the Workflows, Skills and Notes that fit a task or an error message, within a budget of tokens."""
        return hub.recall(query, k, project or own_project, budget).to_json()

    @tool(only_reads=True)
    def load(name: str, level: Literal["stub", "signature", "full"] = "full") -> dict[str, Any]:
        """Read a merged Skill or Workflow: about 20 tokens as a stub, about 200 as a signature, or in full."""
        return hub.load(name, level).to_json()

    @tool()
    def check_call(
        tool: str,
        args: dict[str, Any],
        history: list[dict[str, Any]] | None = None,
        task: str = "",
        user_messages: list[str] | None = None,
        project: str | None = None,
    ) -> dict[str, Any]:
        """Ask whether the team's Rules allow a call. `history` is the earlier calls, as {tool, args, result, ok}."""
        request = {
            "task": task,
            "history": history,
            "user_messages": user_messages,
            "call": {"tool": tool, "args": args},
        }
        return hub.gate({**request, "project": project or own_project}).to_json()

    @tool()
    def record_run(
        task: str,
        calls: list[dict[str, Any]],
        outcome: Outcome = "unknown",
        skills: list[str] | None = None,
        id: str | None = None,
        project: str | None = None,
    ) -> dict[str, Any]:
        """Keep a finished task as a private Case. Give an outcome only if a check or the user confirmed it."""
        run = {"task": task, "calls": calls, "outcome": outcome, "skills": skills, "id": id}
        return hub.record({**run, "project": project or own_project, "session": session}).to_json()

    @tool()
    def record_outcome(case: str, outcome: Outcome) -> dict[str, Any]:
        """Say how a recorded Run turned out, once a check or the user has shown it."""
        if any(case in (known.id, known.run) and known.outcome == "unknown" for known in hub.cards()):
            return hub.outcome(case, outcome).to_json()
        raise Refused(f"There is no Case {case} without an outcome.", "Only a person changes one that it has.")

    @tool()
    def remember(text: str, supersedes: str | None = None, project: str | None = None) -> dict[str, Any]:
        """Ask to keep a fact or a preference as a Note. It waits until a person accepts it."""
        return hub.remember(text, project or own_project, supersedes, by_agent=True).to_json()

    @tool()
    def forget(note: str) -> dict[str, Any]:
        """Ask to forget the Note with this id. It waits until a person accepts that."""
        return hub.forget(note, by_agent=True).to_json()

    @tool()
    def propose_skill(name: str, description: str, body: str, project: str | None = None) -> dict[str, Any]:
        """Propose a new Skill, or new text for one, in Markdown. It is checked, and a person decides."""
        return hub.propose_text(name, description, body, project or own_project).to_json()

    @tool()
    def propose_tool(
        skill: str,
        name: str,
        description: str,
        source: str,
        input_schema: dict[str, Any],
        output_schema: dict[str, Any],
        tests: list[dict[str, Any]],
        suffix: str = ".py",
    ) -> dict[str, Any]:
        """Propose a script that reads one JSON value and prints one. Each test is {input, output}. A person decides."""
        manifest = {"description": description, "input_schema": input_schema, "output_schema": output_schema}
        return hub.propose_tool(skill, name, source, suffix, **manifest, tests=tests).to_json()

    @tool()
    def reflect_brief(part: int = 1, project: str | None = None) -> dict[str, Any]:
        """Read one part of the record of past sessions. Read all `parts`, and give lessons to reflect_drafts."""
        briefs = hub.briefs(project or own_project)
        if not briefs:
            return {"parts": 0, "text": "There is nothing new to reflect on. `hugskill learn` reads new sessions."}
        if not 1 <= part <= len(briefs):
            raise BadInput(f"There is no part {part}.", f"Ask for one from 1 to {len(briefs)}.")
        return {**briefs[part - 1].to_json(), "part": part, "parts": len(briefs)}

    @tool()
    def reflect_drafts(drafts: list[Any], model: str = "", project: str | None = None) -> dict[str, Any]:
        """Prove drafts, each {project, kind, text, quotes}. Those that hold wait for a person. `model` is your name."""
        return hub.prove(drafts, model, project or own_project).to_json()

    @tool(only_reads=True)
    def run_tool(skill: str, tool: str, input: Any) -> dict[str, Any]:
        """Call a merged Skill's tool, in a sandbox with no network and none of the project's files."""
        return {"output": hub.run(skill, tool, input)}

    return server
