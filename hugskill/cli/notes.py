import time
from typing import Annotated

import typer

from hugskill.cli.options import Json, hub_of
from hugskill.cli.output import print_json, print_table, say
from hugskill.cli.remember import print_remembered
from hugskill.text import one_line


def command(
    context: typer.Context,
    project: Annotated[str | None, typer.Option(metavar="P", help="Only those that hold in this project.")] = None,
    user: Annotated[str | None, typer.Option(metavar="EMAIL", help="Only those that hold for this person.")] = None,
    accept: Annotated[str | None, typer.Option(metavar="ID", help="Carry out an agent's request.")] = None,
    decline: Annotated[str | None, typer.Option(metavar="ID", help="Drop an agent's request.")] = None,
    share: Annotated[str | None, typer.Option(metavar="ID", help="Propose one of your Notes to the team.")] = None,
    json: Json = False,
) -> None:
    """List the Notes, and the requests of agents that wait for you."""
    hub = hub_of(context)
    if share:
        print_remembered(hub.share(share), json)
        return
    if name := accept or decline:
        print_remembered(hub.answer(name, accept=bool(accept)), json)
        return
    notes, requests = hub.notes(project, user), hub.requests()
    if json:
        print_json(
            {
                "notes": [note.to_json() for note in notes],
                "requests": [{"id": key, **fields} for key, fields in requests.items()],
            }
        )
        return
    faded = {note.id for note in notes if note.is_faded or (note.fades and note.fades < time.time())}
    rows = [
        (
            note.id,
            ("shared" if note.shared else "personal") + (", faded" if note.id in faded else ""),
            note.project or "",
            one_line(note.text, 80),
        )
        for note in notes
    ]
    rows += [
        (
            key,
            f"asks to {fields['action']}",
            fields.get("project") or "",
            one_line(fields.get("text") or fields["name"], 2000)
            + "".join(f" (It takes away: {one_line(text)})" for text in fields["replaces"]),
        )
        for key, fields in requests.items()
    ]
    if rows:
        print_table(("Id", "Kind", "Project", "Text"), rows)
    else:
        say("There are no Notes. `hugskill remember TEXT` keeps one.")
