"""Skills and Workflows as real files in a host's skills folder."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from hugskill.disk import sweep_drafts
from hugskill.export.copies import Copies, fingerprint
from hugskill.git.repository import SYMLINK, File
from hugskill.git.store import Store
from hugskill.git.tree import SKILLS, Tree, read_file
from hugskill.library import listing
from hugskill.library.delivery import delivered, delivered_paths, offered_in
from hugskill.library.marked import MARKDOWN, put_block
from hugskill.library.skills import EXPORT_MANIFEST, PAGE, Skill, parse_loosely, read_skills
from hugskill.recall.indexing import open_index, state
from hugskill.runs import REFLECT_SKILL


@dataclass
class Exported:
    """What `export` wrote into a skills folder, and removed from it."""

    folder: str
    skills: list[str] = field(default_factory=list)
    """All that the folder now has from the hub."""
    written: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    index: str | None = None

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        return asdict(self)


def export(
    store: Store,
    folder: Path,
    project: str | None,
    index: Path | None = None,
    budget: int = listing.BUDGET,
    adopted_too: bool = True,
    reflect_too: bool = False,
) -> Exported:
    """Bring a skills folder level with the hub.

    Faded and stale Skills are left out, since a host puts every description into every prompt. `reflect_too` adds
    hugskill's own Skill for reflection. Once that is there, it stays until `withdraw`.
    """
    with store.lock():
        base, copies, done = store.in_force(), Copies(folder), Exported(str(folder))
        for path in filter(None, (folder / EXPORT_MANIFEST, index)):
            sweep_drafts(path)
        stale = json.loads(state(open_index(store), "stale") or "{}")
        library = {skill.name: skill for skill in read_skills(base)}
        adopted = _in_force(store, base, copies, library)
        own = set(copies.adopted().values())
        chosen = [
            skill for skill in offered_in(project, list(library.values())) if skill.name not in {*stale, *adopted}
        ]
        taken = {skill.name for skill in chosen if copies.is_foreign(skill.name) or skill.name in own}
        done.warnings += [f"{folder / name} was not written by hugskill, and is left alone." for name in sorted(taken)]
        fitted = listing.fit([skill for skill in chosen if skill.name not in taken], _others(copies), budget)
        done.warnings += filter(None, [fitted.warning])
        if reflect_too and REFLECT_SKILL not in library and not copies.is_foreign(REFLECT_SKILL):
            _put(copies, REFLECT_SKILL, {PAGE: read_file(Path(__file__).parent / REFLECT_SKILL / PAGE)}, done)
        for name in sorted({*fitted.descriptions, *(copies.skills.keys() - {REFLECT_SKILL})} - own):
            is_wanted = name in fitted.descriptions
            _put(copies, name, delivered(base, library[name], fitted.descriptions[name]) if is_wanted else {}, done)
        for name, place in adopted.items() if adopted_too else ():
            _update_adopted(store, base, copies, place, library[name], done)
        copies.save(base.commit if adopted_too or not adopted else None)
        listed = {
            **fitted.descriptions,
            **{place: library[name].description for name, place in adopted.items()},
        }
        done.skills = sorted(listed)
        if index:
            place = Path(os.path.relpath(folder, index.parent)).as_posix()
            put_block(index, MARKDOWN, listing.index_of(listed, place))
            done.index = str(index) if listed else None
    return done


def withdraw(folder: Path) -> Exported:
    """Take out every copy that hugskill wrote and nobody has edited. Adopted Skills stay as they are."""
    copies, done = Copies(folder), Exported(str(folder))
    for name in sorted(copies.skills.keys() - copies.adopted().values()):
        _put(copies, name, {}, done)
    copies.skills.clear()
    copies.save()
    return done


def _others(copies: Copies) -> list[Skill]:
    ours = copies.skills.keys() - copies.adopted().values()
    pages = (
        page for page in sorted(copies.folder.glob(f"*/{PAGE}")) if page.parent.name not in ours and page.is_file()
    )
    return [parse_loosely(page.as_posix(), page.read_bytes()) for page in pages]


def _put(copies: Copies, name: str, wanted: dict[str, File], done: Exported) -> bool:
    if edited := copies.edited(name, wanted):
        keep = f"To keep the edit, run `hugskill propose {copies.folder / name}`; to drop it, delete the folder."
        done.warnings.append(f"{edited} has been edited, so {name} is left alone. {keep}")
    elif copies.put(name, wanted):
        (done.written if wanted else done.removed).append(name)
    return not edited


def _blobs(tree: Tree, folder: str) -> dict[str, str]:
    entries = tree.entries_at(delivered_paths(tree, folder))
    return {path.removeprefix(folder): entry.oid for path, entry in entries.items() if entry.mode != SYMLINK}


def adopt(store: Store, folder: Path, names: dict[str, str], commit: str) -> None:
    """Tie folders to the Skills that `commit` has for them. Nothing in them changes until those do."""
    copies, tree = Copies(folder), Tree(store.repo, commit)
    for place, name in names.items():
        synced = _blobs(tree, f"{SKILLS}{name}/")
        on_disk = {file: folder / place / file for file in synced}
        files = {file: [fingerprint(path.read_bytes())] for file, path in on_disk.items() if path.is_file()}
        copies.skills[place] = {"name": name, "synced": synced, "files": files, "pending": True}
    copies.save()


def _in_force(store: Store, base: Tree, copies: Copies, library: dict[str, Skill]) -> dict[str, str]:
    """Return the adopted folders, by name, whose very Skill the hub has merged.

    Another of the same name is no such thing.
    """
    for name, place in copies.adopted().items():
        record = copies.skills[place]
        if name in library and record.get("pending"):
            history = (f"--find-object={record['synced'].get(PAGE)}", "--max-count=1", base.commit or "")
            record["pending"] = not store.repo.log(*history)
        elif name not in library and not record.get("pending"):
            del copies.skills[place]
    return {name: place for name, place in copies.adopted().items() if not copies.skills[place].get("pending")}


def _update_adopted(store: Store, base: Tree, copies: Copies, place: str, skill: Skill, done: Exported) -> None:
    """Carry over only what the hub has changed, so that the owner's frontmatter stays as they wrote it."""
    record, now = copies.skills[place], _blobs(base, skill.folder)
    if now == record["synced"]:
        return
    wanted = {}
    for file, new in delivered(base, skill, skill.description).items():
        path = copies.folder / place / file
        if file in record["synced"] and path.is_file():
            [old], ours = store.repo.blobs([record["synced"][file]]), read_file(path)
            is_untouched = fingerprint(ours.data) in record["files"].get(file, ())
            merged = ours.data if old == new.data else store.repo.merge_text(ours.data, old, new.data)
            new = new._replace(data=merged) if merged and is_untouched else new
        wanted[file] = new
    if _put(copies, place, wanted, done):
        record["synced"] = now
