"""A block of ours in a text file that is someone else's. The rest of the file is never touched."""

import re
from pathlib import Path

from hugskill.disk import write_whole
from hugskill.errors import BadInput

MARKDOWN = ("<!-- hugskill:begin -->", "<!-- hugskill:end -->")
COMMENTS = ("# hugskill:begin", "# hugskill:end")


def with_block(text: str, marks: tuple[str, str], body: str) -> str:
    """Put our block into a text. An empty body takes it out, with the line break that was put before it."""
    newline = "\r\n" if "\r\n" in text else "\n"
    block = newline.join([marks[0], *body.split("\n"), marks[1], ""]) if body else ""
    found = re.search(rf"(?s)(\r?\n)?{re.escape(marks[0])}.*?{re.escape(marks[1])}(?:\r?\n)?", text)
    if found:
        lead = (found[1] or "") if block or (found.end() < len(text) and text[: found.start()][-1:] != "\n") else ""
        return text[: found.start()] + lead + block + text[found.end() :]
    if marks[0] in text:
        raise BadInput(f"There is a `{marks[0]}` with no `{marks[1]}` after it.", "Remove it, or end the block.")
    return text + (newline if text and block else "") + block


def text_in(path: Path) -> str:
    """Return a file's text, or "" if there is no such file."""
    data = path.read_bytes() if path.exists() else b""
    if b"\0" in data:
        raise BadInput(f"{path} is not UTF-8.", "Save it as UTF-8, and try again.")
    return data.decode(errors="surrogateescape")


def put_block(path: Path, marks: tuple[str, str], body: str) -> bool:
    """Write our block into a file, and say whether that changed it.

    A file that held nothing else goes with the block.
    """
    old = text_in(path)
    try:
        new = with_block(old, marks, body)
    except BadInput as error:
        raise BadInput(f"{path}: {error.message}", error.hint) from None
    if new != old and not new and not path.is_symlink():
        path.unlink()
    elif new != old:
        write_whole(path, new.encode(errors="surrogateescape"))
    return new != old
