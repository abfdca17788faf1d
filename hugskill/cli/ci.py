from pathlib import Path
from typing import Annotated

import typer

from hugskill.cli.options import Json, hub_of
from hugskill.cli.output import finish, print_findings, print_json, say, word
from hugskill.cli.replay import shard_in
from hugskill.cli.views import print_report


def command(
    context: typer.Context,
    results: Annotated[Path | None, typer.Option(metavar="DIR", help="Where shards of agent replay write.")] = None,
    shard: Annotated[str | None, typer.Option(metavar="I/N", help="Only make this share of the agent replay.")] = None,
    json: Json = False,
) -> None:
    """Check a pull request afresh, annotate it, and write the job summary. This is what the GitHub action runs."""
    from hugskill.github.actions import Checked

    done = hub_of(context).ci(results, shard_in(shard) if shard else None)
    if json:
        print_json(done.to_json())
    elif not isinstance(done, Checked):
        say("\n".join(done.standing.lines()))
    else:
        if done.report:
            print_report(done.report)
        else:
            print_findings(done.findings)
            say("Verdict: ", word(done.verdict))
        for line in done.annotations():
            print(line)
    finish(done.verdict if isinstance(done, Checked) else "pass")
