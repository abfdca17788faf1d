"""The decorator that holds a tool function to the Rules of whichever session calls it."""

from __future__ import annotations

import asyncio
import inspect
import re
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from decimal import Decimal
from enum import Enum
from functools import partial, wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast, overload

from hugskill.errors import BadInput
from hugskill.sessions.referee import LOG, Ruling
from hugskill.sessions.values import plain
from hugskill.transcripts.redaction import Redactor
from hugskill.transcripts.tool_results import reads_as_error

if TYPE_CHECKING:
    from hugskill.sessions.session import Session

Function = TypeVar("Function", bound=Callable[..., Any])
Errors = type[Exception] | tuple[type[Exception], ...]
CURRENT: ContextVar[Session | None] = ContextVar("hugskill session", default=None)

_INJECTED = re.compile(
    r"\b(?:RunContext(?:Wrapper)?|Tool(?:Context|Runtime)|RunnableConfig|(?:Async)?CallbackManager\w*"
    r"|Injected(?:State|Store|ToolArg|ToolCallId))\b"
)
"""The types of what a framework passes to a tool. That is not the model's, and can hold all of a program's state."""
_NOT_ARGUMENTS = ("self", "cls")


@overload
def guard(
    function: Function,
    /,
    *,
    name: str | None = None,
    ignore: Collection[str] = (),
    catch: Errors = (),
    on_refusal: Callable[[Ruling], Any] | None = None,
) -> Function: ...
@overload
def guard(
    *,
    name: str | None = None,
    ignore: Collection[str] = (),
    catch: Errors = (),
    on_refusal: Callable[[Ruling], Any] | None = None,
) -> Callable[[Function], Function]: ...
def guard(
    function: Callable[..., Any] | None = None,
    /,
    *,
    name: str | None = None,
    ignore: Collection[str] = (),
    catch: Errors = (),
    on_refusal: Callable[[Ruling], Any] | None = None,
) -> Any:
    """Check and record each call of a tool function, plain or async, in the session whose `with` it runs in.

    A refused call does not run. It returns the reason, or what `on_refusal` makes of the Ruling. An exception is
    recorded and raised, unless it is of a type in `catch`: then it is returned as text, with its known fix. `name` is
    the tool's name in Rules, by default the function's. `ignore` names parameters that are not the model's.
    """
    if function is None:
        return partial(guard, name=name, ignore=ignore, catch=catch, on_refusal=on_refusal)
    tool = _Tool(function, name, [ignore] if isinstance(ignore, str) else ignore)
    refused = on_refusal or (lambda ruling: ruling.message)

    @wraps(function)
    def guarded(*args: Any, **kwargs: Any) -> Any:
        attempt = _Attempt(tool.name, tool.arguments(args, kwargs), catch)
        if not (ruling := attempt.check()):
            return refused(ruling)
        try:
            result = function(*args, **kwargs)
        except BaseException as error:
            if text := attempt.raised(error):
                return text
            raise
        return attempt.returned(result)

    @wraps(function)
    async def guarded_async(*args: Any, **kwargs: Any) -> Any:
        attempt = _Attempt(tool.name, tool.arguments(args, kwargs), catch)
        # A check can wait for git, after a merge or for a sign-off, and other tasks must go on meanwhile.
        if not (ruling := await asyncio.to_thread(attempt.check)):
            return await reply if inspect.isawaitable(reply := refused(ruling)) else reply
        try:
            result = await function(*args, **kwargs)
        except BaseException as error:
            if text := attempt.raised(error):
                return text
            raise
        # This awaits nothing, so that a call which has run is recorded even if its task is being cancelled.
        return attempt.returned(result)

    # A plain decorator may stand between this one and an async function.
    is_async = any(map(inspect.iscoroutinefunction, (function, inspect.unwrap(function))))
    return guarded_async if is_async else guarded


def bound(session: Session, function: Function) -> Function:
    """Return a function that runs with this session as the current one."""

    @contextmanager
    def in_the_session() -> Iterator[None]:
        token = CURRENT.set(session)
        try:
            yield
        finally:
            CURRENT.reset(token)

    @wraps(function)
    async def run_async(*args: Any, **kwargs: Any) -> Any:
        with in_the_session():
            return await function(*args, **kwargs)

    return cast(Function, run_async) if inspect.iscoroutinefunction(function) else in_the_session()(function)


def is_a_pause(error: BaseException) -> bool:
    """Say whether an exception only stops the work: a cancellation, Ctrl-C, or LangGraph's wait for a person."""
    return not isinstance(error, Exception) or any(kind.__name__ == "GraphBubbleUp" for kind in type(error).__mro__)


class _Tool:
    """A function, as the tool that a model calls."""

    def __init__(self, function: Callable[..., Any], name: str | None, ignore: Collection[str]) -> None:
        if not inspect.isroutine(function):
            raise BadInput(
                f"`guard` takes a function, and this is a {type(function).__name__}.",
                "Put @guard right above the `def`, below the framework's decorator. Give a name as `name=`.",
            )
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise BadInput(
                f"{function.__name__} yields, so it has no one result to record.",
                "Use `session.check` and `session.record` in it.",
            )
        self.name, self._signature = name or function.__name__, inspect.signature(function)
        parameters = self._signature.parameters
        injected = (name for name, one in parameters.items() if _INJECTED.search(str(one.annotation)))
        self._ignored = {*ignore, *injected, *(name for name in list(parameters)[:1] if name in _NOT_ARGUMENTS)}
        self._defaults = {
            name: one.default
            for name, one in parameters.items()
            if isinstance(one.default, str | int | float | list | tuple | dict | Enum | Decimal)
        }

    def arguments(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Return a copy of the model's arguments by name, with the defaults that will hold."""
        given = dict(self._signature.bind(*args, **kwargs).arguments)
        for name, parameter in self._signature.parameters.items():
            if parameter.kind is parameter.VAR_KEYWORD:
                given = {**given.pop(name, {}), **given}
        return plain(
            {
                name: value
                for name, value in (self._defaults | given).items()
                if name not in self._ignored and not _INJECTED.fullmatch(type(value).__name__)
            }
        )


class _Attempt:
    """One call of a guarded tool."""

    def __init__(self, tool: str, args: Any, catch: Errors) -> None:
        if (session := CURRENT.get()) is None:
            raise BadInput(
                f"The guarded tool {tool} was called outside a session, so it did not run.",
                "Call it inside `with hub.session(...)`. In a thread of your own, run `session.bind(function)`.",
            )
        self._session, self._tool, self._args, self._catch = session, tool, args, catch
        self._began = 0.0

    def check(self) -> Ruling:
        ruling = self._session.check(self._tool, self._args)
        self._began = time.monotonic()
        return ruling

    def returned(self, result: Any) -> Any:
        """Record a result, and return what the model should get."""
        return self._relayed(result, ok=not reads_as_error(plain(result)))

    def raised(self, error: BaseException) -> str | None:
        """Record an exception. Return its text for the model, or None if it is to go on."""
        if is_a_pause(error):
            with self._unless_ended():
                self._session.record(self._tool, self._args, error, blocked="host")
        elif isinstance(error, self._catch):
            return f"Error: {self._relayed(Redactor().message(plain(error)), ok=False)}"
        else:
            self._relayed(error, ok=False)
        return None

    def _relayed(self, result: Any, ok: bool) -> Any:
        with self._unless_ended():
            return self._session.relay(self._tool, self._args, result, ok, round(time.monotonic() - self._began, 1))
        return result

    @contextmanager
    def _unless_ended(self) -> Iterator[None]:
        """Let a tool that has outlasted its session still hand over its result."""
        try:
            yield
        except BadInput as error:
            LOG.warning("hugskill: A call of %s is not recorded. %s %s", self._tool, error.message, error.hint)
