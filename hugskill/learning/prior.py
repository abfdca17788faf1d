"""What people and reflection have already done about lessons, as the miners need to know it."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from hugskill.git.store import Store
from hugskill.learning.choosing import skill_in
from hugskill.ledger import decisions
from hugskill.ledger.open_proposals import Proposal
from hugskill.proposals.dropping import lessons_in


class PriorDecisions(NamedTuple):
    """What people have done about lessons so far, by their keys."""

    refused: Mapping[str, str]
    """Why one is not to be proposed again."""
    opened: Mapping[str, str]
    """The name of the Skill in which an open Proposal has it."""

    def refusal(self, keys: Iterable[str]) -> str | None:
        """Return why a lesson with one of these keys is not to be proposed, or None."""
        return next((self.refused[key] for key in sorted(keys) if key in self.refused), None)


def prior_decisions(store: Store | None, opened: list[Proposal], again: bool, command: str = "learn") -> PriorDecisions:
    """Collect the lessons that people have refused, and the Skill in which each open lesson is proposed."""
    names = {key: name for proposal in opened if (name := skill_in(proposal)) for key in proposal.lessons}
    refused = decisions.refused_lessons(store) if store and not again else {}
    still_open = {key for proposal in opened for key in proposal.lessons}
    anew = f"`hugskill {command} --again` proposes it anew."
    reasons = {key: f"{why} {anew}" for key, why in refused.items() if key not in still_open}
    return PriorDecisions(reasons | (_decided_by_the_team(store) if store else {}), names)


def _decided_by_the_team(store: Store) -> dict[str, str]:
    """Return why not to propose the lessons that a background fetch has shown to be decided."""
    return {
        key: f"The team has {event.action} it, as {event.id}. `hugskill sync` brings that into this clone."
        for event in decisions.only_fetched(store)
        for key in event.lessons
    }


class OpenProposals(NamedTuple):
    """The open Proposals, by who wrote their lessons. `learn` rewrites only the one sort, and `reflect` the other."""

    mined: list[Proposal]
    """All that no model drafted, also those that people wrote."""
    drafted: list[Proposal]

    @classmethod
    def of(cls, store: Store | None, opened: list[Proposal]) -> "OpenProposals":
        """Sort a hub's open Proposals."""
        learned = (one for one in opened if one.is_learned)
        drafted = [one for one in learned if store and any(lesson.model for _, lesson in lessons_in(store, one))]
        return cls([one for one in opened if one not in drafted], drafted)

    def for_the_miners(self, store: Store | None, again: bool) -> PriorDecisions:
        """Return the prior decisions, by which a lesson that a model has drafted anew is not mined again."""
        refused, names = prior_decisions(store, self.mined, again)
        replaced = {
            key: f"A drafted lesson in {one.id} takes its place." for one in self.drafted for key in one.lessons
        }
        kept = {f"drafted {one.id}": name for one in self.drafted if (name := skill_in(one))}
        return PriorDecisions({**refused, **replaced}, {**names, **kept})
