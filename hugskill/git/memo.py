"""Results that are slow to work out, kept under the git directory. Losing one costs only time."""

import os
import pickle
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from hugskill.disk import write_whole
from hugskill.text import digest

T = TypeVar("T")


@cache
def _release() -> int:
    """Return a number that changes whenever hugskill's code does."""
    package = Path(__file__).parent.parent
    files = sorted(
        os.path.join(folder, name) for folder, _, names in os.walk(package) for name in names if name.endswith(".py")
    )
    return zlib.crc32(repr([sys.version, *(os.stat(file).st_mtime_ns for file in files)]).encode())


class Memo:
    """A store of results, one in each slot. It keeps no value that `admits` refuses, and with no folder none."""

    def __init__(
        self, folder: Path | None = None, may_write: bool = True, admits: Callable[[Any], bool] | None = None
    ) -> None:
        self._folder, self.may_write, self._admits = folder, may_write and folder is not None, admits
        self._era = _era_of(folder) if folder else b""

    def get(self, slot: object) -> Any:
        """Return a slot's value, or None if it is missing or damaged, or another release wrote it."""
        with suppress(OSError):
            data = (self._folder / digest(slot, length=24)).read_bytes() if self._folder else b""
            if data[:4] == _seal(body := memoryview(data)[4:]):
                return pickle.loads(body)
        return None

    def put(self, slot: object, value: object) -> None:
        """Keep a value in a slot, if that is possible."""
        if self._folder and self.may_write and (not self._admits or self._admits(value)):
            data, path = pickle.dumps(value), self._folder / digest(slot, length=24)
            with suppress(OSError):
                write_whole(path, _seal(data) + data)
                if _era_of(self._folder) != self._era:
                    path.unlink()

    def of(self, slot: object, inputs: object, work: Callable[[], T]) -> T:
        """Return what `work` gives, from the slot if `inputs` are as they were. It may depend on nothing else."""
        key, kept = digest(inputs, length=32), self.get(slot)
        if not kept or kept[0] != key:
            self.put(slot, kept := (key, work()))
        value: T = kept[1]
        return value


def empty_memo(folder: Path) -> None:
    """Remove all results. A process that is at work meanwhile keeps no more, since its results may be as unwanted."""
    write_whole(folder.with_suffix(".era"), os.urandom(8).hex().encode())
    for path in folder.glob("*"):
        path.unlink(missing_ok=True)


def _era_of(folder: Path) -> bytes:
    with suppress(OSError):
        return folder.with_suffix(".era").read_bytes()
    return b""


def packed(value: object) -> bytes:
    """Pickle a large value, and compress it at little cost."""
    from isal import isal_zlib

    return isal_zlib.compress(pickle.dumps(value), 1)


def unpacked(data: bytes) -> Any:
    """Return the value that `packed` was given."""
    from isal import isal_zlib

    return pickle.loads(isal_zlib.decompress(data))


def _seal(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data, _release()).to_bytes(4)
