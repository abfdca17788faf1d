"""Join the files of an ATIF Run, which can be continued in another file and have sub-agents in others."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from hugskill.runs import Run, UserMessage, total_of

_CONTINUATION = re.compile(r"(.+)-cont-(\d{1,6})")


class Trajectory(NamedTuple):
    """The part of a Run that one file holds, with its links to other files."""

    run: Run
    path: Path
    continued_in: str | None
    children: frozenset[str]
    """The ids and the files by which its steps refer to sub-agents."""


def join(parts: list[Trajectory]) -> Iterator[tuple[Run, Path]]:
    """Add each continuation to the Run that it continues, and give each sub-agent its parent."""
    heads: dict[str | None, int] = {}
    joined: list[Trajectory] = []
    for part in sorted(parts, key=_order(parts)):
        found = _CONTINUATION.fullmatch(part.run.id or "")
        at = heads.pop(os.path.abspath(part.path), heads.get(f"{part.path.parent}\0{found[1]}") if found else None)
        if at is None:
            at = len(joined)
            joined.append(part._replace(run=part.run._replace(session=found[1])) if found else part)
        else:
            head = joined[at]
            joined[at] = head._replace(run=_continued(head.run, part.run), children=head.children | part.children)
        heads[part.continued_in] = heads[f"{part.path.parent}\0{part.run.id}"] = at
    parents = {child: part.run for part in joined for child in part.children}
    for run, path, *_ in joined:
        parent = parents.get(os.path.abspath(path)) or parents.get(run.id or "")
        yield run._replace(parent=parent.id, session=parent.session) if parent and parent is not run else run, path


def _order(parts: list[Trajectory]) -> Callable[[Trajectory], tuple[int, int]]:
    """Return a sort key by which a part comes after the one that it continues."""
    before = {part.continued_in: os.path.abspath(part.path) for part in parts if part.continued_in}

    def key(part: Trajectory) -> tuple[int, int]:
        chain = [os.path.abspath(part.path)]
        while chain[-1] in before and before[chain[-1]] not in chain:
            chain.append(before[chain[-1]])
        return int(found[2]) if (found := _CONTINUATION.fullmatch(part.run.id or "")) else 0, len(chain)

    return key


def _continued(head: Run, rest: Run) -> Run:
    said = (UserMessage(message.after_call + len(head.calls), message.text) for message in rest.user_messages)
    usage = {**head.usage_by_message, **rest.usage_by_message}
    return head._replace(
        usage=total_of(usage.values()) if usage else None,
        usage_by_message=usage,
        calls=head.calls + rest.calls,
        user_messages=(*head.user_messages, *said),
        skills=tuple(dict.fromkeys(head.skills + rest.skills)),
        output=rest.output,
    )
