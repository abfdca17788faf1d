"""A host's SQLite database, opened read-only."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from hugskill.errors import BadInput

Row = dict[str, Any]


class Database:
    """An open database, whose rows come as dictionaries."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        connection.row_factory = sqlite3.Row
        connection.text_factory = lambda data: data.decode(errors="replace")
        self._connection = connection

    def rows(self, query: str, *values: Any) -> list[Row]:
        """Return the rows of a query."""
        return [dict(row) for row in self._connection.execute(query, values)]

    def has(self, *tables: str) -> bool:
        """Say whether it has all these tables."""
        return set(tables) <= {row["name"] for row in self.rows("SELECT name FROM sqlite_master WHERE type = 'table'")}

    def family(self, table: str, parent_column: str, session: str | None) -> list[Row]:
        """Return the row of a session with those of its ancestors and their descendants, or with None, all rows."""
        if session is None:
            return self.rows(f"SELECT * FROM {table}")
        query = f"""
            WITH RECURSIVE family(id) AS (
                SELECT ?
                UNION SELECT {parent_column} FROM {table} JOIN family USING (id)
                UNION SELECT {table}.id FROM {table} JOIN family ON {parent_column} = family.id
            )
            SELECT * FROM {table} WHERE id IN family
        """
        if not (rows := self.rows(query, session)):
            raise BadInput("the store has no such session")
        return rows


@contextmanager
def opened(path: Path) -> Iterator[Database]:
    """Open a database without changing it or its folder. Any fault in it becomes BadInput."""
    # With no log beside it nobody has the store open, and SQLite need not make lock files there.
    is_live = any(Path(f"{path.resolve()}-{suffix}").exists() for suffix in ("wal", "journal"))
    address = f"{path.resolve().as_uri()}?mode=ro" + ("&immutable=1" if not is_live else "")
    try:
        with closing(sqlite3.connect(address, uri=True)) as connection:
            yield Database(connection)
    except sqlite3.Error as error:
        raise BadInput(f"the database cannot be read ({error}); if the agent is running, read it again later") from None
