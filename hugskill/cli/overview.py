"""The list of commands. `hugskill --help` prints it without typer, which takes ten times as long to import."""

PURPOSE = "Turn the runs of AI agents into reviewed, tested skills that a team owns in git."
HUB = "The hub. Else HUGSKILL_HUB, the current directory, or its project's."
COMMANDS = {
    "Start": {
        "insights": "Show where your agent loses calls, tokens and time.",
        "connect": "Set up your agents, learn from the past, and review.",
        "demo": "Run the whole loop on example runs.",
        "init": "Make a hub.",
        "import": "Propose the Skills that you already have.",
    },
    "Agents": {
        "disconnect": "Take the hooks, the MCP server and Skills out again.",
        "doctor": "Try each piece of a connection.",
        "export": "Write Skills as files that a host reads.",
        "hook": "Answer one event of an agent.",
        "mcp": "Serve an agent over MCP.",
    },
    "Runs and Cases": {
        "ingest": "Read transcripts into the private inbox.",
        "cases": "List the Cases.",
        "outcome": "Say how a Case turned out.",
        "show": "Show a Skill, a Case or a Proposal.",
        "attribute": "Say who answers for each Run that went wrong.",
        "overrule": "Correct that for one Case.",
    },
    "Proposals": {
        "learn": "Find repeated mistakes, and propose their lessons.",
        "reflect": "Let your own agent draft lessons, and prove them.",
        "playbook": "Propose a playbook from sessions that you name.",
        "propose": "Propose a Skill, a pack or the config.",
        "retire": "Propose taking a Skill out.",
        "proposals": "List the open Proposals.",
        "check": "Check a Proposal, and report on it.",
        "approve": "Merge a Proposal.",
        "reject": "Turn a Proposal down.",
        "rollback": "Revert a merged Proposal.",
        "log": "List the decisions.",
    },
    "Team review": {
        "review": "Step through the open Proposals.",
        "pr": "Open or update a Proposal's pull request.",
        "sync": "Catch up with the remote, or publish Cases.",
        "report": "Write one HTML page about the hub.",
        "ci": "Check a pull request, in GitHub Actions.",
    },
    "Evals and tools": {
        "replay": "Test a Proposal with a real agent.",
        "evals": "Run the library's tests again.",
        "draft-eval": "Start an eval from a Case.",
        "run": "Call a Skill's tool, in the sandbox.",
    },
    "Rules": {
        "gate": "Judge one call.",
        "audit": "Judge every call of some transcripts.",
        "signoff": "Sign off a call that is held for review.",
        "lint": "Find faults in Skills, packs and the config.",
        "examples": "Run the examples of packs.",
    },
    "Recall and memory": {
        "recall": "Find what fits a text.",
        "remember": "Keep a Note.",
        "forget": "Stop recalling a Note.",
        "notes": "List the Notes, and what agents ask to change.",
        "health": "Show how each Skill is doing.",
    },
    "Private data": {
        "purge": "Remove Cases and Notes for good.",
        "backup": "Write what only this clone has to one file.",
        "restore": "Add such a file to this clone.",
    },
}
_OPTIONS = {
    "--hub DIR": HUB,
    "--version": "Show the version.",
    "--install-completion": "Set up completion for your shell.",
    "--show-completion": "Print that script.",
}


def help_text() -> str:
    """Return what `hugskill --help` prints."""
    lines = ["Usage: hugskill [--hub DIR] COMMAND [ARGS]...", "", PURPOSE]
    for title, entries in {**COMMANDS, "Options": _OPTIONS}.items():
        width = max(10, *map(len, entries))
        lines += ["", f"{title}:", *(f"  {name:{width}}  {summary}" for name, summary in entries.items())]
    advice = "New here? Run `hugskill insights` in a project, or `hugskill demo` anywhere."
    return "\n".join([*lines, "", advice, "`hugskill COMMAND --help` says more."])
