"""A table of outcomes by Run id, as a spreadsheet or a script saves it."""

import csv
import io
import unicodedata
from pathlib import Path

from hugskill.decoding import decode
from hugskill.errors import BadInput
from hugskill.runs import Outcome
from hugskill.text import printable
from hugskill.transcripts.fields import outcome_of

_HINT = "Give a CSV file with the columns run and outcome, where an outcome is success, failure or unknown."
_ID_COLUMNS = ("run", "run_id", "id", "instance_id", "session", "session_id")
_OUTCOME_COLUMNS = ("outcome", "result", "status", "resolved", "verdict")

Rows = list[tuple[int, list[str]]]


def read_outcomes(path: Path) -> dict[str, Outcome]:
    """Read a CSV file, and return the outcome for each Run's id."""
    try:
        rows, id_column, outcome_column = _table(decode(path.read_bytes()))
    except (OSError, csv.Error) as error:
        raise BadInput(f"Cannot read {path}: {getattr(error, 'strerror', error)}.", _HINT) from None
    outcomes: dict[str, Outcome] = {}
    for line, row in rows:
        if row[id_column : id_column + 1] == [""]:
            continue
        if len(row) <= outcome_column or len(row) <= id_column:
            raise BadInput(f"{path}:{line}: this row has no outcome.", _HINT)
        try:
            outcome = outcome_of(row[outcome_column])
        except BadInput as error:
            raise BadInput(f"{path}:{line}: {error.message}.", _HINT) from None
        if outcomes.setdefault(row[id_column], outcome) != outcome:
            raise BadInput(f"{path}:{line}: {row[id_column]} has two different outcomes.", "Keep one of the rows.")
    if not outcomes:
        raise BadInput(f"{path} holds no outcomes.", _HINT)
    return outcomes


def _table(text: str) -> tuple[Rows, int, int]:
    """Return the rows below the header, and the two columns. With no header, they are the first two."""
    tables = [_rows(text, delimiter) for delimiter in ",;\t|"]
    for rows in tables:
        for at, (_, row) in enumerate(rows[:20]):
            names = _names(row)
            found = [
                next((names.index(name) for name in known if name in names), None)
                for known in (_ID_COLUMNS, _OUTCOME_COLUMNS)
            ]
            if found[0] is not None and found[1] is not None:
                return [item for item in rows[at + 1 :] if _names(item[1]) != names], found[0], found[1]
    return max(tables, key=lambda rows: sum(len(row) > 1 for _, row in rows)), 0, 1


def _names(row: list[str]) -> list[str]:
    return [cell.lower().replace(" ", "_") for cell in row]


def _rows(text: str, delimiter: str) -> Rows:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    rows = [(reader.line_num, [_clean(cell) for cell in row]) for row in reader]
    return [(line, row) for line, row in rows if any(row) and not row[0].startswith(("#", "```"))]


def _clean(cell: str) -> str:
    return unicodedata.normalize("NFC", printable(cell)).strip("\ufeff\ufffd \t\n\xa0")
