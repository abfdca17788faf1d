"""What a Rule can demand of a call. Each says what is wrong, or None."""

from typing import NamedTuple, Protocol

from hugskill.ontology.conditions import Clipped, Condition, Unevaluable, matches
from hugskill.ontology.history import Moment
from hugskill.ontology.selectors import Position, Selector
from hugskill.text import count


class Requirement(Protocol):
    """One thing that a Rule demands of a call."""

    def breach(self, moment: Moment) -> str | None:
        """Return in words how the call falls short, or None if it does not."""


class Forbidden(NamedTuple):
    """Demands that the call is not made at all."""

    def breach(self, moment: Moment) -> str | None:
        """Return how the call falls short of this, or None."""
        return "this call is forbidden"


class Holds(NamedTuple):
    """Demands that a condition is true of the call."""

    condition: Condition

    def breach(self, moment: Moment) -> str | None:
        """Return how the call falls short of this, or None."""
        holds = self.condition.holds(moment.scope, moment.history.recorded)
        return None if holds else f"`{self.condition.source}` does not hold"


class UserSaid(NamedTuple):
    """Demands that the user's last message matches a pattern."""

    pattern: str

    def breach(self, moment: Moment) -> str | None:
        """Return how the call falls short of this, or None."""
        said = matches(f"(?i){self.pattern}", moment.scope["user"], moment.history.recorded)
        return None if said else "the user's last message does not say so"


class After(NamedTuple):
    """Demands an earlier successful call that is bound to this one.

    With `latest`, the newest such call must meet that.
    """

    prior: Selector
    latest: Condition | None = None

    def breach(self, moment: Moment) -> str | None:
        """Return how the call falls short of this, or None."""
        trouble: Exception | None = None
        for _, view in self.prior.earlier(moment, proven=True):
            try:
                if not self.prior.binds(moment, view):
                    continue
            except (Unevaluable, Clipped) as error:
                # Another call may still do, unless it matters which one is the newest.
                if self.latest:
                    raise
                trouble = trouble if isinstance(trouble, Clipped) else error
                continue
            moment.hint = ""
            if self.latest is None:
                return None
            moment.prior = moment.scope["prior"] = view
            holds = self.latest.holds(moment.scope, moment.history.recorded)
            return None if holds else f"the latest {self.prior} does not meet `{self.latest.source}`"
        if trouble:
            raise trouble
        return f"no fitting call of {self.prior} came first"


class Fresh(NamedTuple):
    """Demands a successful `run` after the last call that matches `since`, if there was one."""

    run: Selector
    since: Selector

    def breach(self, moment: Moment) -> str | None:
        """Return how the call falls short of this, or None."""
        if (changed := _newest(self.since, moment, failed_too=True)) is None:
            return None
        passed = _newest(self.run, moment, proven=True)
        # What a run itself writes, such as its log, does not put it out of date.
        is_fresh = passed is not None and passed >= changed
        if is_fresh or (moment.hint and (_newest(self.run, moment) or (-1, 0)) < changed):
            moment.hint = ""
        if is_fresh:
            return None
        return f"{self.run} has not passed since {self.since}"


def _newest(selector: Selector, moment: Moment, failed_too: bool = False, proven: bool = False) -> Position | None:
    earlier = selector.earlier(moment, failed_too, proven)
    return next((position for position, view in earlier if selector.binds(moment, view)), None)


class Count(NamedTuple):
    """Demands that so many matching calls have worked. `own` is 1 where the call being judged is one of them."""

    counted: Selector
    least: int
    most: int | None
    own: int

    def breach(self, moment: Moment) -> str | None:
        """Return how the call falls short of this, or None."""
        # A command that may have worked uses up a limit, but does not help to reach one.
        earlier = self.counted.earlier(moment, proven=self.most is None)
        total = self.own + sum(self.counted.binds(moment, view) for _, view in earlier)
        if self.least <= total and (self.most is None or total <= self.most):
            return None
        limit = f"at least {self.least}" if total < self.least else f"at most {self.most}"
        return f"that makes {count(total, 'call')} of {self.counted}, and there must be {limit}"
