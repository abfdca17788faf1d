"""Tell the person, and not the model, that Proposals wait for them: once for each, and again after a week."""

import json
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from hugskill import switches
from hugskill.disk import write_whole
from hugskill.hook.scope import Scope
from hugskill.text import count, one_line

_FRESH, _TOLD, _UNPROVEN = "news", "told.json", "unproven.json"
_WEEK = 7 * 86400


def announce(state_dir: Path) -> None:
    """Note that there may be new Proposals, so that a session which is under way looks for them too."""
    write_whole(state_dir / _FRESH, b"")


def note_unproven(state_dir: Path, tips: Iterable[str]) -> None:
    """Record the tips of the Proposals that wait for more Cases. Nobody can approve those, so nobody is told."""
    write_whole(state_dir / _UNPROVEN, json.dumps(sorted(tips)).encode())


def news(scope: Scope, is_start: bool) -> str:
    """Return a line about the Proposals that wait, or "" if the person has heard of them all lately."""
    state_dir = Path(scope.git_dir, "hugskill")
    if scope.event.agent or not (_took(state_dir / _FRESH) or is_start):
        return ""
    from hugskill.ledger.messages import PREFIX

    repo, now = scope.store.repo, time.time()
    unproven = set(_read(state_dir / _UNPROVEN))
    refs = repo.refs(f"refs/heads/{PREFIX}", f"refs/remotes/*/{PREFIX}*")
    names = {ref.partition(f"/{PREFIX}")[2] for ref, tip in refs.items() if tip not in unproven}
    told = {name: when for name, when in _read(state_dir / _TOLD) if now - when < _WEEK}
    if names <= told.keys() or not switches.is_on(repo, switches.NOTIFY):
        return ""
    from hugskill.git.store import Store
    from hugskill.ledger.open_proposals import open_proposals

    try:
        write_whole(state_dir / _TOLD, json.dumps([(name, told.get(name, now)) for name in sorted(names)]).encode())
    except OSError:
        # What cannot be recorded would be said at every start.
        return ""
    # What the team has decided since this clone last caught up no longer waits.
    team = Store(repo, scope.book.fields["commit"])
    waiting = [one for one in open_proposals(team) if one.id in names and one.tip not in unproven]
    unheard = [one for one in waiting if one.id not in told]
    if not unheard:
        return ""
    verb, example = ("waits:", "") if len(waiting) == 1 else ("wait,", " such as")
    return (
        f"{count(len(waiting), 'Proposal')} {verb}{example} “{one_line(unheard[0].title, 100)}”. Run `hugskill review`."
    )


def _took(flag: Path) -> bool:
    """Remove a flag, and return True for the one process that did."""
    with suppress(OSError):
        os.unlink(flag)
        return True
    return False


def _read(path: Path) -> list[Any]:
    with suppress(OSError, ValueError, TypeError):
        return list(json.loads(path.read_bytes()))
    return []
