"""Find a text in stored bytes, however JSON, YAML or Markdown has spelt it."""

import re
import unicodedata

from hugskill.text import JOINER

_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.DOTALL)
_ESCAPED_LETTER = re.compile(r"\\(?:u00|x)[3-7]")
_CONTROLS = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f"}
_DEEPEST = 6
"""How many times JSON may have been put into a string of other JSON."""


class Text:
    """A text to look for. Upper and lower case are alike, and so are all stretches of white space."""

    def __init__(self, text: str) -> None:
        self._wanted = _plain(text)
        self._longest_word = max(re.findall("[a-z0-9]+", self._wanted), key=len, default="")

    def is_in(self, data: bytes | str) -> bool:
        """Say whether the text is there, as it stands or under any layers of escapes."""
        text = data if isinstance(data, str) else data.decode(errors="replace")
        if self._longest_word not in text.lower() and not _ESCAPED_LETTER.search(text):
            return False
        for _ in range(_DEEPEST):
            if self._wanted in _plain(text):
                return True
            if "\\" not in text:
                break
            text = _unescaped(text)
        return False


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text.replace(JOINER, "")).lower().split())


def _unescaped(text: str) -> str:
    """Take off one layer of backslash escapes. JSON spells an emoji as two of them."""

    def character(found: re.Match[str]) -> str:
        return _CONTROLS.get(found[3], found[3]) if found[3] else chr(int(found[1] or found[2], 16))

    return _ESCAPE.sub(character, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
