from __future__ import annotations

import sys
from contextlib import chdir
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hugskill.cli.options import Json, ProjectFolder, hub_of
from hugskill.cli.output import ask, print_json, say, warn
from hugskill.hosts.registry import NAMES, choices
from hugskill.text import count, listed, without_markup

if TYPE_CHECKING:
    from hugskill.connect.connecting import Wired
    from hugskill.connect.setting_up import SetUp
    from hugskill.learning.learn import Learned

_LESSONS_SHOWN = 3


def command(
    context: typer.Context,
    host: Annotated[str | None, typer.Argument(metavar="[HOST]", help=f"{choices(NAMES)} Else all installed.")] = None,
    folder: ProjectFolder = Path(),
    project: Annotated[str | None, typer.Option(metavar="P", help="Its name. Else its repository's.")] = None,
    adopt: Annotated[
        bool | None, typer.Option("--adopt/--no-adopt", help="Propose the project's own Skills for the hub.")
    ] = None,
    team: Annotated[str | None, typer.Option(metavar="URL", help="Use this hub, and name it in the project.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Clone the hub that the project names, unasked.")] = False,
    learn: Annotated[bool, typer.Option(help="With no host: learn from the project's past sessions.")] = True,
    json: Json = False,
) -> None:
    """Put hooks, the MCP server and the hub's Skills into a project's agents.

    With no host it connects all that are installed, makes you a hub if there is none, learns from the past sessions,
    and offers the review.
    """
    if host and host not in NAMES and Path(host).is_dir() and folder == Path():
        folder, host = Path(host), None
    is_watched = sys.stdin.isatty() and not json

    def adopts(names: list[str]) -> bool:
        question = (
            f"Adopt {listed(names[:10])}{' and more' if len(names) > 10 else ''}, so that merged patches reach them?"
        )
        return adopt if adopt is not None else is_watched and ask(question)

    def clones(address: str) -> bool:
        return yes or ask(f"This project's hub is {address}. Its Skills and Rules will reach your agent. Clone it?")

    hub = hub_of(context)
    done = hub.set_up(folder, host, project, team, clones, adopts)
    if host and json:
        warn(done.hosts[0].warnings)
        print_json({**done.hosts[0].to_json(), "hub": str(hub.path)})
        return
    if not json:
        _print_set_up(done)
    learned = None
    if learn and not host:
        with chdir(done.hosts[0].root):
            # The hub may be another's, and its config can name any program as the model.
            learned = hub.learn(use_model=False)
    if json:
        warn(line for wired in done.hosts for line in wired.warnings)
        print_json({**done.to_json(), "proposals": learned.to_json()["proposals"] if learned else []})
    elif not learned:
        say("Then `hugskill doctor` checks each piece.")
    elif _print_learned(learned, done.hosts[0].project) and is_watched and ask("Review them now?"):
        from hugskill.cli import review

        review.command(context)


def _print_set_up(done: SetUp) -> None:
    if done.hub.how == "cloned":
        say(f"Cloned the team's hub into {done.hub.path}.")
    elif done.hub.how == "made":
        say(f"Made you a hub in {done.hub.path}.")
        say(("  To share lessons with a team, keep the hub in the project's repository: hugskill init .", "dim"))
    for wired in done.hosts:
        print_wired(wired, f"{wired.host} is connected in {wired.root}, as the project {wired.project}.", json=False)
    if any(path.is_relative_to(wired.root) for wired in done.hosts for path, _ in wired.changes):
        say(("You can commit the project's settings files, as they name no path of this machine.", "dim"))


def _print_learned(learned: Learned, project: str | None) -> bool:
    """Print in short what a project's past has taught, and return whether there is anything to review."""
    passing = [
        (report, draft)
        for report, draft in learned.proposals
        if report.verdict == "pass" and any(lesson.project == project for lesson in draft.lessons)
    ]
    if not passing:
        has_past = learned.ingested.added or learned.ingested.duplicates
        taught = "The past sessions teach nothing new yet" if has_past else "There are no past sessions here"
        say(f"\n{taught}. hugskill learns after each session, and tells you when a Proposal waits.")
        return False
    lessons = count(sum(len(draft.lessons) for _, draft in passing), "lesson")
    say((f"\nFrom the past sessions it proposes {lessons}, in {count(len(passing), 'Proposal')}.", "bold"))
    for report, draft in passing:
        say(f"  {report.proposal.id}")
        for lesson in draft.lessons[:_LESSONS_SHOWN]:
            say(f"    {without_markup(lesson.summary)}.")
        if more := len(draft.lessons[_LESSONS_SHOWN:]):
            say((f"    … and {more} more.", "dim"))
    say("Nothing holds until you approve it, in `hugskill review`.")
    return True


def print_wired(done: Wired, headline: str, json: bool) -> None:
    """Print which files changed, and what is left to do."""
    warn(done.warnings)
    if json:
        print_json(done.to_json())
        return
    say(headline if done.changes else f"{headline} No file had to change.")
    for path, change in done.changes:
        say(f"  {_short(path, done.root)}: ", (change, "dim"))
    for line in done.todo:
        say(("To do: ", "yellow"), line)


def _short(path: Path, root: Path) -> Path:
    """Return a path as seen from the project, or else from the home folder."""
    if path.is_relative_to(root):
        return path.relative_to(root)
    return "~" / path.relative_to(Path.home()) if path.is_relative_to(Path.home()) else path
