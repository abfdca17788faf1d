"""hugskill.yaml: the format version and the settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from hugskill.decoding import decode
from hugskill.git.store import FORMAT, NewerFormat
from hugskill.git.tree import CONFIG, Tree
from hugskill.library.schemas import load_checked
from hugskill.library.yamlfile import load


@dataclass(frozen=True)
class Config:
    """The settings of a hub, with their defaults. `schemas/config.schema.json` says what each means."""

    min_sessions: int = 3
    max_false_flags: float = 0.1
    max_stopped_runs: float = 0.05
    max_open_proposals: int = 8
    max_skill_lines: int = 200
    max_cases: int = 600
    checks: Mapping[str, str] = field(default_factory=dict)
    """Each project's check command."""
    hooks: Mapping[str, Any] = field(default_factory=dict)
    sandbox: Mapping[str, Any] = field(default_factory=dict)
    agent: Mapping[str, Any] = field(default_factory=dict)
    model: Mapping[str, Any] = field(default_factory=dict)
    review: Mapping[str, Any] = field(default_factory=dict)
    keep_cases_days: int | None = None


def read_config(tree: Tree) -> Config:
    """Read hugskill.yaml from a version of the hub. Raises BrokenFile, or NewerFormat."""
    file = tree.file(CONFIG)
    if file is None:
        return Config()
    # The version comes first, because a newer format may have keys that this release does not know.
    loose = load(decode(file.data), CONFIG).value
    if isinstance(loose, dict) and isinstance(version := loose.get("format"), int) and version > FORMAT:
        raise NewerFormat(version)
    settings = load_checked(file, CONFIG, "config").value
    projects = settings.get("projects") or {}
    checks = {name: " ".join(project["check"].split()) for name, project in projects.items() if "check" in project}
    limits = {name: value for name, value in settings.items() if name.startswith(("max_", "keep_"))}
    sections: dict[str, Any] = {
        name: settings.get(name) or {} for name in ("hooks", "sandbox", "agent", "model", "review")
    }
    sections["review"] = {name: True for name, is_on in sections["review"].items() if is_on}
    return Config(**(settings.get("evidence") or {}), **limits, checks=checks, **sections)
