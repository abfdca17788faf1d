from __future__ import annotations

import os
import shlex
import subprocess
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from hugskill.cli.options import ByPull, hub_for_deciding
from hugskill.cli.output import complain, prompt, say
from hugskill.cli.views import print_decided, print_report
from hugskill.errors import BadInput, HugskillError
from hugskill.hub import Hub

if TYPE_CHECKING:
    from hugskill.check.report import Report

_CHOICES = ("approve", "reject", "drop a lesson", "edit", "skip", "quit")


def command(context: typer.Context, pr: ByPull = None) -> None:
    """Step through the open Proposals, and approve, reject, edit or skip each, or drop one of its lessons."""
    hub = hub_for_deciding(context)
    names = [report.proposal.id for report in sorted(hub.proposals(), key=lambda report: report.verdict != "pass")]
    tally = Counter[str]()
    for number, name in enumerate(names, 1):
        say((f"\n── {number} of {len(names)} " + "─" * 60, "dim"))
        try:
            # An earlier decision may have changed its verdict, or settled it.
            outcome = _decide(hub, hub.check(name), pr)
        except BadInput as error:
            complain(error)
            continue
        if outcome is None:
            break
        tally[outcome] += 1
    left = len(names) - tally["approved"] - tally["rejected"]
    say(
        f"\n{tally['approved']} approved, {tally['rejected']} rejected, {left} left."
        if names
        else "There are no open Proposals."
    )


def _decide(hub: Hub, report: Report, pr: bool | None) -> str | None:
    """Ask about one Proposal until it is decided or skipped, and return how. None means that the user has quit."""
    print_report(report)
    while True:
        name, has_several = report.proposal.id, len(report.account.lessons) > 1
        choices = [one for one in _CHOICES[report.verdict != "pass" :] if has_several or one != "drop a lesson"]
        answer = prompt(f"{name}: {', '.join(f'[{choice[0]}]{choice[1:]}' for choice in choices)}?")
        choice = (
            "quit"
            if answer is None
            else next((one for one in _CHOICES if answer and one.startswith(answer.lower())), "")
        )
        try:
            if choice == "approve":
                shown = report.proposal.tip
                print_decided("Merged", hub.approve(name, lambda now: now.proposal.tip == shown, pr))  # noqa: B023
                return "approved"
            if choice == "reject" and (reason := prompt("Why? It is kept, so that this is not proposed again:")):
                print_decided("Rejected", hub.reject(name, reason, pr))
                return "rejected"
            if choice == "drop a lesson" and has_several and (number := prompt("Which lesson? Give its number:")):
                reason = prompt("Why? It is kept, so that this is not proposed again:")
                print_decided("Dropped", hub.drop_lesson(name, number, reason or ""))
                print_report(report := hub.check(name))
            elif choice == "edit":
                print_report(report := hub.edit(name, lambda paths: _open_editor(hub, paths)))
            elif choice in ("skip", "quit"):
                return "skipped" if choice == "skip" else None
        except HugskillError as error:
            complain(error)


def _open_editor(hub: Hub, paths: list[Path]) -> None:
    """Open files in the editor that git would. As for git, the setting is a line for the shell."""
    from hugskill.git.repository import Repo

    if not (editor := Repo(hub.path).editor()):
        raise BadInput("No editor is set.", "Set EDITOR, or git's core.editor.")
    quoted = (subprocess.list2cmdline if os.name == "nt" else shlex.join)(list(map(str, paths)))
    if code := subprocess.run(f"{editor} {quoted}", shell=True, check=False).returncode:
        raise BadInput(f"The editor exited with {code}, so nothing was changed.")
