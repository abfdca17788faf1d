"""Which lessons the hooks showed an agent during each of its Runs."""

from datetime import datetime

from hugskill.cases.intake import Arrival, Intake
from hugskill.git.store import Store
from hugskill.grouping import grouped
from hugskill.hook.session_log import OFFERED, TOLD, Session

_LAG_SECONDS = 10
"""How long after the prompt hook a host may stamp that prompt in its transcript."""


def with_offers(store: Store, intake: Intake) -> Intake:
    """Give each Run the Skills and Notes that the hook put before the agent while it was the current one."""
    places = [at for at, arrival in enumerate(intake.arrivals) if arrival.head.session and not arrival.head.parent]
    for name, group in grouped(places, lambda at: intake.arrivals[at].head.session or "").items():
        for time, names, *_ in Session(str(store.repo.own_dir), name).values(OFFERED, TOLD):
            begun = [at for at in group if _began(intake.arrivals[at]) <= time + _LAG_SECONDS]
            at = min(begun, key=lambda at: abs(_began(intake.arrivals[at]) - time), default=group[0])
            run = intake.arrivals[at].head
            offered = tuple(dict.fromkeys([*run.offered, *(names or ())]))
            intake.arrivals[at] = intake.arrivals[at]._replace(head=run._replace(offered=offered))
    return intake


def _began(arrival: Arrival) -> float:
    return datetime.fromisoformat(arrival.head.time).timestamp() if arrival.head.time else 0
