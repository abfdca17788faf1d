"""Turn the runs of AI agents into reviewed, tested skills that a team owns in git."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hugskill import former_names
from hugskill.errors import BadInput as BadInput
from hugskill.errors import HugskillError as HugskillError
from hugskill.errors import Inconclusive as Inconclusive
from hugskill.errors import Refused as Refused

if TYPE_CHECKING:
    from hugskill.hub import Hub as Hub
    from hugskill.results import *  # noqa: F403
    from hugskill.sessions.guarding import guard as guard
    from hugskill.sessions.referee import Ruling as Ruling
    from hugskill.sessions.session import Session as Session

_HOMES = {"Hub": "hub", "Ruling": "sessions.referee", "Session": "sessions.session", "guard": "sessions.guarding"}

former_names.install()


def __getattr__(name: str) -> Any:
    """Load the API at first use, since the hook imports this package on every call of an agent."""
    if name in _HOMES:
        return getattr(import_module(f"hugskill.{_HOMES[name]}"), name)
    if name == "__all__":
        return [
            "BadInput",
            "HugskillError",
            "Inconclusive",
            "Refused",
            *_HOMES,
            *import_module("hugskill.results").__all__,
        ]
    if name[:1].isupper() and name in (results := import_module("hugskill.results")).__all__:
        return getattr(results, name)
    raise AttributeError(f"module 'hugskill' has no attribute {name!r}")
