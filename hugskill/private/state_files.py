"""Take what is purged out of the caches and logs in `.git/hugskill/`, and out of crash reports."""

import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from hugskill.cases.system_prompts import forget_system_prompts
from hugskill.connections import CONNECTION
from hugskill.disk import write_whole
from hugskill.git.memo import empty_memo
from hugskill.git.store import Store
from hugskill.hook.session_log import SESSIONS, Session
from hugskill.private.matching import Text
from hugskill.private.places import UNPACKED
from hugskill.private.sweeping import UNFINISHED
from hugskill.private.target import Target
from hugskill.runs import Run

_REFLECTION = "reflection.json"
_CLEARED_OTHERWISE = ("memo", "index-", _REFLECTION, UNPACKED)
_WIRING = (CONNECTION, "settings-before.json", "projects.json", "fetched", "joined", "moving", UNFINISHED)
"""Files that have nothing from a session. A hub that is also a connected project needs the first two."""
_DRAWN_FROM_CASES = ("replies/*", "model/*", "background/*.fault", f"{_REFLECTION}.*.tmp", "system-prompts/*.tmp")


def clear_logs(store: Store, target: Target, runs: Iterable[Run], idle_since: float) -> None:
    """Remove what holds the target, and what was drawn from these Runs.

    The log of a session that has been active after `idle_since` loses only the records that have the text.
    """
    folder, texts = store.repo.own_dir, [*filter(None, [target.text]), *map(Text, filter(None, target.wordings))]
    heads = {(run.project or "", name) for run in runs for name in (run.session or run.id, run.parent)}
    projects = {project for project, _ in heads}

    def has_it(data: bytes | str) -> bool:
        return any(text.is_in(data) for text in texts)

    for name in {name for _, name in heads if name}:
        session = Path(Session(str(folder), name).folder)
        with suppress(FileNotFoundError):
            if max(path.stat().st_mtime for path in (session, *session.iterdir())) <= idle_since:
                _remove(session)
    forget_system_prompts(store, projects)
    for path in [path for pattern in _DRAWN_FROM_CASES for path in folder.glob(pattern)] if projects else ():
        _remove(path)
    _clear_drafts(folder / _REFLECTION, projects, has_it)
    for path in store.repo.git_dir.glob("fast_import_crash_*"):
        _remove(path)
    for path in _searched(folder) if texts else ():
        with suppress(FileNotFoundError):
            _clear_file(path, has_it)


def clear_caches(store: Store) -> None:
    """Remove what cannot be searched for a text: the memo, the index, and what a restore that was killed has left."""
    empty_memo(store.repo.own_dir / "memo")
    for path in (*store.repo.own_dir.glob("index-*"), *store.repo.own_dir.glob(f"{UNPACKED}*")):
        _remove(path)


def _searched(folder: Path) -> Iterator[Path]:
    for top in [path for path in folder.iterdir() if not path.name.startswith((*_CLEARED_OTHERWISE, *_WIRING))]:
        yield from [path for path in (top, *top.rglob("*")) if path.is_file() and path.stat().st_size]
    # Other people's tracebacks can be in the same temporary folder.
    yield from (path for path in Path(tempfile.gettempdir()).glob("hugskill-*.log") if os.access(path, os.W_OK))


def _clear_file(path: Path, has_it: Callable[[bytes], bool]) -> None:
    """Remove a file that has the text. A session's log keeps its other records, which Rules look back at."""
    if not has_it(data := path.read_bytes()):
        return
    rest = b"\n".join(line for line in data.split(b"\n") if not has_it(line))
    if path.parent.parent.name == SESSIONS and path.name == "log" and not has_it(rest):
        write_whole(path, rest)
    else:
        path.unlink()


def _clear_drafts(path: Path, projects: set[str], has_it: Callable[[str], bool]) -> None:
    """Drop the unproven drafts that may quote it. What reflection has covered stays, since that cost money."""
    try:
        state = json.loads(path.read_bytes())
        for project, record in state.items():
            drafts = [] if project in projects else record["unproven"]
            record["unproven"] = [draft for draft in drafts if not has_it(json.dumps(draft))]
        rest = json.dumps({project: record for project, record in state.items() if not has_it(json.dumps(project))})
    except (FileNotFoundError, ValueError, LookupError, TypeError, AttributeError):
        rest = ""
    if rest and not has_it(rest):
        write_whole(path, rest.encode())
    else:
        path.unlink(missing_ok=True)


def _remove(path: Path) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
