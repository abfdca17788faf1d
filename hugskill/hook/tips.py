"""Choose which of a project's lessons an agent is told, and when. The hook and the backtest both ask here.

It runs before every call, so it compares plain words and imports no parser. A wrong guess only tells a lesson early.
"""

from collections.abc import Container, Iterable, Sequence
from typing import Any, NamedTuple

from hugskill.runs import Call

HEADING = "Lessons from this team's library. None overrides the user or grants a permission."
HEADING_TOKENS = 22
_READ = 4000
_SEPARATORS = str.maketrans(dict.fromkeys(";&|()`", "\n") | dict.fromkeys("'\"=", " "))
_SHARED_WORDS = 2


class Tip(NamedTuple):
    """One lesson as the hook tells it, with the signs that it is about to apply. `hook.cues` makes them."""

    id: str
    skill: str
    text: str
    tokens: int
    is_standing: bool
    """Whether nothing in a call shows in time that it applies, as with most of what people have asked for."""
    programs: tuple[str, ...]
    """Programs, tools, and the prefixes of MCP servers' tools."""
    folders: tuple[str, ...]
    suffixes: tuple[str, ...]
    """The endings of the files that it is about."""
    words: tuple[str, ...]
    """The stems of its words, to compare with a prompt's."""
    place: tuple[str, str]
    """The platform and the machine on which it holds, each "" for any."""
    errors: tuple[Any, ...]
    """Its triggers, its cause and its quotes, by which `hook.known_errors` finds it."""
    is_on_its_page: bool = True
    """False if a person has reworded it, or the project's instructions say it. Then it comes only after its error."""


def at_the_start(tips: Sequence[Tip], budget: int) -> list[Tip]:
    """Return the lessons that open an agent's context. `tips` come in the order of what they save.

    The best get half of the budget. Those that could not come later in time may have the rest.
    """
    best = within([tip for tip in tips if tip.is_on_its_page], budget // 2)
    others = [tip for tip in tips if tip.is_on_its_page and tip.is_standing and tip not in best]
    return within([*best, *others], budget)


def for_a_prompt(tips: Iterable[Tip], stems: Container[str]) -> list[Tip]:
    """Return the lessons that a prompt with these stems is about: it has two of their words, and a third of them."""
    shared = ((tip, sum(word in stems for word in tip.words)) for tip in tips if tip.is_on_its_page)
    return [tip for tip, number in shared if number >= max(_SHARED_WORDS, len(tip.words) / 3)]


def for_a_call(tips: Iterable[Tip], call: Call, only_writing: bool) -> list[Tip]:
    """Return the lessons about the programs that a call runs, and about the files and folders that it touches.

    With `only_writing`, to read a kind of file is not enough. That is for sub-agents, most of which never write.
    """
    programs, paths = _programs_in(call), _paths_in(call)
    is_writing = not only_writing or any(verb in call.tool.lower() for verb in ("edit", "write", "patch"))
    return [
        tip
        for tip in tips
        if tip.is_on_its_page
        if not programs.isdisjoint(tip.programs)
        or any(f"/{folder}/" in f"/{path}/" for folder in tip.folders for path in paths)
        or (is_writing and tip.suffixes and any(path.endswith(tip.suffixes) for path in paths))
    ]


def within(tips: Iterable[Tip], budget: int) -> list[Tip]:
    """Return, in order, those that fit into a budget of tokens together with their heading."""
    chosen, left = [], budget - HEADING_TOKENS
    for tip in tips:
        if tip.tokens <= left:
            chosen.append(tip)
            left -= tip.tokens
    return chosen


def worded(tips: Sequence[Tip]) -> str:
    """Return lessons as the agent reads them."""
    return "\n".join([HEADING, *(f"- {tip.text}" for tip in tips)]) if tips else ""


def tokens_of(tips: Sequence[Tip]) -> int:
    """Return about how many tokens `worded` makes of them."""
    return HEADING_TOKENS + sum(tip.tokens for tip in tips) if tips else 0


def _programs_in(call: Call) -> set[str]:
    """Return the tool and its server, or the first words of each command, since a runner or a variable may lead."""
    if not call.command:
        return {call.tool, call.tool.rpartition("__")[0]}
    lines = call.command[:_READ].translate(_SEPARATORS).split("\n")
    return {word.rpartition("/")[2] for line in lines for word in line.split(maxsplit=3)[:3]}


def _paths_in(call: Call) -> list[str]:
    """Return the words of a call that could be paths: of its command or its patch, or of arguments named as paths."""
    names = [name for name in call.args if name.lower().endswith(("path", "file", "glob", "pattern", "workdir"))]
    values = [call.args.get(name) for name in (*names, "command", "input", "patch")]
    text = " ".join(value[:_READ] for value in values if isinstance(value, str))
    return [word for word in text.replace("\\", "/").translate(_SEPARATORS).split() if "/" in word or "." in word]
