"""Raise a hub from format 1 to format 2, with the first change that needs it.

Format 2 only adds to format 1, so no stored file is rewritten. The number keeps a hugskill that knows only format 1
from reading such a hub: it would overlook the excerpts, and take sound lessons and Rules for broken files.
"""

import re
from collections.abc import Iterator
from typing import Any

from hugskill.cases.case import is_excerpt
from hugskill.decoding import decode
from hugskill.git.repository import Changes, Commit, File, Repo
from hugskill.git.tree import CONFIG, Tree
from hugskill.library.lessons import LESSONS
from hugskill.library.skills import GUARDS
from hugskill.library.yamlfile import BrokenFile, load
from hugskill.ontology.packs import is_pack

_FORMAT_1 = re.compile(rb"""(?m)^(?:\xef\xbb\xbf)?[{"' ]*format["']?[ \t]*:[ \t]*1\b""")
_NEW_KINDS = frozenset({"fact", "convention", "setting", "playbook", "sequence", "companion"})
_NEW_LESSON_KEYS = frozenset(
    {"cause", "detail", "platform", "machine", "model", "quotes", "sources", "replaces", "files", "saving"}
)
_NEW_RULE_KEYS = frozenset({"writes", "reads", "fetches", "each_passage"})
_CONDITIONS = frozenset({"when", "where", "latest", "require", "high_risk"})
_NEW_VARIABLES = re.compile(r"(?<![\w.'\"])(?:platform|machine)\b(?!['\"])")


def is_format_1(config: File | None) -> bool:
    """Say whether a hub's config names format 1."""
    return bool(config and _FORMAT_1.search(config.data))


def needing_format_2(base: Tree, changes: Changes) -> list[str]:
    """Return the paths that these changes would put into a hub of format 1, although that format lacks them."""
    if not is_format_1(changes[CONFIG] if CONFIG in changes else base.file(CONFIG)):
        return []
    return [path for path, file in changes.items() if file and _is_beyond_format_1(path, file)]


def with_migration(base: Tree, changes: Changes) -> Changes:
    """Return the changes, together with the new number in the config if they need it."""
    if not needing_format_2(base, changes) or not (config := changes.get(CONFIG) or base.file(CONFIG)):
        return changes
    return {**changes, CONFIG: config._replace(data=_raised(config.data))}


def without_migration(base: Tree, changes: Changes) -> Changes:
    """Return the changes without one to the config that accompanies others and touches only the format's number."""
    old, new = (base.file(CONFIG), changes[CONFIG]) if CONFIG in changes and len(changes) > 1 else (None, None)
    if old and new and _differ_only_in_number(old.data, new.data):
        return {path: file for path, file in changes.items() if path != CONFIG}
    return changes


def apart_from_migration(repo: Repo, commit: Commit) -> Commit:
    """Return a commit of the history without the change that `without_migration` drops."""
    pair = commit.changes.get(CONFIG, ("", ""))
    if len(commit.changes) > 1 and all(pair) and _differ_only_in_number(*repo.blobs(list(pair))):
        return commit._replace(changes={path: ids for path, ids in commit.changes.items() if path != CONFIG})
    return commit


def _raised(config: bytes) -> bytes:
    line = _FORMAT_1.search(config)
    return config[: line.end() - 1] + b"2" + config[line.end() :] if line else config


def _differ_only_in_number(old: bytes, new: bytes) -> bool:
    return old != new and _raised(old) == _raised(new)


def _is_beyond_format_1(path: str, file: File) -> bool:
    is_lessons, is_rules = path.endswith(f"/{LESSONS}"), is_pack(path) or path.endswith(f"/{GUARDS}")
    if not (is_lessons or is_rules or path == CONFIG):
        return is_excerpt(path)
    try:
        items = list(_items_in(load(decode(file.data), path).value))
    except BrokenFile:
        return False
    if path == CONFIG:
        return any(key == "keep_cases_days" for key, _ in items)
    if is_lessons:
        return any(key in _NEW_LESSON_KEYS or (key == "kind" and str(value) in _NEW_KINDS) for key, value in items)
    return any(map(_is_new_in_a_rule, items))


def _is_new_in_a_rule(item: tuple[str, Any]) -> bool:
    key, value = item
    is_condition = key in _CONDITIONS and isinstance(value, str)
    return key in _NEW_RULE_KEYS or (is_condition and bool(_NEW_VARIABLES.search(value)))


def _items_in(value: Any) -> Iterator[tuple[str, Any]]:
    """Yield each key of a YAML value with what it holds, at every depth."""
    if isinstance(value, dict):
        yield from value.items()
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _items_in(inner)
