"""CEL conditions that are true, false, or say why they are neither."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from hugskill.transcripts.cuts import is_clipped, is_cut

if TYPE_CHECKING:
    from hugskill.ontology.cel_source import Fields

_LARGEST = 2**63
_OFTEN = 200
"""After so many evaluations, a condition is worth compiling again in a quicker form."""
_EXTENSIONS: tuple[str, ...] = ("Strings", "Math", "Lists")
_BUILT_IN = frozenset(
    "all contains double endsWith exists filter has in int map matches size startsWith string type".split()
)
_OF_STRINGS = frozenset("charAt indexOf join lastIndexOf lowerAscii replace split substring trim upperAscii".split())


class BadCondition(ValueError):
    """A condition that could never be evaluated."""


class Unevaluable(Exception):
    """Raised when a field is missing or has the wrong type. The Rule then counts as broken."""


class Clipped(Exception):
    """Raised when a Case has only part of a value that a Rule needs. The Rule then decides nothing."""


@cache
def _environment(variables: frozenset[str], extensions: tuple[str, ...]) -> Any:
    from cel_expr_python import cel

    modules = [__import__(f"cel_expr_python.ext.ext_{name.lower()}", fromlist=["_"]) for name in extensions]
    loaded = [getattr(module, f"Ext{name}")() for name, module in zip(extensions, modules, strict=True)]
    return cel.NewEnv(variables=dict.fromkeys(variables, cel.Type.DYN), extensions=loaded)


class Condition:
    """A compiled CEL condition. One that was pickled loads CEL only when it is first evaluated."""

    __slots__ = ("_extensions", "_fields", "_program", "_uses", "_variables", "source")

    def __init__(self, source: str, variables: frozenset[str]) -> None:
        from hugskill.ontology import cel_source

        self.source, self._variables, self._extensions = source, variables, _EXTENSIONS
        self._uses = 0
        environment = _environment(variables, _EXTENSIONS)
        try:
            kind = str(environment.compile(source).return_type())
            tokens = cel_source.tokens_of(source)
            self._fields = cel_source.fields_named(tokens, variables)
            self._program = environment.compile(cel_source.with_strict_equality(tokens))
        except (RuntimeError, TypeError) as error:
            raise BadCondition(_tidy(str(error))) from None
        if kind not in ("BOOL", "DYN"):
            raise BadCondition(f"it gives a value of type {kind.lower()}, not true or false")
        for pattern in cel_source.patterns_in(tokens):
            # A bad pattern would otherwise show only when a call meets it.
            if isinstance(problem := environment.compile(f"''.matches({pattern})").eval(data={}).value(), str):
                raise BadCondition(_tidy(problem))

    def __getstate__(self) -> tuple[Any, ...]:
        called = set(re.findall(r"(\w+)\s*\(", self.source))
        # Each extension that the hook loads costs it a millisecond.
        extensions = (
            () if called <= _BUILT_IN else ("Strings",) if called <= _BUILT_IN | _OF_STRINGS else self._extensions
        )
        return self.source, self._variables, extensions, self._fields, self._program.serialize()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.source, self._variables, self._extensions, self._fields, self._program = state
        self._uses = 0

    def holds(self, scope: Mapping[str, Any], recorded: bool = False) -> bool:
        """Evaluate it. `recorded` says that long strings and lists may be clipped. Raises Unevaluable or Clipped."""
        clipped: list[str] | None = [] if recorded else None
        if type(self._program) is bytes:
            self._program = _environment(self._variables, self._extensions).deserialize(self._program)
        self._uses += 1
        if self._uses == _OFTEN and "matches" in self.source:
            self._put_cues_first()
        try:
            value = self._program.eval(data=_project(scope, self._fields, clipped)).value()
        except RuntimeError as error:
            value = str(error)
        # What stands for a clipped value has another type, which only `type` can see without an error.
        if (value is True or value is False) and not (clipped and re.search(r"\btype ?\(", self.source)):
            return value
        if clipped:
            raise Clipped
        # An evaluation error comes back as a value, and a truthy one.
        is_error = isinstance(value, str) and re.match(r"[A-Z_]+: ", value)
        raise Unevaluable(_tidy(value) if is_error else f"`{self.source}` gave neither true nor false")

    def _put_cues_first(self) -> None:
        """Compile it again so that it tries its patterns less often, unless that makes it too large for CEL."""
        from hugskill.ontology import cel_source, cues

        environment = _environment(self._variables, self._extensions)
        strict = cel_source.with_strict_equality(cel_source.tokens_of(self.source))
        with suppress(RuntimeError, TypeError):
            if quicker := cues.with_cues_first(strict, lambda text: environment.compile(text).eval(data={}).value()):
                self._program = environment.compile(quicker)

    @property
    def constant(self) -> bool | None:
        """Its value, if no call could change it."""
        try:
            return self.holds({})
        except Unevaluable:
            return None


@lru_cache(maxsize=1024)
def compiled(source: str, variables: frozenset[str]) -> Condition:
    """Return the Condition with this source. A guard is compiled when it is mined, when it is checked, and so on."""
    return Condition(source, variables)


def _tidy(message: str) -> str:
    first = re.sub(
        r"^[A-Z_]+: (?:ERROR: <input>:\d+:\d+: )?| \(in container ''\)| \[[A-Z_]+\]$", "", message.splitlines()[0]
    )
    if missing := re.search(r'Key not found in map : "(.*)"', first):
        return f"there is no field {missing[1]}"
    if types := re.search(r"No matching overloads found : _<_\((.*), (.*)\)", first):
        return f"{types[1]} cannot be compared with {types[2]}"
    return first.replace("No matching overloads found : ", "a value has the wrong type for ")


def _project(value: Any, fields: "Fields", clipped: list[str] | None) -> dict[str, Any]:
    found = {}
    for name, below in fields.items():
        if name in value:
            item = value[name]
            found[name] = _project(item, below, clipped) if below and type(item) is dict else _safe(item, clipped)
        elif clipped is not None and is_cut(value):
            raise Clipped
    return found


def _safe(value: Any, clipped: list[str] | None) -> Any:
    """Make a value safe for CEL, which cuts a string at NUL, and breaks on a lone surrogate or a huge integer."""
    kind = type(value)
    if kind is str:
        if clipped is not None and is_clipped(value):
            return _stand_in(value, clipped)
        if "\0" in value or not value.isascii():
            return value.replace("\0", "\u2400").encode(errors="backslashreplace").decode()
        return value
    if clipped is not None and is_cut(value):
        return _stand_in(repr(value), clipped)
    if kind is dict:
        return {_safe(str(key), None): _safe(item, clipped) for key, item in value.items()}
    if kind is list or kind is tuple:
        return [_safe(item, clipped) for item in value]
    return str(value) if kind is int and not -_LARGEST <= value < _LARGEST else value


def _stand_in(text: str, clipped: list[str]) -> float:
    """Return a number for a clipped value. No operation on text, a list or a map takes one, so only its use fails."""
    import zlib

    clipped.append(text)
    return float(zlib.crc32(text.encode(errors="replace")))


_MATCHES = "text.matches(pattern)"


@cache
def _matcher() -> Condition:
    return Condition(_MATCHES, frozenset({"text", "pattern"}))


def matches(pattern: str, text: str, recorded: bool = False) -> bool:
    """Search with CEL's RE2, which takes linear time whatever the pattern."""
    return _matcher().holds({"text": text, "pattern": pattern}, recorded)


def checked_pattern(pattern: str) -> str:
    """Return a pattern if RE2 accepts it, and otherwise raise BadCondition."""
    try:
        matches(pattern, "")
    except Unevaluable as error:
        raise BadCondition(str(error)) from None
    return pattern
