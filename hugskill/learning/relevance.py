"""Rank a few texts by how close each is to a lesson."""

from collections.abc import Sequence

from hugskill.ranking.terms import terms_of


def ranked(lesson: str, texts: Sequence[str]) -> list[int]:
    """Return the places of the texts that share a word with a lesson, the closest first.

    This uses BM25+, because plain BM25 scores zero or less when there are only one or two texts.
    """
    query, documents = terms_of(lesson), [terms_of(text) for text in texts]
    related = [at for at, terms in enumerate(documents) if not terms.keys().isdisjoint(query)]
    if len(related) < 2:
        return related
    from rank_bm25 import BM25Plus  # It imports numpy, which most commands can do without.

    scores = BM25Plus([list(terms.elements()) for terms in documents]).get_scores(list(query))
    return sorted(related, key=lambda at: -scores[at])


def closest(lesson: str, texts: dict[str, str]) -> str | None:
    """Return the name of the text that is closest to a lesson, or the first name if none shares a word with it."""
    names = list(texts)
    return names[next(iter(ranked(lesson, list(texts.values()))), 0)] if names else None
