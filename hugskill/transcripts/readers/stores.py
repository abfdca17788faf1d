"""The SQLite stores of Hermes, OpenClaw and OpenCode. `STORE/ID` names one session in a store."""

import io
import json
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from hugskill import limits
from hugskill.errors import BadInput
from hugskill.grouping import grouped
from hugskill.runs import Run
from hugskill.text import count, parsed
from hugskill.transcripts.fields import dig, name_of
from hugskill.transcripts.packing import DAMAGE, unpacking
from hugskill.transcripts.readers import hermes, openclaw, opencode
from hugskill.transcripts.readers.database import Database, Row, opened

MAGIC = b"SQLite format 3\0"
_HERMES, _OPENCLAW, _OPENCODE = ("sessions", "messages"), ("transcript_events",), ("session", "message", "part")
"""The tables by which each host's store is known."""

Skip = Callable[[str], None]


def is_store(path: Path) -> bool:
    """Say whether a path is a SQLite database."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def read(path: Path, skip: Skip, unknown: Counter[str]) -> list[Run]:
    """Return the Runs of a whole store, or of the one session that the path names."""
    store, session = (path, None) if path.is_file() else (path.parent, unquote(path.name))
    with opened(store) as database:
        if database.has(*_OPENCLAW):
            return list(_openclaw_runs(database, session, skip, unknown))
        if database.has(*_OPENCODE):
            names = [session] if session else list(_opencode_folders(database))
            families = (database.family("session", "parent_id", name) for name in names)
            exports = ([_opencode_export(database, row, skip) for row in family] for family in families)
            return [run for family in exports for run in opencode.read(family, unknown)]
        if not database.has(*_HERMES):
            raise BadInput("a SQLite database, but not a store of Hermes, OpenClaw or OpenCode sessions")
        sessions = database.family("sessions", "parent_session_id", session)
        query = "SELECT * FROM messages WHERE session_id = ?"
        return hermes.read([{**row, "messages": database.rows(query, row.get("id"))} for row in sessions], unknown)


def folders_of_sessions(store: Path) -> dict[Path, str | None]:
    """Return each session that is not part of another, with its working directory."""
    with opened(store) as database:
        if database.has(*_OPENCLAW):
            folders, parents = _openclaw_folders(database), _openclaw_parents(database)
            folders = {name: folder for name, folder in folders.items() if parents.get(name) not in folders}
        elif database.has(*_OPENCODE):
            folders = _opencode_folders(database)
        else:
            rows = database.rows("SELECT * FROM sessions") if database.has(*_HERMES) else []
            folders = {str(row.get("id")): hermes.folder_of(row) for row in _roots(rows, "parent_session_id")}
    return {store / quote(name, safe=""): folder for name, folder in folders.items()}


def _roots(sessions: list[Row], parent_column: str) -> list[Row]:
    names = {row.get("id") for row in sessions}
    return [row for row in sessions if row.get(parent_column) not in names]


def _report_damage(session: Any, lost: int, noun: str, skip: Skip) -> None:
    if lost:
        skip(f"session {json.dumps(str(session))}: {count(lost, noun)} damaged or over the limit")


def _openclaw_runs(database: Database, session: str | None, skip: Skip, unknown: Counter[str]) -> Iterator[Run]:
    """Yield the Runs of every session, or of one session and its sub-agents."""
    parents = _openclaw_parents(database)
    for name in dict.fromkeys([session, *parents]) if session else _openclaw_folders(database):
        lineage = [name]
        while (above := parents.get(lineage[-1])) and above not in lineage:
            lineage.append(above)
        if not session or session in lineage:
            for run in openclaw.read(_openclaw_events(database, name, skip), unknown):
                yield run._replace(session=lineage[-1], parent=lineage[1], asked_by="agent") if lineage[1:] else run


def _openclaw_parents(database: Database) -> dict[str, str]:
    """Return the session that started each sub-agent.

    A sub-agent names its parent by a key, which stands for one session after another. The one of that time is meant.
    """
    rows = database.rows("SELECT * FROM session_windows ORDER BY created_at") if database.has("session_windows") else []
    latest: dict[str, str] = {}
    parents = {}
    for row in rows:
        if key := name_of(row.get("spawned_by")):
            parents[str(row["session_id"])] = latest.get(key, key)
        latest[str(row.get("session_key"))] = str(row["session_id"])
    return parents


def _openclaw_folders(database: Database) -> dict[str, str | None]:
    rows = database.rows("SELECT *, min(seq) FROM transcript_events GROUP BY session_id")
    return {str(row["session_id"]): name_of(dig(parsed(_openclaw_text(row)), "cwd")) for row in rows}


def _openclaw_events(database: Database, session: str, skip: Skip) -> list[Row]:
    rows = database.rows("SELECT * FROM transcript_events WHERE session_id = ? ORDER BY seq", session)
    events, size = [], 0
    for text in map(_openclaw_text, rows):
        if (size := size + len(text)) > limits.TRANSCRIPT:
            break
        if isinstance(event := parsed(text), dict):
            events.append(event)
    _report_damage(session, len(rows) - len(events), "event", skip)
    return events


def _openclaw_text(row: Row) -> str:
    """Return the JSON of an event, or "" if it cannot be had. A long event is kept as a zstd frame."""
    if isinstance(text := row.get("event_json"), str):
        return text
    if isinstance(frame := row.get("event_zstd"), bytes):
        with suppress(EOFError, *DAMAGE), unpacking(io.BytesIO(frame), "zstd") as file:
            if len(data := file.read(limits.LINE + 1)) <= limits.LINE:
                return data.decode(errors="replace")
    return ""


def _opencode_folders(database: Database) -> dict[str, str | None]:
    rows = database.rows("SELECT id, parent_id, directory FROM session")
    return {str(row["id"]): name_of(row["directory"]) for row in _roots(rows, "parent_id")}


def _opencode_export(database: Database, session: Row, skip: Skip) -> Row:
    """Return a session in the shape that `opencode export` gives it."""
    name = session["id"]
    messages = database.rows("SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id", name)
    parts = database.rows("SELECT message_id, data FROM part WHERE session_id = ? ORDER BY id", name)
    for row in (*messages, *parts):
        row["data"] = parsed(row["data"])
    _report_damage(name, sum(not isinstance(row["data"], dict) for row in (*messages, *parts)), "row", skip)
    parts_of = grouped(parts, lambda part: part["message_id"])
    return {
        "info": {**session, "parentID": session["parent_id"], "permission": parsed(session.get("permission"))},
        "messages": [
            {"info": row["data"], "parts": [part["data"] for part in parts_of.get(row["id"], ())]} for row in messages
        ],
    }
