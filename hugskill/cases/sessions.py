"""Which Cases are independent evidence."""

from collections.abc import Iterable, Sequence

from hugskill.cases.cards import Card


def sessions_of(cards: Iterable[Card]) -> dict[str, str]:
    """Return for each Case the id of its session's first Case. `cards` come oldest first.

    The tasks of one session, its sub-agents and theirs are one session. Runs that merely share an id are not.
    """
    ordered = list(cards)
    parents = {card.parent for card in ordered}
    leader: dict[str, str] = {}

    def root(name: str) -> str:
        while leader.setdefault(name, name) != name:
            leader[name] = leader[leader[name]]
            name = leader[name]
        return name

    for card in ordered:
        for name in (card.session, card.parent, card.run if card.run in parents else None):
            if name:
                leader[root(f"named {name}")] = root(card.id)
    first: dict[str, str] = {}
    return {card.id: first.setdefault(root(card.id), card.id) for card in ordered}


def absorbed_among(cards: Sequence[Card]) -> list[Card]:
    """Return the Cases that began in the middle of another task of their session.

    The first release took some follow-ups for new tasks, and gave no Run an end. Read again, those are remarks.
    """
    spans: dict[tuple[str, str | None], list[Card]] = {}
    for card in cards:
        if card.session and card.ended and not card.parent:
            spans.setdefault((card.project, card.session), []).append(card)
    return [
        card
        for card in cards
        if not card.ended and not card.parent and not card.is_excerpt
        if any(other.time <= card.time <= other.ended for other in spans.get((card.project, card.session), ()))
    ]
