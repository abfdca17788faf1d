"""Make the Runs of transcripts fit to keep: placed in a project, redacted and clipped. Files are shared among cores."""

import pickle
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from hugskill.cases.projects import placed, project_of
from hugskill.cores import on_all_cores
from hugskill.runs import Outcome, Run, Usage
from hugskill.transcripts.clipping import clip_run
from hugskill.transcripts.files import Contents, contents_of
from hugskill.transcripts.redaction import Redactor
from hugskill.transcripts.sources import STDIN

_BYTES_A_SECOND = 10_000_000
"""About how much of a file on disk one core reads."""


class Prepared(NamedTuple):
    """A Run that is fit to keep, with what is counted of it and not kept."""

    head: Run
    """The Run without its calls."""
    calls: bytes | None
    """Its calls, pickled, or None if it is nested too deeply to keep."""
    own_project: str | None
    system_prompt: str | None
    usage: Mapping[str, Usage]
    redactions: int
    is_listed: bool
    """Whether the table of outcomes names it."""


class Preparer:
    """Prepares Runs, with the project and the outcomes that the user gives them. With `whole`, nothing is clipped."""

    def __init__(self, project: str | None, outcome: Outcome | None, table: Mapping[str, Outcome], whole: bool) -> None:
        from hugskill.transcripts.secrets.screen import Screen

        self._project, self._outcome, self._table, self._whole = project, outcome, table, whole
        self._redactor, self._locate = Redactor(Screen()), cache(project_of)

    def read(self, files: Sequence[Path]) -> Iterator[Contents[Prepared]]:
        """Yield what each file holds, in order."""
        # A worker has none of this process's open files.
        is_shared = not any(path == STDIN or path.parts[1:2] in (("dev",), ("proc",)) for path in files)
        return on_all_cores(self._read, files, sum(map(_size_of, files)) / _BYTES_A_SECOND if is_shared else 0)

    def _read(self, path: Path) -> Contents[Prepared]:
        contents = contents_of(path)
        return Contents(list(map(self.prepare, contents.runs)), *contents[1:])

    def prepare(self, run: Run) -> Prepared:
        """Prepare one Run."""
        # macOS spells an accent as a character of its own, in folder names too.
        name, project = (
            unicodedata.normalize("NFC", text)
            for text in (run.id or "", self._project or run.project or self._locate(run.cwd, run.branch))
        )
        given, before = self._table.get(name) or self._outcome or run.outcome, self._redactor.count
        try:
            kept = placed(run)._replace(project=project, outcome=given, system_prompt=None, usage_by_message={})
            safe = self._redactor.run(kept)
            safe = safe if self._whole else clip_run(safe)
            head, calls = safe._replace(calls=()), pickle.dumps(safe.calls)
        except RecursionError:
            head, calls = Run("", (), run.id), None
        redactions = self._redactor.count - before
        return Prepared(
            head, calls, run.project, run.system_prompt, run.usage_by_message, redactions, name in self._table
        )


def _size_of(path: Path) -> int:
    with suppress(OSError, ValueError):
        return path.stat().st_size
    return 0
