"""Make the Runs of transcripts fit to keep: placed in a project, redacted and clipped. Files are shared among cores."""

import os
import time
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from hugskill.cases.projects import placed, project_of
from hugskill.cases.shared_secrets import SALT
from hugskill.cores import on_all_cores
from hugskill.git.memo import Memo, packed
from hugskill.grouping import grouped
from hugskill.runs import Outcome, Run, Usage
from hugskill.text import digest
from hugskill.transcripts.clipping import clip_run
from hugskill.transcripts.files import Contents, contents_of
from hugskill.transcripts.origins.sentences import said_in
from hugskill.transcripts.readers import stores
from hugskill.transcripts.redaction import Draft, Redactor
from hugskill.transcripts.secrets import find_secrets
from hugskill.transcripts.secrets.fingerprints import Fingerprint, fingerprints_of
from hugskill.transcripts.secrets.known import Known
from hugskill.transcripts.sources import STDIN

_COARSEST_CLOCK = 2
"""In seconds. A file that is newer than this could change again and keep its time."""
_BYTES_A_SECOND = 10_000_000
"""About how much of a file on disk one core reads."""


class Prepared(NamedTuple):
    """A Run that is fit to keep, with what is counted of it and not kept."""

    head: Run
    """The Run without its calls."""
    calls: bytes | None
    """Its calls, packed, or None if it is nested too deeply to keep."""
    own_project: str | None
    system_prompt: str | None
    usage: Mapping[str, Usage]
    redactions: int
    is_listed: bool
    """Whether the table of outcomes names it."""
    fingerprints: tuple[Fingerprint, ...] = ()
    """Those of its session's secrets, by which they are found in that session's other files."""


class Preparer:
    """Prepares Runs, with the project and the outcomes that the user gives them. With `whole`, nothing is clipped.

    What came of each file is kept in `memo`, and used again while the file has not changed.
    """

    def __init__(
        self, project: str | None, outcome: Outcome | None, table: Mapping[str, Outcome], whole: bool, memo: Memo
    ) -> None:
        from hugskill.transcripts.secrets.screen import Screen

        self._project, self._outcome, self._table, self._whole, self._memo = project, outcome, table, whole, memo
        self._screen = Screen()
        self._redactor, self._locate = Redactor(self._screen), cache(project_of)
        self._safe_prompt = lru_cache(maxsize=16)(self._redacted_prompt)
        self._settings = digest(project, outcome, table, whole, os.environ.get("HOME"), length=32)

    def read(self, files: Sequence[Path]) -> Iterator[Contents[Prepared]]:
        """Yield what each file holds, in order."""
        unread = sum(_size_of(path) for path in files if not self._kept(path, _state_of(path)))
        # A worker has none of this process's open files.
        return on_all_cores(self._read, files, 0 if any(map(_is_open_here, files)) else unread / _BYTES_A_SECOND)

    def _read(self, path: Path) -> Contents[Prepared]:
        if kept := self._kept(path, state := _state_of(path)):
            return kept
        found = contents_of(path)
        contents = Contents(self.prepare(found.runs), *found[1:])
        if state and self._memo.may_write and self._may_keep(path, contents):
            self._memo.put(("transcript", os.path.abspath(path)), (state, self._settings, contents))
        return contents

    def _kept(self, path: Path, state: object) -> Contents[Prepared] | None:
        kept = self._memo.get(("transcript", os.path.abspath(path))) if state else None
        return kept[2] if kept and kept[:2] == (state, self._settings) else None

    def _may_keep(self, path: Path, contents: Contents[Prepared]) -> bool:
        """Say whether this rests on the one file alone, and has no secret in the few parts that are not redacted."""
        if not contents.runs or contents.trajectories or any(run.calls is None for run in contents.runs):
            return False
        names = (name for run in contents.runs for name in (run.own_project or "", *run.usage))
        raw = "\n".join([*contents.reasons, *contents.unknown, *contents.sessions, contents.owner or "", *names])
        # A database can change in its journal alone.
        return not stores.is_store(path) and not find_secrets(raw, screen=self._screen)

    def prepare(self, runs: Sequence[Run]) -> list[Prepared]:
        """Prepare the Runs of one file. A secret that one of them shows is redacted in all those of its session."""
        ready: dict[int, Prepared] = {}
        for session in grouped(range(len(runs)), lambda at: runs[at].session or at).values():
            ready |= zip(session, self._prepare_session([runs[at] for at in session]), strict=True)
        return [ready[at] for at in range(len(runs))]

    def _prepare_session(self, runs: list[Run]) -> list[Prepared]:
        """Prepare the Runs of one session. What is counted of its secrets goes with the first that can be kept."""
        known, before = Known(), self._redactor.count
        prompts = [self._safe_prompt(run.system_prompt or "") for run in runs]
        for value, kind in (pair for _, found in prompts for pair in found.items()):
            known.add(value, kind)
        drafts = [self._draft(run, known) for run in runs]
        ready = []
        for run, draft, (prompt, _) in zip(runs, drafts, prompts, strict=True):
            head, calls = self._finished(draft, known) or (Run("", (), run.id), None)
            prompt = Redactor(self._screen, known).text(prompt) if any(known.spans_in(prompt)) else prompt
            is_listed = _composed(run.id or "") in self._table
            ready.append(Prepared(head, calls, run.project, prompt or None, run.usage_by_message, 0, is_listed))
        first = next((at for at, one in enumerate(ready) if one.calls is not None), 0)
        fingerprints = tuple(fingerprints_of(known.kinds, SALT))
        ready[first] = ready[first]._replace(redactions=self._redactor.count - before, fingerprints=fingerprints)
        return ready

    def _redacted_prompt(self, prompt: str) -> tuple[str, dict[str, str]]:
        """Return a system prompt redacted, with the secrets that it had."""
        redactor = Redactor(self._screen, Known(said_in(prompt)))
        return redactor.text(prompt), redactor.found

    def _draft(self, run: Run, known: Known) -> Draft | None:
        """Place a Run and begin to redact it, or return None if it is nested too deeply."""
        project = _composed(self._project or run.project or self._locate(run.cwd, run.branch))
        given = self._table.get(_composed(run.id or "")) or self._outcome or run.outcome
        with suppress(RecursionError):
            kept = placed(run)._replace(project=project, outcome=given, system_prompt=None, usage_by_message={})
            return self._redactor.draft(kept, known)
        return None

    def _finished(self, draft: Draft | None, known: Known) -> tuple[Run, bytes] | None:
        """Return the Run without its calls, and those packed, or None if it is nested too deeply."""
        with suppress(RecursionError):
            if draft:
                safe = self._redactor.finished(draft, known)
                safe = safe if self._whole else clip_run(safe)
                return safe._replace(calls=()), packed(safe.calls)
        return None


def _composed(name: str) -> str:
    """Return a name in one spelling. macOS spells an accent as a character of its own, in folder names too."""
    return unicodedata.normalize("NFC", name)


def _is_open_here(path: Path) -> bool:
    return path == STDIN or path.parts[1:2] in (("dev",), ("proc",))


def _state_of(path: Path) -> tuple[int, ...] | None:
    """Return numbers that change whenever a file does, or None if there are none to rely on."""
    with suppress(OSError, ValueError):
        found = path.stat()
        if not _is_open_here(path) and time.time() - found.st_mtime > _COARSEST_CLOCK:
            return found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino
    return None


def _size_of(path: Path) -> int:
    with suppress(OSError, ValueError):
        return path.stat().st_size
    return 0
