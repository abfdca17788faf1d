"""Take one lesson out of a Proposal: because it is not wanted, which is remembered, or because another replaces it."""

from collections.abc import Set
from contextlib import suppress
from dataclasses import replace

from hugskill.errors import BadInput, Refused
from hugskill.git.store import Store
from hugskill.git.tree import Tree
from hugskill.grouping import grouped
from hugskill.ledger.open_proposals import Proposal, find_proposal
from hugskill.library.lessons import Lesson, read_lessons
from hugskill.proposals.branches import close_branch, keep_in_attic, rewritten
from hugskill.proposals.decide import Decided, record_rejection, reject
from hugskill.proposals.lesson_removal import without_lesson
from hugskill.text import one_line


def drop_lesson(store: Store, name: str, which: str, reason: str = "") -> Decided:
    """Drop a lesson by its number in the report, or its id. Dropping the last one rejects the Proposal."""
    with store.lock():
        proposal = find_proposal(store, name)
        lessons = lessons_in(store, proposal)
        folder, lesson = _chosen(proposal, lessons, which)
        # A lesson for the whole hub is recorded once for each project that proved it.
        dropped = [other for _, other in lessons if other.summary == lesson.summary]
        kept = [other for _, other in lessons if other not in dropped]
        if not kept:
            return reject(store, name, reason)
        _require_free(store, proposal)
        changes = without_lesson(Tree(store.repo, proposal.fork), Tree(store.repo, proposal.tip), folder, dropped)
        keys = frozenset(key for other in dropped for key in other.keys)
        about = replace(proposal, id=f"{proposal.id}/{lesson.id}", title=one_line(lesson.summary), lessons=keys)
        record_rejection(store, about, reason)
        rewritten(store, replace(proposal, lessons=proposal.lessons - keys), changes, kept)
    return Decided(about.id, about.title, None, sorted(changes))


def lessons_in(store: Store, proposal: Proposal) -> list[tuple[str, Lesson]]:
    """Return the lessons that a Proposal adds, each with the folder of its Skill."""
    before, after = (read_lessons(Tree(store.repo, commit)) for commit in (proposal.fork, proposal.tip))
    return [(folder, one) for folder, lessons in after.items() for one in lessons if one not in before.get(folder, ())]


def withdraw_lessons(store: Store, proposal: Proposal, keys: Set[str]) -> None:
    """Take the lessons with these keys out of a learned Proposal, as others replace them. The caller holds the lock."""
    if not proposal.is_learned or proposal.is_edited or not proposal.is_local:
        return
    for folder, lesson in [pair for pair in lessons_in(store, proposal) if pair[1].keys & keys]:
        kept = [other for _, other in lessons_in(store, proposal) if other != lesson]
        if not kept or lesson.steps:
            keep_in_attic(store, proposal.tip)
            close_branch(store, proposal)
            return
        # A lesson that cannot be taken out by itself stays until the next `learn` writes its Proposal anew.
        with suppress(Refused):
            _require_free(store, proposal)
            changes = without_lesson(Tree(store.repo, proposal.fork), Tree(store.repo, proposal.tip), folder, [lesson])
            proposal = rewritten(store, replace(proposal, lessons=proposal.lessons - lesson.keys), changes, kept)


def _require_free(store: Store, proposal: Proposal) -> None:
    if not proposal.is_local or f"refs/heads/{proposal.branch}" in store.repo.worktrees().values():
        raise Refused(f"{proposal.branch} is checked out, or is not this clone's own.", "Edit it there, with git.")


def _chosen(proposal: Proposal, lessons: list[tuple[str, Lesson]], which: str) -> tuple[str, Lesson]:
    if not lessons:
        raise BadInput(f"{proposal.id} has no learned lessons.", "Edit it in `hugskill review`, or reject it whole.")
    lessons = [same[0] for same in grouped(lessons, lambda pair: pair[1].summary).values()]
    for number, (folder, lesson) in enumerate(lessons, 1):
        if which.strip() in (str(number), lesson.id):
            return folder, lesson
    choices = "".join(f"\n  {number}. {one_line(one.summary, 100)}" for number, (_, one) in enumerate(lessons, 1))
    raise BadInput(f"{proposal.id} has no lesson {which}. It has:{choices}", "Give one of these numbers.")
