"""A skills folder, and the manifest of what hugskill wrote or adopted in it."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from hugskill.disk import sweep_drafts, write_whole
from hugskill.errors import BadInput
from hugskill.git.repository import EXECUTABLE, File
from hugskill.library.skills import EXPORT_MANIFEST, PAGE
from hugskill.text import with_plain_newlines


def fingerprint(data: bytes) -> str:
    """Return a hash of a file that is the same with either line ending, which git may change."""
    return hashlib.sha256(with_plain_newlines(data)).hexdigest()[:16]


class Copies:
    """What hugskill wrote or adopted in one skills folder.

    `skills` has for each folder its `files`: the fingerprints that each may have without counting as edited. An adopted
    one also has its `name` in the hub, and `synced`: the hub's blobs that its files stand for. Until the hub has merged
    those, it is `pending`, and nothing is written to it.
    """

    def __init__(self, folder: Path) -> None:
        self.folder, self._path = folder, folder / EXPORT_MANIFEST
        try:
            manifest = json.loads(self._path.read_bytes()) if self._path.exists() else {"skills": {}}
            self.commit: str | None = manifest.get("commit")
            self.skills: dict[str, dict[str, Any]] = manifest["skills"]
            paths = [Path(name, file) for name, record in self.skills.items() for file in record["files"]]
        except (ValueError, LookupError, TypeError, AttributeError):
            paths = [Path("..")]
        if any(path.is_absolute() or ".." in path.parts or len(path.parts) < 2 for path in paths):
            raise BadInput(f"{self._path} is damaged.", "Delete it and the folders that it names, and export again.")

    def save(self, commit: str | None = None) -> None:
        """Write the manifest, with the commit of the hub that the copies are level with."""
        data = json.dumps({"commit": commit, "skills": self.skills}, indent=1, sort_keys=True).encode() + b"\n"
        if not self.skills:
            self._path.unlink(missing_ok=True)
        elif not self._path.exists() or self._path.read_bytes() != data:
            write_whole(self._path, data)

    def adopted(self) -> dict[str, str]:
        """Return the folder of each adopted Skill, by its name in the hub."""
        return {record["name"]: folder for folder, record in self.skills.items() if "synced" in record}

    def drop_pending(self) -> None:
        """Forget the adoptions that the hub has not merged."""
        self.skills = {folder: record for folder, record in self.skills.items() if not record.get("pending")}

    def is_foreign(self, name: str) -> bool:
        """Say whether a folder of this name is there, and is neither written nor adopted by hugskill."""
        path = self.folder / name
        return name not in self.skills and (path.exists() or path.is_symlink())

    def edited(self, name: str, wanted: Mapping[str, File]) -> Path | None:
        """Return a file of this copy that is neither as it was left nor as it is wanted."""
        known = self.skills.get(name, {}).get("files", {})
        for file in {*known, *wanted}:
            path = self.folder / name / file
            allowed = [*known.get(file, ()), *([fingerprint(wanted[file].data)] if file in wanted else [])]
            is_linked = path.resolve() != self.folder.resolve() / name / file and name not in self.adopted().values()
            if is_linked or (path.exists() and (not path.is_file() or fingerprint(path.read_bytes()) not in allowed)):
                return path
        return None

    def put(self, name: str, wanted: Mapping[str, File]) -> bool:
        """Make a copy hold these files, and say whether anything changed. Files that people added stay."""
        record, root = self.skills.setdefault(name, {"files": {}}), self.folder / name
        old = record["files"]
        new = {file: [fingerprint(content.data)] for file, content in wanted.items()}
        stale = [
            file for file in new if not (root / file).exists() or [fingerprint((root / file).read_bytes())] != new[file]
        ]
        for file in stale:
            sweep_drafts(root / file)
        if stale:
            # Whether or not the writes below are cut short, the next export knows each file for its own.
            record["files"] = {file: [*old.get(file, ()), *new.get(file, ())] for file in {*old, *new}}
            self.save()
        # The page goes last, since a host takes a folder for a Skill once that is there.
        for file in sorted(stale, key=lambda file: file == PAGE):
            write_whole(root / file, wanted[file].data, 0o755 if wanted[file].mode == EXECUTABLE else None)
        for file in old.keys() - new.keys():
            (root / file).unlink(missing_ok=True)
            for parent in Path(name, file).parents[:-1]:
                with suppress(OSError):
                    (self.folder / parent).rmdir()
        record["files"] = new
        if not new:
            del self.skills[name]
        return bool(stale or old.keys() - new.keys())
