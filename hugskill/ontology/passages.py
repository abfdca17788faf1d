"""A demand on each passage of a text: of a file that is being written, or of the final answer."""

import re
from typing import NamedTuple

from hugskill.ontology.conditions import Clipped, matches
from hugskill.ontology.history import Moment
from hugskill.text import as_text, one_line
from hugskill.transcripts.cuts import is_clipped

_OWN_PASSAGE = r"\s*(?:[-*+] |\d+[.)] |\|)"


class EachPassage(NamedTuple):
    """Demands that every passage which has one pattern has another too."""

    about: str
    needs: str
    variable: str

    def breach(self, moment: Moment) -> str | None:
        """Return how the call falls short of this, or None."""
        if not moment.scope.get("content_known", True):
            return "the call does not show the text that it writes"
        text = as_text(moment.scope[self.variable])
        if moment.history.recorded and is_clipped(text):
            raise Clipped
        for passage in passages_in(text):
            if matches(f"(?i){self.about}", passage) and not matches(f"(?i){self.needs}", passage):
                return f'"{one_line(passage, 160)}"'
        return None


def passages_in(text: str) -> list[str]:
    """Return the paragraphs, list items and table rows of Markdown or plain text, but no headings or code.

    The text is often a fragment, such as the lines that a patch adds, so it is split by its lines and not parsed.
    """
    found, in_code, lines = [""], False, text.splitlines()
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        is_fence = line.lstrip().startswith(("```", "~~~"))
        in_code ^= is_fence
        is_underlined = re.fullmatch(r"[ |:=-]*(?:---|===)[ |:=-]*", following[:200]) and not found[-1]
        is_heading = is_underlined or re.match(r" {0,3}#{1,6} ", line)
        if in_code or is_fence or is_heading or not line.strip():
            found.append("")
        elif re.match(_OWN_PASSAGE, line):
            found.append(line.strip())
        else:
            found[-1] = f"{found[-1]} {line.strip()}".lstrip()
    return [passage for passage in found if passage]
