"""Turn the runs of AI agents into reviewed, tested skills that a team owns in git."""

from typing import TYPE_CHECKING, Any

from hugskill import former_names
from hugskill.errors import BadInput, HugskillError, Inconclusive, Refused

if TYPE_CHECKING:
    from hugskill.hub import Hub

__all__ = ["BadInput", "Hub", "HugskillError", "Inconclusive", "Refused"]

former_names.install()


def __getattr__(name: str) -> Any:
    # Importing the package must stay cheap for callers that only need the gate.
    if name == "Hub":
        from hugskill.hub import Hub

        return Hub
    raise AttributeError(f"module 'hugskill' has no attribute {name!r}")
