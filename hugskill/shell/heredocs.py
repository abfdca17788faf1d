"""Make here-documents end where the shell ends them.

The grammar ends one at any line that starts like its delimiter, and the shell only at that very word.
"""

import re

_OPENING = r"""(?<!<)<<(-?)[ \t]*\\?['"]?(\w+)"""


def with_plain_delimiters(text: str) -> str:
    """Return the same script, with another delimiter wherever a line of the document could be taken for its end."""
    lines, at = text.split("\n"), 0
    while at < len(lines):
        line, at = lines[at], at + 1
        if "<<" in line and (opening := re.search(_OPENING, line)):
            word, tabs, start = opening[2], "\t" if opening[1] else "", at
            end = next((end for end in range(start, len(lines)) if lines[end].lstrip(tabs).rstrip("\r") == word), None)
            if end is None:
                break
            if any(other.lstrip().startswith(word) for other in lines[start:end]):
                lines[start - 1] = f"{line[: opening.end()]}_END_OF_DOCUMENT{line[opening.end() :]}"
                lines[end] = lines[end].replace(word, f"{word}_END_OF_DOCUMENT")
            at = end + 1
    return "\n".join(lines)
