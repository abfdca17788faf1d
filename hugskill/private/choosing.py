"""Work out which Cases and Notes a purge is for, from what the user named or from a text."""

from collections.abc import Iterable

from hugskill.cases.case import Case, run_file
from hugskill.cases.case_page import page_file
from hugskill.cases.casebook import archive_of
from hugskill.cases.purged import Markers
from hugskill.cases.sessions import absorbed_among
from hugskill.errors import BadInput
from hugskill.git.store import Store
from hugskill.git.tree import NOTES
from hugskill.library.notes import FORGOTTEN, Note
from hugskill.private.history import History
from hugskill.private.matching import Text
from hugskill.private.places import name_at
from hugskill.private.target import Target
from hugskill.runs import Call, Run

_SHORTEST = 3
_SHORTEST_START = len("case-") + 4


def text_to_match(text: str) -> Text:
    """Return a text to look for, or raise BadInput if it would be found in everything."""
    hint = "Give more of the text, or name the Cases by their ids."
    if len(text.strip()) < _SHORTEST:
        raise BadInput(f"The text to match needs at least {_SHORTEST} characters.", hint)
    wanted, blank = Text(text), Case("case-", Run("", (Call("", {}, ""),), "-", "-", "-"))
    files = (run_file(blank)[1], page_file(blank)[1], Note("", "", "-", time="-").file())
    if any(wanted.is_in(file.data) for file in files):
        raise BadInput("That text is part of the form in which every Case or Note is stored.", hint)
    return wanted


def named(store: Store, history: History, names: Iterable[str]) -> set[str]:
    """Return the ids that these names stand for, or raise BadInput. What was purged before can be named again."""
    inbox, archive = store.inbox(), archive_of(store)
    markers = Markers(inbox)
    paths = (path for commit in history.commits.values() for path in commit.changes)
    known = {*markers.names, *map(name_at, paths), *map(name_at, store.base().paths(NOTES))}
    known |= {path.removeprefix(FORGOTTEN) for path in inbox.paths(FORGOTTEN)}
    found = set()
    for name in names:
        start = name if name.startswith("case-") else f"case-{name}"
        purged = [one for one in markers.names if len(start) >= _SHORTEST_START and one.startswith(start)]
        purged = purged or markers.with_run_id(name)
        if name in known:
            found.add(name)
        elif not (case := archive.find(name)) and not purged:
            raise BadInput(
                "There is no Case or Note with that id." if " " in name else f"There is no Case or Note {name}.",
                "`hugskill cases` and `hugskill notes` list them. To find them by their words, use --matching.",
            )
        elif case and purged and case.id not in purged:
            # The name may be meant for the one that has gone, as when a purge that was cut short is run again.
            raise BadInput(
                f"{name} could be {case.id}, or {purged[0]}, which was purged before.", "Give the Case's whole id."
            )
        else:
            found.update([case.id] if case else purged)
    # The first release kept some parts of a task as Cases of their own.
    whole = [archive.cards[name] for name in found if name in archive.cards and archive.cards[name].ended]
    return found | {card.id for card in absorbed_among([*whole, *archive.absorbed.values()])}


def matched(history: History, target: Target) -> set[str]:
    """Return the ids of all that is or was private, and that holds the target in any of its revisions."""
    files = (item for sha in history.private for item in history.commits[sha].changes.items())
    return {name for path, (_, new) in files if (name := name_at(path)) and target.is_in_file(path, new)}
