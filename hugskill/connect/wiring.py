"""Work out what a host's files hold once hugskill's parts are added to them, or taken out. Nothing is written."""

import base64
import json
from pathlib import Path
from typing import Any

from hugskill.connect.settings_files import Settings, is_our_server, without_empties
from hugskill.hosts.host import Host, Part, Wire

Originals = dict[str, str | None]
"""Each settings file as it was before `connect`, in base64, or None if there was none."""


class Wiring:
    """The `changes` to one host's files, and what is left `todo` in those that cannot be rewritten."""

    def __init__(self, host: Host) -> None:
        self.changes: list[tuple[Path, str]] = []
        self.todo: list[str] = []
        self._host = host
        self._settings: dict[Path, Settings] = {}
        self._own_files: dict[Path, bytes | None] = {}

    def settings(self, path: Path) -> Settings:
        """Return a settings file, with the changes so far."""
        if path not in self._settings:
            self._settings[path] = Settings(path, may_have_comments=self._host.settings_may_have_comments)
        return self._settings[path]

    def add(self, wire: Wire) -> None:
        """Add what is missing of a wire, and renew what is out of date."""
        if wire.text is not None:
            if not wire.path.exists() or wire.path.read_bytes() != wire.text.encode():
                self._own_files[wire.path] = wire.text.encode()
                self.changes.append((wire.path, f"{'renewed' if wire.path.exists() else 'added'} the {wire.what}"))
            return
        settings = self.settings(wire.path)
        missing = [part for part in wire.parts if settings.lacks(part)]
        if not settings.is_plain:
            self._leave_to_the_user(wire, "Add", missing)
            return
        renewed = [part for part in wire.parts if settings.renew(part)]
        for part in missing:
            settings.add(part)
        if missing or renewed:
            self.changes.append((wire.path, f"{'added' if missing else 'renewed'} the {wire.what}"))

    def remove(self, wire: Wire, originals: Originals, is_connected: bool) -> None:
        """Take out the parts of a wire that `connect` added."""
        if wire.text is not None:
            if wire.path.exists():
                self._own_files[wire.path] = None
                self.changes.append((wire.path, f"removed the {wire.what}"))
            return
        settings = self.settings(wire.path)
        present = [
            part
            for part in wire.parts
            if settings.has(part) and _was_added(wire, part, settings, originals, is_connected)
        ]
        if not settings.is_plain:
            self._leave_to_the_user(wire, "Take out", present)
            return
        for part in present:
            settings.remove(part)
        if present:
            self.changes.append((wire.path, f"removed the {wire.what}"))

    def _leave_to_the_user(self, wire: Wire, verb: str, parts: list[Part]) -> None:
        values = (f"{'.'.join(one.keys)}: {json.dumps([one.value] if one.is_item else one.value)}" for one in parts)
        if parts:
            self.todo.append(f"{wire.path} is not plain JSON. {verb} by hand: {'; '.join(values)}")

    @property
    def changed_settings(self) -> list[Path]:
        """The settings files that have changed."""
        return [path for path in self._settings if any(path == changed for changed, _ in self.changes)]

    def contents(self, originals: Originals | None = None) -> dict[Path, bytes | None]:
        """Return each changed file's new bytes, or None if it is to go. With `originals`, those are given back."""
        files = [self._settings[path] for path in self.changed_settings]
        return self._own_files | {
            one.path: one.data() if originals is None else _restored(one, originals) for one in files
        }


def encoded(path: Path) -> str | None:
    """Return a file as `Originals` has it."""
    return base64.b64encode(path.read_bytes()).decode() if path.exists() else None


def _was_added(wire: Wire, part: Part, settings: Settings, originals: Originals, is_connected: bool) -> bool:
    """Say whether a part that a file has was added by `connect`, and not by the user or a teammate."""
    found = settings.at(part)
    # These name a path of this machine, as only `connect` does.
    if wire.what == "skills folder":
        return True
    if wire.what == "MCP server" and wire.is_for_all_projects:
        return is_our_server(found)
    if str(wire.path) in originals:
        return not Settings(wire.path, base64.b64decode(originals[str(wire.path)] or "")).has(part)
    # With no record of it, `connect` has not changed a project's file: the part came with the repository.
    if wire.is_for_all_projects or is_connected:
        return wire.is_for_all_projects
    # In a clone that was never connected, `disconnect` takes out just what `connect` writes, or once wrote.
    ours, theirs = (json.dumps(value).replace(" || true", "") for value in (part.value, found))
    return ours in theirs if part.is_item else ours == theirs


def _restored(settings: Settings, originals: Originals) -> bytes | None:
    """Return the file as it was, unless someone has changed more in it since. None if there was none."""
    original, new = originals.get(str(settings.path)), settings.data()
    data = None if original is None else base64.b64decode(original)
    if settings.path.suffix == ".toml" or (settings.path.suffix == ".yaml" and _comments(new) != _comments(data)):
        return new if new or data is not None else None
    if data is None and settings.path.is_symlink():
        return new
    return data if _only_lacks_empties(settings.value, Settings(settings.path, data or b"").value) else new


def _only_lacks_empties(now: Any, before: Any) -> bool:
    """Say whether settings are as they were, but for the empty lists and mappings that went with our parts."""
    if not isinstance(now, dict) or not isinstance(before, dict):
        return bool(now == before)
    gone = {key: value for key, value in before.items() if key not in now}
    return not without_empties(gone) and all(
        key in before and _only_lacks_empties(now[key], before[key]) for key in now
    )


def _comments(data: bytes | None) -> set[bytes]:
    return {line.partition(b"#")[2].strip() for line in (data or b"").splitlines()} - {b""}
