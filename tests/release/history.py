"""The Runs and the transcript that the stored hub of the release was made from."""

from benchmarks.plants import MISTAKES, planted_runs, shell
from tests.support import Session, mistaken_runs, run

FATES = {"merged": "shop", "open": "blog"}
"""The projects whose Proposal was merged or left open. Those of all other projects were rejected."""


def runs():
    """One project for each kind of lesson that the release could learn from failed calls and remarks."""
    planted = [
        {**one, "project": f"plant-{number}", "id": f"p{number}-{at}", "task": f"Task {number}-{at}"}
        for number, plant in enumerate(MISTAKES.values())
        for at, one in enumerate(planted_runs(plant, seed=11)[:6])
    ]
    remarks = {"rules": "No, use pnpm here, never npm.", "tastes": "I prefer tabs for indentation."}
    told = [
        run(number, [shell("npm install")], project=project, user_messages=[{"after_call": 0, "text": text}])
        for project, text in remarks.items()
        for number in (30, 31)
    ]
    return [*mistaken_runs(6), *mistaken_runs(6, start=10, project="blog"), *planted, *told]


def session():
    """A session with a sub-agent, a remark typed mid-turn, a long result and a follow-up that objects."""
    turns = Session("old-session", "/home/sam/diary").user("Add a search box").bash("make", "line\n" * 900)
    turns.records.append(
        {"type": "attachment", "uuid": "q", "attachment": {"type": "queued_command", "prompt": "Keep it small."}}
    )
    turns.sub_agent(Session().user("Find the header").bash("ls web", "header.html"))
    turns.says("It is in the footer.")
    turns.user("The box belongs in the header, not the footer").bash("make header").says("Moved.")
    return turns.user("Now write the docs").bash("make docs").says("Written.")
