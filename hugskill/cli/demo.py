import tempfile
from dataclasses import replace
from pathlib import Path

from hugskill.cli.attribute import print_attributed
from hugskill.cli.learn import print_learned
from hugskill.cli.output import print_findings, say
from hugskill.demo import scripted_runs, weekly_research
from hugskill.errors import Refused
from hugskill.hub import Hub

_FILES = Path(scripted_runs.__file__).parent
_TASK = "Prepare a due diligence dossier on the cocoa sector"


def command() -> None:
    """Run the whole loop in a temporary hub, on scripted runs of agents that do research."""
    folder = Path(tempfile.mkdtemp(prefix="hugskill-demo-"))
    hub = Hub(folder / "hub")
    say("The runs in this demo are scripted. Everything that hugskill does with them is real.")

    _step("Make a hub", f"init {hub.path}")
    hub.init()
    _tell_of_the_weekly_brief(hub, folder)
    _tell_of_runs_with_outcomes(hub, folder)
    say(("\nThe hub is in ", "bold"), (str(hub.path), "bold"), f"\nTry: hugskill --hub {hub.path} log")


def _tell_of_the_weekly_brief(hub: Hub, folder: Path) -> None:
    weeks = scripted_runs.save(weekly_research.weeks(), folder / "weeks.jsonl")
    playbook = _learn(hub, "For eight weeks, someone has asked Claude Code for a competitor brief", weeks)
    skills = folder / weekly_research.PROJECT / "skills"
    _step("The agent gets it as a Skill", f"export {skills} --project {weekly_research.PROJECT}")
    hub.export(skills, weekly_research.PROJECT)
    say(f"Wrote {skills / playbook}. In a connected project, next week's request can be: /{playbook} Ibis")


def _tell_of_runs_with_outcomes(hub: Hub, folder: Path) -> None:
    _step("Another team has its own agent. Merge its ontology and two hand-written Skills", "propose PATH...")
    for paths in ([_FILES / "industry-research.yaml"], sorted((_FILES / "skills").iterdir())):
        say(f"Merged: {hub.approve(hub.propose(paths).proposal.id).title}")

    history = scripted_runs.save(scripted_runs.history(), folder / "history.jsonl")
    _step("Twelve Runs come in. Who answers for the four that failed?", f"attribute {history}")
    attributed = hub.attribute(history)
    print_attributed(
        replace(attributed, verdicts=[item for item in attributed.verdicts if item.case.outcome == "failure"])
    )
    procedure = _learn(hub, "A procedure is learned, and the outage is declined", history)
    workflow = _learn(
        hub,
        "Later Runs use three Skills together, which makes a Workflow",
        scripted_runs.save(scripted_runs.later(procedure), folder / "later.jsonl"),
    )

    _step("Recall gives the Workflow first", f'recall "{_TASK}"')
    for hit in hub.recall(_TASK, project=scripted_runs.PROJECT).hits:
        say(f"{hit.doc.kind} {hit.doc.name}")

    _step("The agent verifies one company, and asks about another", "gate")
    verified = {"tool": "verify_company", "args": {"company_id": "C-1"}, "result": {"verified": True}}
    request = {
        "project": scripted_runs.PROJECT,
        "history": [verified],
        "call": {"tool": "query_risk", "args": {"company_id": "C-2"}},
    }
    print_findings(hub.gate(request).decision.findings)

    _step("The procedure cannot be rolled back from under its Workflow", f"rollback {procedure} --yes")
    try:
        hub.rollback(procedure)
    except Refused as refusal:
        say(refusal.message)
    _step("The Workflow can", f"rollback {workflow} --yes")
    say(f"Reverted in {hub.rollback(workflow, 'to show a rollback').commit:.10}.")


def _learn(hub: Hub, title: str, path: Path) -> str:
    _step(title, f"learn {path}")
    learned = hub.learn(path)
    print_learned(learned)
    name = learned.proposals[0][0].proposal.id
    _step("A person approves it", f"approve {name} --yes")
    hub.approve(name)
    say(hub.show(name).to_json()["text"].strip())
    return name


def _step(title: str, command: str) -> None:
    say((f"\n# {title}\n", "bold"), (f"$ hugskill {command}", "cyan"))
