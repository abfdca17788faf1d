import typer

from hugskill.cli.options import Json, hub_of
from hugskill.cli.output import print_json, print_table, say
from hugskill.text import count


def command(context: typer.Context, json: Json = False) -> None:
    """Show how each Skill is doing, and whether each learned mistake has come back."""
    skills = hub_of(context).health()
    if json:
        print_json({"skills": [skill.to_json() for skill in skills]})
        return
    known = [skill for skill in skills if skill.offered or skill.loaded or skill.mistakes or skill.status != "ok"]
    rows = [
        [
            skill.name,
            skill.status,
            *map(str, (skill.offered, skill.loaded, skill.succeeded, skill.failed)),
            (skill.last_confirmed or "")[:10],
        ]
        for skill in known
    ]
    if rows:
        print_table(("Skill", "Status", "Offered", "Loaded", "Succeeded", "Failed", "Last confirmed"), rows)
    for skill in known:
        if skill.stale:
            say(f"{skill.name} is stale: {skill.stale}. `hugskill learn` proposes a patch or its retirement.")
        for one in skill.overridden:
            say(
                f"Agents overrode {one['guard']} in {one['overridden']} of the {one['held']} sessions that it warned."
                " `hugskill learn` proposes a patch or its retirement."
            )
        for mistake in skill.mistakes:
            since = count(mistake["sessions_since"], "later session")
            state = f"the mistake came back in {mistake['came_back']} of {since}"
            say(f"{mistake['summary']}: {state if mistake['sessions_since'] else 'there has been no session since'}.")
    if not skills:
        say("The library has no Skills yet. `hugskill learn` proposes some.")
    elif len(known) < len(skills):
        say(f"{count(len(skills) - len(known), 'Skill')} that no Case has used.")
