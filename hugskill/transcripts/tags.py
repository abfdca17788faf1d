"""Find a host's own elements in a message, in time that does not depend on whether they are closed."""

import re


def inside(text: str, name: str) -> str | None:
    """Return the content of the first element with this name, or None if it is not closed."""
    content, closing, _ = text.partition(f"<{name}>")[2].partition(f"</{name}>")
    return content if closing else None


def without_elements(text: str, names: str, blanks_too: bool = False) -> str:
    """Remove the elements whose names match a pattern. With `blanks_too`, the blanks before each go with it."""
    if "</" not in text:
        return text
    last = {found[1]: found.start() for found in re.finditer(f"</({names})>", text)}
    if not last:
        return text
    kept, at = [], 0
    for found in re.finditer(f"<({names})>", text):
        if at <= found.start() < last.get(found[1], -1):
            before, closing = text[at : found.start()], f"</{found[1]}>"
            kept.append(before.rstrip() if blanks_too else before)
            at = text.index(closing, found.end()) + len(closing)
    return "".join([*kept, text[at:]])
