"""Shell command lines as the commands that they run."""

from functools import lru_cache

from hugskill.shell.command import Command
from hugskill.shell.flow import Flow

__all__ = ["Command", "flow_of", "parse"]


def parse(line: str) -> tuple[Command, ...]:
    """Return every command on the line, also inside wrappers, substitutions and `sh -c`.

    Text that is only quoted, or sits in a here-document, runs nothing. Raises RecursionError for a line that is nested
    hundreds of levels deep, or that expands to far more than its own size.
    """
    if (found := _parsed(line)) is None:
        raise RecursionError
    return found[0]


def flow_of(line: str) -> Flow:
    """Return how the commands that `parse` gives depend on each other's exit status. It raises as `parse` does."""
    if (found := _parsed(line)) is None:
        raise RecursionError
    return found[1]


@lru_cache(maxsize=1 << 15)
def _parsed(line: str) -> tuple[tuple[Command, ...], Flow] | None:
    """Parse a line, or return None if it is too deep.

    That is cached too, since every Rule about commands asks again.
    """
    from hugskill.shell.parser import commands_in

    try:
        return commands_in(line)
    except RecursionError:
        return None
