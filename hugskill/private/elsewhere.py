"""Find the copies that a purge leaves alone: on the base, on a branch that was pushed, or in the user's own work."""

from collections.abc import Set
from typing import NamedTuple

from hugskill.cases.case import case_id_in, is_run_file
from hugskill.git.arrivals import FETCHED_REF
from hugskill.git.store import Store
from hugskill.git.tree import CONFIG, LIBRARY, ONTOLOGY, SOUL
from hugskill.ledger.decisions import MERGED
from hugskill.private.history import BRANCHES, History
from hugskill.private.places import name_at
from hugskill.private.target import Target

_REWRITE = (
    "Deleting or reverting leaves it in history. If it is a secret, change the secret. To erase it, rewrite the branch"
    " with a tool such as `git filter-repo`, push that by force if there is a remote, and have everyone clone again."
)
_PUSHED = (
    "If it is a secret, change the secret. Close its pull request, delete the branch on the remote and here, run"
    " `git fetch --prune`, and purge again. Only a host's support can erase the commits of a closed pull request."
)
_GONE = "If it is a secret, change the secret. Whoever fetched that branch still has it, and so may its pull request."
_HARMLESS = "The text that you gave is not in that copy, so go on only if the rest of it matters. "
_CITING = "a lesson that was learned from it, and can quote it"
_SWITCH = "Switch to another branch, and purge again."
_OWN = "That is your own work, so it was left alone. Delete or rewrite it, and purge again."
_Place = tuple[str, str, bool]
"""Where a copy is, the advice, and whether it is shared."""


class Copy(NamedTuple):
    """A place that still holds what was purged, and what to do about that."""

    where: str
    what: list[str]
    advice: str
    is_shared: bool
    """Whether others may have it: it is on the base, or it was pushed."""


def copies_elsewhere(store: Store, history: History, target: Target) -> list[Copy]:
    """Return the places that hold the target, and that are not hugskill's to rewrite."""
    repo, base = store.repo, store.base().commit or ""
    paths = (LIBRARY, ONTOLOGY, CONFIG, *SOUL)
    found: dict[_Place, set[str]] = {}
    telling: set[_Place] = set()
    on_base = set(repo.run("rev-list", base).decode().split())
    stashes = [tip for name, tip in history.kept.items() if name.startswith("refs/stash@")]
    others = ("--exclude=refs/hugskill/*", "--all", f"--glob={FETCHED_REF}*", f"--glob={MERGED}*", *stashes)
    for commit in repo.history(base, *others, paths=paths):
        files = target.brought_by(commit.changes) + ([""] if target.is_in_message(commit.message) else [])
        if not files and not target.text and target.is_cited_by(commit.changes):
            files = [_CITING]
        places = [(store.base_name, _REWRITE, True)] if commit.sha in on_base else None
        for place in (places or _places_of(history, commit.sha)) if files else ():
            found.setdefault(place, set()).update(files)
            if any(
                path not in commit.changes or not target.lacks_the_text(path, commit.changes[path][1]) for path in files
            ):
                telling.add(place)
    copies = []
    for place, held in found.items():
        where, advice, is_shared = place
        advice = advice if place in telling else _HARMLESS + advice
        copies.append(Copy(target.masked(where), _described(target, held), advice, is_shared))
    return copies


def own_objects(oids: list[str]) -> list[Copy]:
    """Describe the user's commits and files that hold it, and that only a reflog, or nothing, leads to."""
    advice = (
        "That is your own work, so it was left alone. `git show ID` shows each. If you need no reflog entry and no"
        " dangling work at all, run `git reflog expire --expire-unreachable=now --all && git gc --prune=now`."
    )
    return [Copy("objects that no branch has", [oid[:12] for oid in oids], advice, False)] if oids else []


def _places_of(history: History, commit: str) -> list[_Place]:
    """Return where a commit that is not on the base is."""
    refs = history.repo.refs(f"--contains={commit}")
    pushed = [ref.split("/", 2)[2] for ref in refs if ref.startswith("refs/remotes/") and not ref.endswith("/HEAD")]
    places = [(name, _PUSHED if "/hugskill/" in name else _REWRITE, True) for name in pushed]
    if not pushed and FETCHED_REF in refs:
        places.append(("the remote's base", _REWRITE, True))
    elif not pushed and any(ref.startswith(MERGED) for ref in refs):
        places.append(("the branch of a closed Proposal, if that was pushed", _GONE, True))
    for ref in (ref for ref in refs if ref in history.kept and not ref.startswith(("refs/remotes/", FETCHED_REF))):
        name = ref.removeprefix("refs/heads/")
        if not ref.startswith(BRANCHES):
            places.append((name, _OWN, False))
        elif not pushed:
            places.append((f"{name}, which is checked out", _SWITCH, False))
    return places or ([] if commit in history.commits else [("a stash, or what a checkout is on", _OWN, False)])


def _described(target: Target, paths: Set[str]) -> list[str]:
    whole = {case_id_in(path) for path in paths if is_run_file(path)}
    excerpts = {name for path in paths if (name := case_id_in(path)) and name not in whole}
    names = {name_at(path) or path or "a commit message" for path in paths}
    return sorted({f"an excerpt of {name}" if name in excerpts else target.masked(name) for name in names})
