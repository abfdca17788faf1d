"""Work out the findings of many files on all cores, and keep them for the next check of the same files."""

import hashlib
from collections.abc import Callable, Mapping
from typing import NamedTuple

from hugskill.cores import on_all_cores
from hugskill.findings import Finding
from hugskill.git.memo import Memo
from hugskill.git.repository import File
from hugskill.progress import Progress, no_progress

_MANY = 50
"""Fewer files than this are checked anew each time, and do not displace what is kept of a large change."""
_SECONDS_A_FILE = 0.003


class FileFindings(NamedTuple):
    """Runs a check that judges each file by itself. A memo holds its results for the last large set of files."""

    memo: Memo = Memo()
    progress: Progress = no_progress

    def of(self, label: str, keys: Mapping[str, bytes], check: Callable[[str], list[Finding]]) -> list[Finding]:
        """Return what a check finds in each path of `keys`, in that order.

        `label` names the check. A path's key, from `key_of`, must cover all that its findings depend on.
        """
        if len(keys) < _MANY:
            return [finding for path in keys for finding in check(path)]
        slot = ("file findings", label)
        known: dict[bytes, list[Finding]] = self.memo.get(slot) or {}
        if new := [path for path, key in keys.items() if key not in known]:
            found = on_all_cores(check, new, len(new) * _SECONDS_A_FILE)
            known |= {keys[path]: findings for path, findings in zip(self.progress(new, label), found, strict=True)}
            self.memo.put(slot, {key: known[key] for key in keys.values()})
        return [finding for key in keys.values() for finding in known[key]]


def key_of(file: File, *circumstances: object) -> bytes:
    """Return a hash of a file, and of plain values that its findings also depend on."""
    return hashlib.sha256(ascii((file.mode, circumstances)).encode() + b"\0" + file.data).digest()


ANEW = FileFindings()
"""Keeps nothing, and shows no progress."""
