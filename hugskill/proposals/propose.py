"""A person's own change, as a Proposal."""

from collections.abc import Sequence
from pathlib import Path

from hugskill.check.judge import Judge
from hugskill.check.report import Report
from hugskill.check.safety import without_secrets
from hugskill.check.skill_lint import NAME_FIX, is_valid_name
from hugskill.decoding import decode
from hugskill.errors import BadInput
from hugskill.git.repository import Changes, File
from hugskill.git.store import Store
from hugskill.git.tree import (
    CONFIG,
    NOTES,
    ONTOLOGY,
    SKILLS,
    SOUL,
    WORKFLOWS,
    Tree,
    carried_over,
    read_file,
    read_folder,
)
from hugskill.ledger.messages import PREFIX
from hugskill.ledger.open_proposals import Origin, Proposal, find_proposal
from hugskill.ledger.receipts import digest_of
from hugskill.library import frontmatter
from hugskill.library.delivery import is_delivered
from hugskill.library.schemas import suggestion
from hugskill.library.skills import EXPORT_MANIFEST, PAGE, folder_of, parse_skill, read_skills
from hugskill.library.yamlfile import BrokenFile
from hugskill.ontology.packs import SUFFIXES
from hugskill.proposals.branches import close_branch, unused_id, write_proposal
from hugskill.text import listed, one_line, slug, with_plain_newlines

_WHAT = f"Give a folder with a {PAGE}, an ontology pack (.yaml), or {CONFIG}."


def propose(store: Store, paths: Sequence[Path]) -> Report:
    """Propose the Skills, packs or config at these paths on disk."""
    with store.lock():
        base = store.base()
        changes: dict[str, File | None] = {}
        for path in paths:
            changes |= documents_at(path, base, store.repo.root)
        return propose_changes(store, base, changes)


def propose_text(store: Store, name: str, description: str, body: str, project: str | None) -> Report:
    """Propose a Skill's text. One that is there keeps its other keys and files, and its scope."""
    if not is_valid_name(name):
        raise BadInput(f"The name {one_line(repr(name), 80)} is refused.", NAME_FIX)
    with store.lock():
        base = store.base()
        path = f"{WORKFLOWS if base.paths(f'{WORKFLOWS}{name}/') else SKILLS}{name}/{PAGE}"
        head, body = frontmatter.cut(decode(old.data) if (old := base.file(path)) else "")[0], frontmatter.cut(body)[1]
        text = (
            f"{frontmatter.with_key(head, 'description', description)}\n{body.strip()}\n"
            if head
            else frontmatter.render(name, description, {"project": project, "origin": "agent"}, body)
        )
        return propose_changes(store, base, {path: File(text.encode(errors="replace"))})


def propose_changes(store: Store, base: Tree, changes: Changes) -> Report:
    """Propose those of these changes that differ from the base, without any secret. The caller holds the lock."""
    current = {path: base.file(path) for path in changes}
    if (store.repo.config("core.autocrlf") or "").lower() in ("true", "input"):
        changes = {path: file and file._replace(data=with_plain_newlines(file.data)) for path, file in changes.items()}
    changes = {
        path: file and without_secrets(_without_mark(path, file))
        for path, file in changes.items()
        if file != current[path]
    }
    if not changes:
        raise BadInput(f"There is nothing to propose: {store.base_name} already has exactly this.", "Edit it first.")
    names = list(dict.fromkeys(Path(folder_of(path) or path).stem for path in changes))
    is_new = not any(base.paths(folder_of(path) or path) for path in changes)
    shown = ["the config" if CONFIG in changes and name == Path(CONFIG).stem else name for name in names]
    title = f"{'Add' if is_new else 'Change'} {listed(shown[:3])}" + (
        f", and {len(names) - 3} more" if len(names) > 3 else ""
    )
    return open_proposal(store, f"{slug(names[0]) or 'change'}-{digest_of(changes)[:6]}", title, changes)


def _without_mark(path: str, file: File) -> File:
    """Drop the byte-order mark of a page, which is read and never written."""
    return file._replace(data=decode(file.data).encode(errors="replace")) if path.endswith(PAGE) else file


def retire(store: Store, names: Sequence[str]) -> Report:
    """Propose deleting these Skills or Workflows."""
    with store.lock():
        base = store.base()
        folders = {skill.name: skill.folder for skill in read_skills(base)}
        if unknown := [name for name in names if name not in folders]:
            raise BadInput(f"There is no Skill or Workflow called {unknown[0]}.", suggestion(unknown[0], folders))
        changes = dict.fromkeys(path for name in names for path in base.paths(folders[name]))
        return open_proposal(
            store, f"retire-{slug(names[0])}-{digest_of(changes)[:6]}", f"Retire {listed(names)}", changes
        )


def propose_as_own(store: Store, name: str) -> Report:
    """Take on a learned Proposal that is short of evidence. Only its benefit is then not asked for."""
    with store.lock():
        learned = find_proposal(store, name)
        if not learned.is_learned:
            raise BadInput(f"{learned.id} is hand-written already.", f"See `hugskill check {learned.id}`.")
        changes = carried_over(store.repo, learned.fork, learned.tip, store.base().commit or learned.fork)
        report = open_proposal(store, f"{learned.id}-own", learned.title, changes, learned.lessons)
        close_branch(store, learned)
        return report


def open_proposal(
    store: Store,
    wanted: str,
    title: str,
    changes: Changes,
    lessons: frozenset[str] = frozenset(),
    origin: Origin = "hand-written",
) -> Report:
    """Write a Proposal's branch, and check it. The caller holds the lock."""
    name = unused_id(store, wanted)
    proposal = write_proposal(store, Proposal(name, PREFIX + name, title, tuple(changes), origin, lessons), changes, "")
    return Judge.of(store).check_branch(proposal)


def documents_at(path: Path, base: Tree, root: Path | None) -> dict[str, File | None]:
    """Return the files at a path on disk, by where they belong in a hub. A folder stands for the whole Skill."""
    if not path.exists():
        raise BadInput(f"There is no {path}.", _WHAT)
    inside = (
        path.resolve().relative_to(root.resolve()).as_posix()
        if root and path.resolve().is_relative_to(root.resolve())
        else ""
    )
    if path.is_dir():
        if not (path / PAGE).is_file():
            raise BadInput(f"{path} has no {PAGE}.", _WHAT)
        folder = _folder_for(path / PAGE, base, inside)
        # An exported copy lacks the guards, the evals and the evidence, and does not mean to drop them.
        is_copy = (path.absolute().parent / EXPORT_MANIFEST).exists()
        replaced = [old for old in base.paths(folder) if not (is_copy and not is_delivered(old.removeprefix(folder)))]
        return {**dict.fromkeys(replaced), **read_folder(path, folder)}
    file = File(read_file(path).data)
    if path.name == PAGE:
        return {_folder_for(path, base, inside) + PAGE: file}
    if folder_of(inside) or inside.startswith((ONTOLOGY, NOTES)):
        return {inside: read_file(path)}
    if path.name == SOUL[0]:
        return {inside if inside in SOUL else SOUL[0]: file}
    if path.name == CONFIG or path.suffix.lower() in SUFFIXES:
        return {CONFIG if path.name == CONFIG else ONTOLOGY + path.name: file}
    raise BadInput(f"{path} is neither a Skill nor a pack.", _WHAT)


def _folder_for(page: Path, base: Tree, inside: str) -> str:
    name: object = page.resolve().parent.name
    kinds: list[str] = []
    try:
        skill = parse_skill(str(page), read_file(page))
        name, kinds = skill.front.value.get("name", name), skill.listed("kind")
    except BrokenFile:
        # The check reports it, with its line.
        name = slug(str(name))
    if not is_valid_name(name):
        raise BadInput(f"{page}: the name {one_line(repr(name), 80)} is refused.", NAME_FIX)
    is_workflow = kinds == ["workflow"] or inside.startswith(WORKFLOWS) or base.paths(f"{WORKFLOWS}{name}/")
    return f"{WORKFLOWS if is_workflow else SKILLS}{name}/"
