"""YAML with line numbers, the 1.2 meaning of scalars, and limits.

PyYAML's own loaders read `no` and `on` as booleans, keep the last of two equal keys, and expand
aliases without bound, so values are built here from its event stream.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import yaml

from hugskill import limits
from hugskill.errors import BadInput
from hugskill.findings import Finding, Level

Where = Sequence[str | int]

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_CONSTANTS = {
    spelling: value
    for word, value in {"": None, "~": None, "null": None, "true": True, "false": False}.items()
    for spelling in (word, word.title(), word.upper())
}
_INTEGER = re.compile(r"[-+]?(?:0|[1-9]\d{0,30})")
_FLOAT = re.compile(r"[-+]?\d+\.\d+(?:[eE][-+]?\d+)?")
_QUOTE = "Put quotes round a value that holds `: ` or ` #`, or that starts with one of ! & * [ { \" '."
_PASTED = (
    (
        re.compile(r"^ *(?:- )?(?:-|[\w.-]+:)?[\xa0\u3000]", re.MULTILINE),
        "a no-break or wide space stands where a plain one is needed",
        "Text from a web page has these. Type the spaces of this line again.",
    ),
    (re.compile(r"\A\s*+```"), "it is inside a Markdown code fence", "Remove the ``` lines."),
)
"""What copying leaves in a file, for which the parser blames something else."""


class BrokenFile(BadInput):
    """A file of the hub that cannot be used as it is."""

    def __init__(self, findings: list[Finding]) -> None:
        lines = "\n".join(f"{finding.place}: {finding.message}" for finding in findings)
        super().__init__(lines, findings[0].fix, {"findings": [finding.to_json() for finding in findings]})
        self.findings = findings


class YamlDocument(NamedTuple):
    """The value of a YAML file, with the line of each key and item."""

    path: str
    value: Any
    lines: dict[tuple[str | int, ...], int]

    def line(self, where: Where) -> int:
        """Return the line of a key or item, or of the nearest thing that holds it."""
        known = (tuple(where[:size]) for size in range(len(where), -1, -1))
        return next((self.lines[key] for key in known if key in self.lines), 1)

    def finding(self, where: Where, rule: str, message: str, fix: str, level: Level = "error") -> Finding:
        """Make a Finding at the line of a key or item."""
        return Finding(rule, message, fix, level, self.path, self.line(where))


def require_size(size: int, path: str) -> None:
    """Raise BrokenFile if a file of this size is over the limit."""
    if size > limits.HUB_FILE:
        message, fix = f"The file is {limits.over(limits.HUB_FILE)}.", "Split it, or move data into a file beside it."
        raise BrokenFile([Finding("limit", message, fix, path=path, line=1)])


def load(text: str, path: str, first_line: int = 1, numbers: bool = True) -> YamlDocument:
    """Read YAML, or raise BrokenFile. Without `numbers`, a version such as 1.10 stays as it was typed."""
    require_size(len(text), path)
    builder = _Builder(yaml.parse(text, Loader=_LOADER), path, first_line, numbers)
    try:
        return YamlDocument(path, builder.document(), builder.lines)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = mark.line if mark else text.count("\n", 0, getattr(error, "position", 0))
        problem = getattr(error, "problem", None) or getattr(error, "reason", "unreadable")
        fix = "Indent with spaces, not tabs." if "\t" in "".join(text.split("\n")[line : line + 1]) else _QUOTE
        for pattern, cause, remedy in _PASTED:
            if found := pattern.search(text):
                line, problem, fix = text.count("\n", 0, found.start()), cause, remedy
        raise BrokenFile(
            [Finding("yaml", f"Not valid YAML: {problem}.", fix, path=path, line=line + first_line)]
        ) from None


def dump(value: Any, compact: bool = False) -> str:
    """Write YAML. With `compact`, a list of plain values takes one line."""
    style = None if compact else False
    return yaml.dump(
        value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1 << 20, default_flow_style=style
    )


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


class _Builder:
    """Builds a value from PyYAML's events, notes each line, and enforces the limits."""

    def __init__(self, events: Iterator[Any], path: str, first_line: int, numbers: bool) -> None:
        self.numbers = numbers
        self.events, self.path, self.first_line = events, path, first_line
        self.lines: dict[tuple[str | int, ...], int] = {}
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.size = self.aliased = 0

    def line(self, event: Any) -> int:
        return int(event.start_mark.line) + self.first_line

    def broken(self, event: Any, message: str, fix: str) -> BrokenFile:
        return BrokenFile([Finding("yaml", message, fix, path=self.path, line=self.line(event))])

    def too_deep(self, event: Any) -> BrokenFile:
        return self.broken(event, f"Nested more than {limits.YAML_DEPTH} levels deep.", "Flatten it.")

    def document(self) -> Any:
        value = None
        for event in self.events:
            if isinstance(event, yaml.NodeEvent) and (found := self.node(event, ())) is not None:
                if value is not None:
                    raise self.broken(event, "The file holds a second YAML document.", "Give each its own file.")
                value = found
        return value

    def node(self, event: Any, where: tuple[str | int, ...]) -> Any:
        self.lines.setdefault(where, self.line(event))
        if isinstance(event, yaml.AliasEvent):
            return self.alias(event, len(where))
        if len(where) > limits.YAML_DEPTH:
            raise self.too_deep(event)
        if self.size > limits.YAML_VALUES:
            raise self.broken(event, f"The file is over the limit of {limits.YAML_VALUES:,} values.", "Split it.")
        if event.tag and event.tag != "tag:yaml.org,2002:str":
            raise self.broken(event, f"YAML takes {event.tag} for a tag.", _QUOTE)
        before = self.size
        self.size += 1
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            self.size += len(event.value) // 50
            value = event.value if event.style or event.tag else _plain(event.value, self.numbers)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self.node(item, (*where, at)) for at, item in enumerate(self.children())]
        else:
            value = self.mapping(where)
        if event.anchor:
            self.anchors[event.anchor] = value, self.size - before
        return value

    def children(self) -> Iterator[Any]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event

    def alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self.anchors:
            raise self.broken(event, f"The alias *{event.anchor} has no finished anchor before it.", _QUOTE)
        value, size = self.anchors[event.anchor]
        self.size += size
        self.aliased += size
        if self.aliased > limits.YAML_ALIASED:
            raise self.broken(
                event, f"Aliases expand to more than {limits.YAML_ALIASED:,} values.", "Use fewer nested aliases."
            )
        if isinstance(value, dict | list) and limits.is_too_deep(value, limits.YAML_DEPTH + 1 - depth):
            raise self.too_deep(event)
        return value

    def mapping(self, where: tuple[str | int, ...]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key in self.children():
            if not isinstance(key, yaml.ScalarEvent):
                raise self.broken(key, "A key must be plain text.", _QUOTE)
            if key.value in found:
                raise self.broken(key, f"The key {key.value} appears twice.", "Join the two, or rename one.")
            self.lines[(*where, key.value)] = self.line(key)
            found[key.value] = self.node(next(self.events), (*where, key.value))
        return {**found.pop("<<"), **found} if isinstance(found.get("<<"), dict) else found


def _plain(text: str, numbers: bool) -> Any:
    if text in _CONSTANTS:
        return _CONSTANTS[text]
    if not numbers:
        return text
    return int(text) if _INTEGER.fullmatch(text) else float(text) if _FLOAT.fullmatch(text) else text


Document = YamlDocument
"""The name that the first release gave it, kept for programs that import it."""
