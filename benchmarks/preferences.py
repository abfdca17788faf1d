"""Two hundred changing preferences; and twenty processes that race to spend one Receipt."""

import multiprocessing
import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.support import Figure, temporary_hub
from hugskill import Hub, Refused
from hugskill.git.store import Store
from hugskill.ledger.receipts import Receipt, change_notes
from hugskill.library.notes import Note
from hugskill.ranking.stages import tokens_in

SUBJECTS = (
    "indentation, package installs, unit tests, code formatting, commit titles, diagrams, video calls, date formats,"
    " branch names, log output, time tracking, spreadsheets, database migrations, release notes, screenshots"
).split(", ")
WORDINGS = (
    "I prefer {value} for {subject}.",
    "For {subject}, use {value}.",
    "My preferred tool for {subject} is {value}.",
    "Always use {value} for {subject}",
)


def changing_preferences(hub: Hub, changes: int, seed: int) -> tuple[int, int, float]:
    """How often a dead Note was recalled, how often the live one was not, and the context's share of the history."""
    chance, history = random.Random(seed), []
    live: dict[str, tuple[str, str]] = {}
    dead: list[str] = []
    revived = lost = largest = 0
    for number in range(changes):
        subject, value = chance.choice(SUBJECTS), f"tool{number}x"
        if subject in live and chance.random() < 0.15:
            hub.forget(live[subject][0])
            dead.append(live.pop(subject)[1])
        else:
            history.append(chance.choice(WORDINGS).format(subject=subject, value=value))
            dead += live[subject][1:] if subject in live else ()
            live[subject] = hub.remember(history[-1]).id, value
        context = hub.recall(f"What should I use for {subject}?").context
        revived += any(old in context for old in dead)
        lost += subject in live and live[subject][1] not in context
        largest = max(largest, tokens_in(context))
    return revived, lost, largest / tokens_in("\n".join(history))


def _spend(path: Path, receipt: Receipt, note: Note) -> bool:
    try:
        change_notes(Store.open(path), receipt, {note.path: note.file()}, "Race")
    except Refused:
        return False
    return True


def race(hub: Hub, processes: int) -> int:
    note, store = Note("note-1", "Be brief."), Store.open(hub.path)
    receipt = Receipt.issue(store, store.inbox().commit, {note.path: note.file()})
    with multiprocessing.get_context("spawn").Pool(processes) as pool:
        return sum(pool.starmap(_spend, [(hub.path, receipt, note)] * processes, chunksize=1))


def measure() -> Iterator[Figure]:
    with temporary_hub() as hub:
        revived, lost, size = changing_preferences(hub, 200, seed=1)
        yield Figure("recalls with a superseded or forgotten Note", f"{revived} of 200", "none", not revived)
        yield Figure("recalls without the current Note", f"{lost} of 200", "none", not lost)
        yield Figure("the largest context", f"{1 - size:.1%} smaller than the history", "at least 90%", size <= 0.1)
        winners = race(hub, 20)
        yield Figure("processes that spent one Receipt", f"{winners} of 20", "one", winners == 1)
