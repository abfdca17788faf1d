"""Compile a hub's base branch into its Rulebook."""

import marshal
import os
import pickle
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from hugskill.connections import text_at
from hugskill.decoding import decode
from hugskill.disk import write_whole
from hugskill.findings import Finding
from hugskill.git.store import Store
from hugskill.git.tree import Tree
from hugskill.grouping import grouped
from hugskill.hook.cues import is_all_tips, tips_of
from hugskill.hook.rulebook import FILE, WATCHED, Rulebook, stamp
from hugskill.hook.strict_hubs import note_policy
from hugskill.library.config import read_config
from hugskill.library.lessons import read_lessons
from hugskill.library.skills import PAGE, files_named, parse_loosely
from hugskill.library.yamlfile import BrokenFile
from hugskill.ontology.host_tools import TOOLS
from hugskill.ontology.packs import Ontology, is_pack
from hugskill.ontology.rules import Rule
from hugskill.ontology.selectors import Selector, is_glob
from hugskill.runs import SHELL, tool_name

BUDGET = 600
"""The most tokens that one event adds to a prompt, unless the config says otherwise."""
_BINDING = ("enforce", "review")


def compile_hub(hub: str) -> Rulebook:
    """Compile the base branch's Rules, and store them for the next hooks."""
    store = Store.open(Path(hub))
    _watch(store)
    store.note_remote()
    # The stamp is taken first, so that a merge in between makes it out of date and not wrong.
    fields: dict[str, Any] = {"stamp": stamp(str(store.repo.git_dir), store.base_name), "base": store.base_name}
    fields |= compiled(store.in_force())
    with suppress(OSError):
        write_whole(store.state_dir / FILE, marshal.dumps(fields))
    note_policy(str(store.repo.root), fields["on_fault"])
    return Rulebook(fields)


def _watch(store: Store) -> None:
    """Write down for the stamp which refs count, since the hook cannot ask git for the name of the remote."""
    remote = f"refs/remotes/{store.repo.remote or 'origin'}"
    awaited = [f"refs/heads/{store.awaited}", f"{remote}/{store.awaited}", "HEAD"] if store.awaited else []
    text, path = " ".join([f"{remote}/{store.base_name}", *awaited]), store.repo.own_dir / WATCHED
    if text_at(str(path)) != text:
        with suppress(OSError):
            write_whole(path, os.fsencode(text))


def compiled(base: Tree) -> dict[str, Any]:
    """Return the fields of a Rulebook for this version of the hub."""
    ontology = Ontology(base)
    faults = list(ontology.findings)
    try:
        settings = read_config(base).hooks
    except BrokenFile as error:
        settings, faults = {}, [*faults, *error.findings]
    rules = ontology.loaded.rules
    placed = [(tool, at, rule) for at, rule in enumerate(rules) for tool in _tools(rule.selector)]
    pickles = {
        tool: pickle.dumps([(at, rule._replace(spec={})) for _, at, rule in group])
        for tool, group in grouped(placed, lambda item: item[0]).items()
    }
    unloaded = {finding.path for finding in ontology.findings} - {pack.path for pack in ontology.packs}
    lost = sorted({word for path in unloaded if path and is_pack(path) for word in _words_in(base, path)})
    enforced = [(tool, rule.projects) for tool, _, rule in placed if rule.mode in _BINDING and rule.stage == "call"]
    return {
        "commit": base.commit,
        "budget": settings.get("budget", BUDGET),
        "on_fault": settings.get("on_fault", "auto"),
        # The Rules of each tool, and of each pattern of tools, with their places in the whole set.
        "named": {tool: rules for tool, rules in pickles.items() if not is_glob(tool)},
        "globbed": {tool: rules for tool, rules in pickles.items() if is_glob(tool)},
        "enforced": marshal.dumps([*enforced, *((word, None) for word in lost)]),
        "watched": sorted({tool for rule in rules for selector in _looked_back_at(rule) for tool in _tools(selector)}),
        "looks back at files": any(selector.targets for rule in rules for selector in _looked_back_at(rule)),
        "fault": _account(faults),
        # The tools that a pack which cannot be loaded may have Rules about.
        "lost": lost,
        **_lessons_in(base),
    }


def _lessons_in(base: Tree) -> dict[str, Any]:
    """Return each project's `tips`, with "" for any other project, and the Skills that are nothing but `tips`."""
    lessons = read_lessons(base)
    pages = [
        (skill, lessons[skill.folder])
        for path, file in files_named(base, PAGE, lessons).items()
        for skill in [parse_loosely(path, file.data)]
    ]
    projects = {"", *(project for skill, _ in pages for project in skill.projects)} if pages else ()
    tips = {project: tips_of(one for one in pages if one[0].applies_to(project)) for project in projects}
    every = [tip for own in tips.values() for tip in own]
    return {
        "tips": {project: marshal.dumps([tuple(tip) for tip in own]) for project, own in tips.items()},
        # A call that has none of these words brings no tip.
        "cues": sorted({cue for tip in every for cue in (*tip.programs, *tip.folders, *tip.suffixes)}),
        "all tips": [skill.name for skill, own in pages if is_all_tips(skill, own)],
    }


def _tools(selector: Selector) -> set[str]:
    return {*selector.filed_under, *(["*"] if selector.edits and selector.where else [])}


def _looked_back_at(rule: Rule) -> Iterator[Selector]:
    for requirement in rule.requirements:
        yield from (
            (part for part in requirement if isinstance(part, Selector)) if isinstance(requirement, tuple) else ()
        )


def _words_in(base: Tree, path: str) -> set[str]:
    file = base.file(path)
    words = set(re.findall(r"(?m)^[^#\n]*", decode(file.data))) if file else set()
    found = {tool_name(word) for line in words for word in re.findall(r"[\w*?-]*[\w*]", line)}
    covered = {tool for key in found & TOOLS.keys() for tool in (SHELL, *TOOLS[key])}
    return (found - {"*"}) | covered | ({SHELL} if "command" in found else set())


def _account(faults: list[Finding]) -> str:
    return f"{faults[0].place}: {faults[0].message} `hugskill lint` shows how to mend it." if faults else ""
