"""Which Cases are independent evidence."""

from collections.abc import Iterable

from hugskill.library.cards import Card


def sessions_of(cards: Iterable[Card]) -> dict[str, str]:
    """For each Case, the id of its session's first Case. `cards` come oldest first.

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
