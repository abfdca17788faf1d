"""The latest system prompt of each project's agent. It stays in this clone, and only reflection reads it."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from hugskill.disk import write_whole
from hugskill.git.store import Store
from hugskill.text import digest

_FOLDER = "system-prompts"


def _path(store: Store, project: str) -> Path:
    return store.repo.own_dir / _FOLDER / f"{digest(project)}.txt"


def keep_system_prompts(store: Store, prompts: Mapping[str, str]) -> None:
    """Replace the prompts of these projects."""
    for project, text in prompts.items():
        write_whole(_path(store, project), text.encode(errors="replace"), 0o600)


def forget_system_prompts(store: Store, projects: Iterable[str]) -> None:
    """Remove the prompts of these projects."""
    for project in projects:
        _path(store, project).unlink(missing_ok=True)


def all_system_prompts(store: Store) -> list[str]:
    """Return the prompt of every project that has one."""
    return [path.read_bytes().decode(errors="replace") for path in (store.repo.own_dir / _FOLDER).glob("*.txt")]


def system_prompt_of(store: Store, project: str) -> str:
    """Return a project's prompt, or "" if none of its transcripts had one."""
    path = _path(store, project)
    return path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""
