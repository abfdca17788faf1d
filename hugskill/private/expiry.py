"""Purge the private Cases that are older than the hub's `keep_cases_days`."""

import time
from datetime import UTC, datetime

from hugskill.cases.case import is_run_file
from hugskill.cases.casebook import archive_of
from hugskill.cases.intake import Arrival
from hugskill.cases.purged import Bar, first_day_kept
from hugskill.cases.recording import made_safe
from hugskill.errors import HugskillError, Refused
from hugskill.git.repository import File
from hugskill.git.store import Store
from hugskill.git.tree import CASES
from hugskill.private.places import UNDATED, name_at
from hugskill.private.purge import purge_ids
from hugskill.private.sweeping import Unfinished
from hugskill.runs import Run
from hugskill.text import count

_DAY = 86400


def expire(store: Store) -> list[str]:
    """Purge the Cases that have expired, and finish a purge that was cut short. Return what to tell the user.

    Cases expire by whole days, so this has work at most once a day. A failure does not stop the caller's own work.
    """
    first_day, mark = first_day_kept(store.base()), Unfinished(store.repo).path
    # This cannot be undone, so a longer time, or a rollback, counts as soon as it is fetched.
    first_day = first_day and min(first_day, first_day_kept(store.in_force()))
    if not first_day and not mark.exists():
        return []
    try:
        with store.lock():
            ids = _expired(store, first_day) if first_day else set()
            if not ids and not mark.exists():
                return []
            done = purge_ids(store, ids, idle_since=time.time() - _DAY)
    except (HugskillError, OSError) as error:
        return [f"Cases that have expired or were purged are not all removed yet. It will be tried again. {error}"]
    said = [f"Purged {count(len(ids), 'Case')} from before {first_day}, as `keep_cases_days` asks."] if ids else []
    return [*said, *done.side_effects()]


def require_keepable(store: Store, run: Run) -> Run:
    """Return a Run that a program hands over, or raise Refused if it was purged or has expired."""
    if (bar := Bar(store.base(), store.inbox())).is_set:
        safe = made_safe(run)
        if bar.stops(Arrival(safe._replace(calls=()), lambda: safe.calls, run.project, False)):
            raise Refused(
                "This Run was not kept: it was purged before, or it is older than `keep_cases_days`.",
                "Leave it out, or keep Cases for longer in hugskill.yaml.",
            )
    return run


def _expired(store: Store, first_day: str) -> set[str]:
    """Return the private Cases that ended before this day. One with no time counts from when this first saw it."""
    archive, inbox = archive_of(store), store.inbox()
    published = set(store.base().paths(CASES))
    private = {name_at(path) for path in inbox.paths(CASES) if is_run_file(path) and path not in published}
    noted = (path.split("/") for path in reversed(inbox.paths(UNDATED)))
    since = {name: day for _, day, name in noted}
    cards = (archive.cards | archive.absorbed).items()
    days = {name: card.ended or card.time or since.get(name) for name, card in cards if name in private}
    today = datetime.now(UTC).date().isoformat()
    if unseen := {f"{UNDATED}{today}/{name}": File(b"") for name, day in days.items() if not day}:
        store.write_inbox(inbox, unseen, f"Start the clock for {count(len(unseen), 'Case')}\n")
    return {name for name, day in days.items() if day and day < first_day}
