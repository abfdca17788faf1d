from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hugskill.cli.options import Json, Outcomes, Project, hub_of
from hugskill.cli.output import print_json, say, warn
from hugskill.cli.views import warn_skipped
from hugskill.text import count, listed

if TYPE_CHECKING:
    from hugskill.attribution.attribute import Attributed


def command(
    context: typer.Context,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH...]", help="Transcripts. Else the hub's Cases.", readable=False),
    ] = None,
    project: Project = None,
    outcomes: Outcomes = None,
    ask_model: Annotated[
        bool, typer.Option("--ask-model", help="Send unclear failures to the configured model.")
    ] = False,
    json: Json = False,
) -> None:
    """Say who answers for each Run that went wrong: memory, a Skill, orchestration, or none. Nothing is stored."""
    attributed = hub_of(context).attribute(paths or (), project, outcomes, ask_model)
    warn(attributed.warnings)
    warn_skipped(attributed.skipped)
    if json:
        print_json(attributed.to_json())
    else:
        print_attributed(attributed)


def print_attributed(attributed: Attributed) -> None:
    """Print the verdict on each Run that went wrong, and then the totals."""
    runs = [run for run in attributed.to_json()["runs"] if run["went_wrong"]]
    for run in (run for run in runs if run["confidence"]):
        say(
            (run["run"] or run["case"], "bold"),
            f": {run['owner']} ({run['cause']}), confidence {run['confidence']:.2f}",
        )
        say(f"  {run['evidence']}\n  → {run['advice']}")
    for run in (run for run in runs if "opinion" in run):
        opinion = run["opinion"]
        say(
            (run["run"] or run["case"], "bold"),
            f": unclear. {opinion['model']} thinks {opinion['owner']}: {opinion['why']}",
        )
        say(f"  → If you agree: hugskill overrule {run['case']} {opinion['owner']}")
    tally = Counter(run["cause"] if run["owner"] == "none" else run["owner"] for run in runs)
    parts = listed(f"{times} {name}" for name, times in tally.most_common())
    say(f"{len(runs)} of {count(len(attributed.verdicts), 'Run')} went wrong{': ' if runs else ''}{parts}.")
