"""The SQLite stores of Hermes and OpenClaw, opened read-only. `STORE/ID` names one session in a store."""

import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from hugskill.errors import BadInput
from hugskill.runs import Run
from hugskill.text import count, parsed
from hugskill.transcripts.fields import dig, name_of, objects
from hugskill.transcripts.readers import hermes, openclaw

MAGIC = b"SQLite format 3\0"
_FAMILY = """
    WITH RECURSIVE family(id) AS (
        SELECT ?
        UNION SELECT parent_session_id FROM sessions JOIN family USING (id)
        UNION SELECT sessions.id FROM sessions JOIN family ON parent_session_id = family.id
    )
    SELECT * FROM sessions WHERE id IN family
"""


def is_store(path: Path) -> bool:
    """Say whether a path is a SQLite database."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def read(path: Path, skip: Callable[[str], None], unknown: Counter[str]) -> list[Run]:
    """Return the Runs of a whole store, or of the one session that the path names."""
    store, session = (path, None) if path.is_file() else (path.parent, unquote(path.name))
    with _opened(store) as database:
        if _has(database, "transcript_events"):
            names = [session] if session else list(_openclaw_folders(database))
            return [run for name in names for run in openclaw.read(_events(database, name, skip), unknown)]
        if not _has(database, "sessions") or not _has(database, "messages"):
            raise BadInput("a SQLite database, but not a store of Hermes or OpenClaw sessions")
        sessions = _rows(database, _FAMILY, session) if session else _rows(database, "SELECT * FROM sessions")
        if session and not sessions:
            raise BadInput(f"{store.name} has no such session")
        query = "SELECT * FROM messages WHERE session_id = ?"
        return hermes.read([{**row, "messages": _rows(database, query, row.get("id"))} for row in sessions], unknown)


def folders_of_sessions(store: Path) -> dict[Path, str | None]:
    """Return each session that is not part of another, with its working directory."""
    with _opened(store) as database:
        if _has(database, "transcript_events"):
            folders = _openclaw_folders(database)
        else:
            rows = _rows(database, "SELECT * FROM sessions") if _has(database, "messages") else []
            names = {row.get("id") for row in rows}
            folders = {
                str(row.get("id")): name_of(row.get("cwd") or row.get("git_repo_root"))
                for row in rows
                if row.get("parent_session_id") not in names
            }
    return {store / quote(name, safe=""): folder for name, folder in folders.items()}


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    # With no log beside it nobody has the store open, and SQLite need not make lock files there.
    is_live = any(Path(f"{path.resolve()}-{suffix}").exists() for suffix in ("wal", "journal"))
    address = f"{path.resolve().as_uri()}?mode=ro" + ("&immutable=1" if not is_live else "")
    try:
        with closing(sqlite3.connect(address, uri=True)) as database:
            database.row_factory = sqlite3.Row
            database.text_factory = lambda data: data.decode(errors="replace")
            yield database
    except sqlite3.Error as error:
        raise BadInput(f"the database cannot be read ({error}); if the agent is running, read it again later") from None


def _rows(database: sqlite3.Connection, query: str, *values: Any) -> list[dict[str, Any]]:
    return [dict(row) for row in database.execute(query, values)]


def _has(database: sqlite3.Connection, table: str) -> bool:
    return bool(_rows(database, "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?", table))


def _openclaw_folders(database: sqlite3.Connection) -> dict[str, str | None]:
    rows = _rows(database, "SELECT session_id, event_json, min(seq) FROM transcript_events GROUP BY session_id")
    return {str(row["session_id"]): name_of(dig(parsed(row["event_json"]), "cwd")) for row in rows}


def _events(database: sqlite3.Connection, session: str, skip: Callable[[str], None]) -> list[dict[str, Any]]:
    rows = _rows(database, "SELECT event_json FROM transcript_events WHERE session_id = ? ORDER BY seq", session)
    events = objects([parsed(row["event_json"]) for row in rows])
    if lost := len(rows) - len(events):
        skip(f"session {json.dumps(session)}: {count(lost, 'event')} compressed or damaged")
    return events
