"""Print docs/cli.md from the commands' own help."""

import inspect

import typer

from hugskill.cli.app import app_for
from hugskill.cli.overview import COMMANDS, HUB


def _row(parameter) -> str:
    names = " / ".join([*parameter.opts, *parameter.secondary_opts])
    value = "" if getattr(parameter, "is_flag", False) else f" {parameter.metavar or parameter.name.upper()}"
    return f"| `{names}{value}` | {parameter.help or ''} |"


def reference() -> str:
    commands = typer.main.get_command(app_for()).commands
    lines = ["# Command reference", "", "`make docs` writes this page from the commands' own help.", ""]
    lines += [f"`--hub DIR` goes before any command. {HUB}"]
    for panel, names in COMMANDS.items():
        lines += ["", f"## {panel}"]
        for name in names:
            command = commands[name]
            arguments = [one for one in command.params if one.param_type_name == "argument"]
            shown = {one.name: (one.metavar or one.name.upper()).strip("[]") for one in arguments}
            usage = [shown[one.name] if one.required else f"[{shown[one.name]}]" for one in arguments]
            rows = [f"| `{shown[one.name]}` | {one.help} |" for one in arguments if one.help]
            rows += [_row(one) for one in command.params if one not in arguments]
            lines += ["", f"### `{' '.join([name, *usage])}`", "", inspect.cleandoc(command.help)]
            lines += ["", "| | |", "|---|---|", *rows] if rows else []
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(reference(), end="")
