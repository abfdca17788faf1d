import tempfile
from pathlib import Path

from hugskill.cli.audit import print_audit
from hugskill.cli.learn import print_learned
from hugskill.cli.output import print_findings, say
from hugskill.cli.views import print_report
from hugskill.demo import PROJECT, write_runs
from hugskill.hub import Hub


def command() -> None:
    """Run the whole loop in a temporary hub, on scripted example runs."""
    folder = Path(tempfile.mkdtemp(prefix="hugskill-demo-"))
    history, later = write_runs(folder)
    hub = Hub(folder / "hub")
    say("The runs in this demo are scripted. Everything that hugskill does with them is real.")

    _step(f"init {hub.path}")
    hub.init()
    _step(f"learn {history}")
    learned = hub.learn(history)
    print_learned(learned)
    kept, undone = (report.proposal.id for report, _ in learned.proposals[:2])
    for name in (kept, undone):
        _step(f"approve {name} --yes")
        print_report(hub.check(name))
        say(f"Merged as {hub.approve(name).commit:.10}.")

    _step(f'recall "run the tests" --project {PROJECT} -k 1')
    say(hub.recall("run the tests", 1, PROJECT).context)
    _step(f"audit {later}")
    print_audit(hub.audit(later))
    _step("gate    # the agent tries `git push --force origin main`")
    print_findings(
        hub.gate({"call": {"tool": "shell", "args": {"command": "git push --force origin main"}}}).decision.findings
    )
    _step(f"rollback {undone} --yes")
    say(f"Reverted in {hub.rollback(undone, 'to show a rollback').commit:.10}.")
    say(("\nThe hub is in ", "bold"), (str(hub.path), "bold"), f"\nTry: hugskill --hub {hub.path} log")


def _step(command: str) -> None:
    say((f"\n$ hugskill {command}", "bold cyan"))
