from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hugskill.cli.options import Json, Yes, hub_of
from hugskill.cli.output import ask, print_json, say, warn, word
from hugskill.errors import BadInput
from hugskill.text import count

if TYPE_CHECKING:
    from hugskill.learning.learn import Learned
    from hugskill.reflection.briefs import Brief

_NOTHING_NEW = (
    "There is nothing new to reflect on. `hugskill learn` reads new sessions, and --again covers the earlier ones too."
)


def command(
    context: typer.Context,
    drafter: Annotated[
        str | None,
        typer.Option("--with", metavar="WHO", help="claude-code, codex or model. Else the first that is there."),
    ] = None,
    brief: Annotated[bool, typer.Option("--brief", help="Only print the briefs, and send nothing.")] = False,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write the briefs here, as files.")] = None,
    drafts: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Prove the drafts in this file, or - for standard input.")
    ] = None,
    model: Annotated[str, typer.Option(metavar="NAME", help="The model that wrote those drafts, for the report.")] = "",
    project: Annotated[str | None, typer.Option(metavar="P", help="Only this project.")] = None,
    again: Annotated[
        bool, typer.Option("--again", help="Also take up what was reflected on, rejected or rolled back.")
    ] = False,
    seconds: Annotated[float | None, typer.Option(min=0.001, help="How long to wait for each answer.")] = None,
    yes: Yes = False,
    json: Json = False,
) -> None:
    """Let your own agent draft the lessons that need understanding, and propose those that hold."""
    if sum(map(bool, (drafter, brief or out, drafts))) > 1:
        raise BadInput("--with, --brief and --drafts are three ways to reflect.", "Give only one of them.")
    hub, plans = hub_of(context), []
    if brief or out:
        _print_briefs(hub.briefs(project, again), out, json)
        return

    def confirm(plan: str) -> bool:
        plans.append(plan)
        say(plan, stderr=True)
        return yes or not sys.stdin.isatty() or ask("Send it?")

    if drafts:
        learned = hub.prove(_read(drafts), model, project, again)
    else:
        learned = hub.reflect(drafter, project, again, confirm, seconds)
    warn(learned.ingested.warnings)
    if json:
        print_json(learned.to_json())
    elif drafts or plans:
        _print_proven(learned)
    else:
        say(_NOTHING_NEW)


def _read(path: Path) -> list[Any]:
    from hugskill.decoding import decode
    from hugskill.reflection.drafts_file import records_in

    try:
        data = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.", "Name the file with the agent's drafts.") from None
    return records_in(decode(data), "Standard input" if str(path) == "-" else str(path))


def _print_briefs(briefs: list[Brief], folder: Path | None, json: bool) -> None:
    paths = [brief.save_in(folder) for brief in briefs] if folder else []
    if json:
        places = [{"path": str(path)} for path in paths] or [{}] * len(briefs)
        print_json({"briefs": [brief.to_json() | place for brief, place in zip(briefs, places, strict=True)]})
    elif not briefs:
        say(_NOTHING_NEW)
    elif paths:
        for brief, path in zip(briefs, paths, strict=True):
            say(f"{path}: {brief.project}, part {brief.part} of {brief.parts}, about {count(brief.tokens, 'token')}")
    else:
        say("\n".join(brief.text for brief in briefs))


def _print_proven(learned: Learned) -> None:
    """Print each Proposal with its lessons, and every other draft with its reason, so that an agent can mend it."""
    for report, draft in learned.proposals:
        say("Proposal ", (report.proposal.id, "bold"), ": ", word(report.verdict))
        for benefit in report.replay.benefits:
            lesson = benefit.lesson
            if any(lesson.id == own.id for own in draft.lessons):
                say(f"  {lesson.text}\n    ", (f"{benefit.proof}: {benefit.account}", "dim"))
        say()
    if learned.declined:
        say((f"{count(len(learned.declined), 'draft')} did not hold, or must wait for more sessions", "bold"))
    for item in learned.declined:
        say(f"  {item.summary}\n    → {item.reason}")
    if learned.proposals:
        say("\n" * bool(learned.declined) + "Next: hugskill review")
    elif not learned.declined:
        say("There were no drafts.")
