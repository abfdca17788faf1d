"""Reflect from start to end: write the briefs, ask for drafts, and prove them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from hugskill.errors import BadInput, Refused
from hugskill.git.store import Store
from hugskill.learning.learn import Learned
from hugskill.library.config import read_config
from hugskill.model.asking import model_of
from hugskill.progress import Progress
from hugskill.reflection.briefs import Briefing, brief_tokens
from hugskill.reflection.drafters import SECONDS, USE, ConfiguredModel, Drafter, drafter_named
from hugskill.reflection.outcomes import contrasted_cases
from hugskill.reflection.reflect import Reflection
from hugskill.text import count, listed


def reflect(
    store: Store,
    drafter_name: str | None,
    project: str | None,
    again: bool,
    confirm: Callable[[str], bool] | None,
    seconds: float | None,
    progress: Progress,
) -> Learned:
    """Ask for drafts on each project that has something new. Raises BadInput if no question got an answer."""
    with store.lock():
        reflection = Reflection(store, again, progress)
        model, replies = model_of(store, reflection.judge), store.repo.own_dir / "replies"
        drafter = drafter_named(drafter_name, model, seconds or SECONDS, replies)
        briefings = list(reflection.briefings(project))
    if briefings and confirm and not confirm(_plan(drafter, briefings)):
        raise Refused("Nothing was sent.", "`hugskill reflect --brief` shows what it would send.")
    answers, faults = _ask(reflection, drafter, briefings, progress)
    if faults and not answers:
        raise faults[0]
    return _with(reflection.result([], []), answers, faults)


def with_model_drafts(store: Store, learned: Learned, again: bool, progress: Progress) -> Learned:
    """Add to what `learn` found the configured model's drafts, for projects with outcomes and no mined lesson."""
    if not read_config(store.base()).model:
        return learned
    with store.lock():
        reflection = Reflection(store, again, progress)
        if not (model := model_of(store, reflection.judge)) or not model.does(USE):
            return learned
        taught = {lesson.project for _, draft in learned.proposals for lesson in draft.lessons}
        untaught = (one for one in reflection.briefings(None) if one.project.name not in taught)
        briefings = [one for one in untaught if contrasted_cases(one.project)]
    return _with(learned, *_ask(reflection, ConfiguredModel(model), briefings, progress))


def _plan(drafter: Drafter, briefings: Sequence[Briefing]) -> str:
    sizes = {one.project.name: brief_tokens(one.how_to_answer + one.material(drafter.room)) for one in briefings}
    each = listed(f"{name} ({tokens:,})" if len(sizes) > 1 else name for name, tokens in sizes.items())
    return (
        f"This sends about {count(sum(sizes.values()), 'token')} of redacted transcripts to {drafter.name}, on {each}."
        " `hugskill reflect --brief` shows the text."
    )


def _ask(
    reflection: Reflection, drafter: Drafter, briefings: Sequence[Briefing], progress: Progress
) -> tuple[list[Learned], list[BadInput]]:
    """Ask without the lock, and prove each answer at once. It stops at the first fault, which would recur."""
    answers: list[Learned] = []
    for briefing in progress(briefings, f"Asking {drafter.name}"):
        try:
            drafts = drafter.drafts_for(briefing)
        except BadInput as fault:
            return answers, [fault]
        with reflection.store.lock():
            answers.append(reflection.caught_up().prove(drafts.records, drafts.model, briefing.project.name))
    return answers, []


def _with(learned: Learned, answers: Sequence[Learned], faults: Sequence[BadInput]) -> Learned:
    warnings = [
        *(text for one in (learned, *answers) for text in one.ingested.warnings),
        *(f"{fault.message} {fault.hint}" for fault in faults),
    ]
    return replace(
        learned,
        proposals=[proposal for one in (learned, *answers) for proposal in one.proposals],
        declined=[item for one in (learned, *answers) for item in one.declined],
        ingested=replace(learned.ingested, warnings=warnings),
    )
