"""Select calls by what they touch: the keys `writes`, `reads` and `fetches`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from hugskill.ontology.conditions import Condition, Unevaluable
from hugskill.ontology.globs import Globs, Reach
from hugskill.ontology.history import History, Moment, PastCall
from hugskill.ontology.host_tools import TOOLS, addresses_in, files_in, takes_globs
from hugskill.ontology.places import place_of
from hugskill.ontology.selectors import Position, Selector, View, commands_of, is_glob, newest_first
from hugskill.runs import SHELL, Call, names_of
from hugskill.shell import Command, parse
from hugskill.shell.files import FileUse, files_of
from hugskill.text import listed

_FILE = ("file", "content", "content_known")
VARIABLES = {"writes": _FILE, "reads": _FILE, "fetches": ("url", "domain")}
"""What conditions and messages can read, for each key."""
_ELSEWHERE = "~/."
_GUESSED = "That may take in files which this Rule is about. If it does not, name the files one by one."
_NOUNS = {"writes": "a write to", "reads": "a read of", "fetches": "a request to"}


class TargetSelector(Selector):
    """Selects each file and address that matches `patterns`, in the calls that `within` selects or else in any."""

    __slots__ = ("_blank", "_domains", "_reads", "_tools", "_writes", "within")

    def __init__(self, patterns: Mapping[str, Sequence[str]], within: Selector, where: Condition | None) -> None:
        super().__init__(where=where)
        self.within = within if within.filed_under else None
        self.targets = (*((key, tuple(some)) for key, some in patterns.items()), within.tools, within.commands)
        self._writes, self._reads = (Globs(patterns[key]) if key in patterns else None for key in ("writes", "reads"))
        self._domains = [pattern.lower().strip() for pattern in reversed(patterns.get("fetches", ()))]
        self._tools = frozenset({SHELL, *(tool for key in patterns for tool in TOOLS[key])})
        self._blank: View = {name: name.endswith("known") or "" for key in patterns for name in VARIABLES[key]}

    def __str__(self) -> str:
        own = (f"{_NOUNS[key]} {', '.join(some)}" for key, some in self.targets[:-2])
        return listed(list(own), "or") + (f" by {self.within}" if self.within else "")

    @property
    def filed_under(self) -> frozenset[str]:
        """The names and patterns of the tools whose calls it may select."""
        return self.within.filed_under if self.within else self._tools

    def may_select(self, tool: str) -> bool:
        """Say whether it may select a call of this tool."""
        return not self._tools.isdisjoint(names_of(tool)) and (not self.within or self.within.may_select(tool))

    def why_it_selects_nothing(self) -> str | None:
        """Return the reason if it plainly can select nothing."""
        for key, patterns in self.targets[:-2]:
            if all(pattern.startswith("!") for pattern in patterns):
                return f'`{key}` only has exceptions; begin the list with "*"'
            if key == "fetches" and (url := next((one for one in patterns if "/" in one), None)):
                return f"`fetches` takes domains, and `{url}` is an address"
            if key != "fetches" and (path := next((one for one in patterns if re.search(r"\w\\[\w.]", one)), None)):
                return f"`{path}` has a backslash, and a glob parts folders with / on every system"
        unknown = [tool for tool in self.filed_under if not is_glob(tool) and not self.may_select(tool)]
        if len(unknown) == len(self.filed_under):
            return f"hugskill does not know what `{min(unknown)}` {self.targets[0][0]}; test its `args` under `when`"
        return None

    def moments(self, whole: Moment) -> Iterator[Moment]:
        """Yield a Moment for each file or address of the call that it selects."""
        commands = commands_of(whole.call) if whole.call.tool == SHELL else ()
        for at, view in self._found(whole.history, whole.call, commands, surely=False):
            moment = Moment(whole.history, whole.call, {**whole.scope, **view}, whole.is_sound, commands[:at])
            moment.hint = _GUESSED if view.get("is a guess") else ""
            yield moment

    def earlier(
        self, moment: Moment, failed_too: bool = False, proven: bool = False
    ) -> Iterator[tuple[Position, View]]:
        """Yield the matching files and addresses of earlier calls, newest first.

        With `failed_too` it is asked what may have happened, and otherwise what surely did.
        """
        history = moment.history
        if moment.before:
            yield from self._views(history, PastCall(history.length, moment.call), moment.before, not failed_too)
        for entry in newest_first(entries for tool, entries in history.by_tool.items() if self.may_select(tool)):
            call = entry.call
            if (call.ok and moment.is_sound(entry)) or (failed_too and call.tool == SHELL):
                try:
                    commands = commands_of(call) if call.tool == SHELL else ()
                except Unevaluable:
                    continue
                for position, view in self._views(history, entry, commands, not failed_too):
                    if not (proven and commands) or entry.has_worked(position[1]):
                        yield position, view

    def _views(
        self, history: History, entry: PastCall, commands: tuple[Command, ...], surely: bool
    ) -> Iterator[tuple[Position, View]]:
        for at, view in reversed(list(self._found(history, entry.call, commands, surely))):
            yield (entry.number, at), {**entry.view, **view}

    def _found(
        self, history: History, call: Call, commands: tuple[Command, ...], surely: bool
    ) -> Iterator[tuple[int, View]]:
        """Yield what a call touches that matches, each with the place of its command on the line."""
        if call.tool != SHELL:
            if self.may_select(call.tool):
                files = self._files(history, call, list(files_in(call)), [], Reach(takes_globs(call), surely=surely))
                yield from ((0, view) for view in (*files, *self._addresses(addresses_in(call))))
            return
        seen = set()
        # Gemini CLI's name for the folder of a command. That of other hosts is in each command already.
        folder = call.args["dir_path"] if isinstance(call.args.get("dir_path"), str) else ""
        for at, command in enumerate(commands):
            if self.within and not (self.within.has_tool(SHELL) or self.within.has_command(command)):
                continue
            uses = _files_on(call.command)[at] if self._writes or self._reads else []
            # Files on another machine are in no checkout here.
            folders = [_ELSEWHERE if "ssh" in command.via else folder, command.cwd]
            views = list(self._files(history, call, uses, folders, Reach(True, surely=surely)))
            if self._domains:
                from hugskill.shell.downloads import addresses_of

                views += self._addresses(addresses_of(command))
            cmd = command.to_json() if views else None
            for view in views:
                # A runner and the command that it runs have the same redirections.
                if (key := (command.text, *view.values())) not in seen or not command.via:
                    seen.add(key)
                    yield at, {**view, "cmd": cmd}

    def _files(
        self, history: History, call: Call, uses: list[FileUse], folders: list[str], reach: Reach
    ) -> Iterator[View]:
        for use in uses:
            globs = self._writes if use.writes else self._reads
            if globs and (use.is_sure or not reach.surely):
                place = place_of(history.roots, call.cwd or "", *folders, use.path)
                place = place._replace(inside=(), unplaced=()) if _ELSEWHERE in folders[:1] else place
                is_deep = use.is_deep or use.path.endswith("/")
                # A search of the whole checkout is too common to count as a read of each file.
                how = reach._replace(is_deep=is_deep, from_the_root=use.writes and use.is_deep)
                if globs.cover(place, how):
                    view = {"file": place.shown, "content": use.content, "content_known": use.is_shown}
                    yield {**self._blank, **view, "is a guess": not globs.cover(place, how._replace(surely=True))}

    def _addresses(self, addresses: list[str]) -> Iterator[View]:
        for address in addresses if self._domains else ():
            from hugskill.shell.downloads import domain_of

            domain = domain_of(address)
            last = next((pattern for pattern in self._domains if _is_in(domain, pattern.removeprefix("!"))), "!")
            if domain and not last.startswith("!"):
                yield {**self._blank, "url": address, "domain": "an unknown host" if domain == "$" else domain}


@lru_cache(maxsize=1 << 12)
def _files_on(line: str) -> list[list[FileUse]]:
    """Return the files of each command of a line. Every Rule about files asks, and again at each later call."""
    return list(map(files_of, parse(line)))


def _is_in(domain: str, pattern: str) -> bool:
    """Say whether a host is in a domain, or fits a pattern with wildcards."""
    return domain.endswith(f".{pattern}") or fnmatchcase(domain, pattern)
