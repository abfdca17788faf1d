"""The public API. Each method imports what it needs, so that a caller pays only for what it uses."""

from hugskill.hub.agents import Agents
from hugskill.hub.cases import Cases
from hugskill.hub.memory import Memory
from hugskill.hub.proposals import Proposals
from hugskill.hub.rules import Rules
from hugskill.hub.team import Team


class Hub(Cases, Proposals, Team, Rules, Memory, Agents):
    """The hub at `path`, else at HUGSKILL_HUB, else around the current directory or connected to its project.

    Whatever a user could have got wrong raises a `hugskill.HugskillError`. Each result's `to_json()` is
    what the command of the same name prints with `--json`.
    """
