"""Split English text into the words and stems by which it is compared."""

import re
from functools import lru_cache

from Stemmer import Stemmer

_STEMMER = Stemmer("english")
STOP_WORDS = frozenset(
    "a about after all also am an and any are as at be been before but by can could d do does for from had has have"
    " here how i if in into is it its just ll m me my need no not of on or our please re s should so some t than that"
    " the their them then there these they this to up us ve want was we were what when where which who why will with"
    " would you your".split()
)


def plain_words(text: str) -> list[str]:
    """Return a text's words in lower case, without those that any sentence has."""
    return [word for word in re.findall(r"[^\W_]+", text.lower()) if word not in STOP_WORDS]


@lru_cache(maxsize=1 << 14)
def stem_of(word: str) -> str:
    """Return a word's Snowball stem, which its plural and its verb forms share."""
    return str(_STEMMER.stemWord(word))


def content_words(text: str) -> list[str]:
    """Return the stems of a text's words, without the stop words."""
    return list(map(stem_of, plain_words(text)))


def key_words(text: str) -> list[str]:
    """Return a text's words as the keys of stored lessons and Notes spell them, with a common ending cut off.

    This spelling is part of a hub's format. A rejection keeps only a hash of it, so with any other spelling a rejected
    lesson would come back. Use `content_words` for whatever is not stored.
    """
    return list(map(_without_ending, plain_words(text)))


@lru_cache(maxsize=1 << 14)
def _without_ending(word: str) -> str:
    return re.sub(r"(?<=\w{3})(?:ing|ed|es|(?<!s)s|e)$", "", word)
