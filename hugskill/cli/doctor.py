from pathlib import Path

import typer

from hugskill.cli.options import Json, ProjectFolder, hub_of
from hugskill.cli.output import finish, print_json, say, word


def command(context: typer.Context, folder: ProjectFolder = Path(), json: Json = False) -> None:
    """Try each piece of a project's connection, and say what is left to do."""
    from hugskill.connect.doctor import rules_hold

    checks = hub_of(context).doctor(folder)
    is_sound = all(check.status != "fail" for check in checks)
    if json:
        print_json({"ok": is_sound, "rules_hold": rules_hold(checks), "checks": [check._asdict() for check in checks]})
    for check in () if json else checks:
        say(word(check.status), " " * (5 - len(check.status)), (check.name, "bold"), f". {check.detail}")
        if check.fix:
            say(f"     → {check.fix}")
    if not json:
        say("\nRules hold here." if rules_hold(checks) else "\nIt is not proven that every Rule holds here.")
    finish("pass" if is_sound else "fail")
