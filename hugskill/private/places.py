"""The paths at which the inbox and the sign-offs keep private things."""

import re

from hugskill.cases.case import case_id_in
from hugskill.cases.purged import PURGED
from hugskill.git.tree import CASES, NOTES

UNPACKED = "restoring-"
"""The start of the name of the folder, in `.git/hugskill/`, into which a backup is unpacked."""
UNDATED = "undated/"
"""In the inbox, `undated/<date>/<id>` says since when a Case whose Run has no time has been kept."""
_NAMED = re.compile(rf"{NOTES}([^/]+)\.md|requests/(request-\w+)|(?:waiting/|spent/\w+-)([0-9a-f]{{16}})\.json")
_BOOKKEEPING = re.compile(rf"{PURGED}\w\w/[^/]+|{UNDATED}[\d-]+/case-\w+")


def name_at(path: str) -> str | None:
    """Return the id of the Case, the Note, the agent's request or the held call that a file belongs to."""
    found = _NAMED.fullmatch(path)
    return found[found.lastindex or 0] if found else case_id_in(path)


def is_private(path: str) -> bool:
    """Say whether the inbox or the sign-offs can have a file at this path."""
    return path.startswith((CASES, NOTES)) or bool(name_at(path) or _BOOKKEEPING.fullmatch(path))
