"""Find in one pass over a text which of the searches for secrets could find anything in it."""

import re

import re2

from hugskill.transcripts.secrets import contexts, names, tokens

_ALWAYS = ""


class Screen:
    """A set of RE2 patterns: one for each keyword, and one that matches wherever a token's shape does.

    It takes a while to load, and pays only on many texts.
    """

    def __init__(self) -> None:
        keywords = {word: f"(?i:{re2.escape(word)})" for word in (*contexts.KEYWORDS, *names.KEYWORDS)}
        patterns = {_ALWAYS: "^", **keywords, tokens.SIGN: "|".join(map(_loosened, tokens.SHAPES.values()))}
        self._signs, self._set = list(patterns), re2.Set.SearchSet()
        for pattern in patterns.values():
            self._set.Add(pattern)
        self._set.Compile()

    def __call__(self, plain: bytes) -> list[str]:
        """Return the keywords in an ASCII text, with `tokens.SIGN` if it may have a token."""
        # One pattern always matches. No match means that RE2 gave up, and then nothing is ruled out.
        found = self._set.Match(plain)
        return [self._signs[at] for at in found] if found else self._signs


def _loosened(shape: str) -> str:
    """Return a pattern that matches wherever this one does, without lookarounds or long counted repeats."""
    shape = re.sub(r"\(\?<?![^()]*\)", "", shape).replace("(?<=", "(?:")
    return re.sub(r"\{(\d+)(?:,\d*)?\}", lambda count: f"{{{min(int(count[1]), 6)},}}", shape)
