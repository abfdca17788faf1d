"""Go through a recorded session as the hook would have, and see which lessons each agent had been told by each call."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hugskill.cases.case import Case
from hugskill.english import content_words
from hugskill.hook import tips
from hugskill.hook.known_errors import for_an_error
from hugskill.hook.tips import Tip
from hugskill.insights.past import PastSession

_ERROR_WORDS = 25
"""The tokens that frame a lesson which is told after its error."""


class Told(NamedTuple):
    """What the hook would have added to one session."""

    when: dict[tuple[str, str], int]
    """By a Case's id and a tip's, the number of the first call that the agent made after it had read the tip."""
    tokens: int
    reread: int
    """An estimate of the tokens that later model messages would have read again, from the cache."""

    def had_read(self, case: Case, tip: str, number: int) -> bool:
        """Say whether the agent of a Case had read a tip when it made this call."""
        return self.when.get((case.id, tip), number + 1) <= number


def told_in(session: PastSession, known: Sequence[Tip], budget: int) -> Told:
    """Return what the hook would have told in a session. It takes no context to have been compacted."""
    when: dict[tuple[str, str], int] = {}
    tokens = reread = 0
    main = [case for case in session.cases if not case.run.parent]
    for agent in ([main] if main else []) + [[case] for case in session.cases if case.run.parent] if known else ():
        messages_left, read, fixed = sum(map(_messages_in, agent)), dict[str, None](), set[str]()
        for case in agent:
            holding = [tip for tip in known if all(map(_fits, tip.place, (case.run.platform, case.run.machine)))]
            when |= {(case.id, name): 0 for name in read}
            for number, chosen, size in _events(case, holding, read, fixed, budget, case is agent[0]):
                read |= dict.fromkeys(tip.id for tip in chosen)
                when |= {(case.id, tip.id): number for tip in chosen if (case.id, tip.id) not in when}
                tokens += size
                reread += size * (messages_left - _messages_in(case) * number // max(1, len(case.run.calls)))
            messages_left -= _messages_in(case)
    return Told(when, tokens, reread)


def _events(
    case: Case, known: list[Tip], read: dict[str, None], fixed: set[str], budget: int, is_first: bool
) -> Iterator[tuple[int, list[Tip], int]]:
    """Yield for each event the number of the next call, the tips that it tells, and their tokens.

    What is added to a call reaches the model with the call's result, so it counts from the call after it.
    """

    def untold() -> list[Tip]:
        return [tip for tip in known if tip.id not in read]

    def event(number: int, found: list[Tip]) -> tuple[int, list[Tip], int]:
        chosen = tips.within(found, budget)
        return number, chosen, tips.tokens_of(chosen)

    run, troubled = case.run, {setback.step.number for setback in case.setbacks}
    if is_first:
        yield event(0, tips.at_the_start(known, budget))
    prompts = [] if run.parent else [(-1, run.task), *run.user_messages]
    for number, call in [(-1, None), *enumerate(run.calls)]:
        if call and (waiting := untold()):
            yield event(number + 1, tips.for_a_call(waiting, call, only_writing=bool(run.parent)))
        if call and number in troubled:
            fresh = [tip for tip in known if tip.id not in (read if tip.suffixes else fixed)]
            found = for_an_error(fresh, call, run.root)
            fixed.update(tip.id for tip in found)
            yield number + 1, found, sum(tip.tokens + _ERROR_WORDS for tip in found)
        for text in (text for after, text in prompts if after == number):
            yield event(number + 1, tips.for_a_prompt(untold(), set(content_words(text))))


def _fits(ours: str, theirs: str | None) -> bool:
    return not ours or theirs in (None, ours)


def _messages_in(case: Case) -> int:
    return (case.run.usage and case.run.usage.messages) or len(case.run.calls) + 1
