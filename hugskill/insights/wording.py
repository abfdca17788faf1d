"""The sentences of `insights`, which the terminal and the page both show."""

from hugskill.insights.backtest import Tally
from hugskill.insights.costs import LONGEST_CALL, Loss, Spent
from hugskill.insights.insights import Insights
from hugskill.insights.payoff import Payoff
from hugskill.text import count, listed

METHOD = (
    "Measured: calls, and tokens and times from the hosts' own records, each model message once. A call's tokens are"
    " its share of the message that made it, without what was read from the cache. A call counts for at most"
    f" {LONGEST_CALL // 60} minutes, and that includes any wait for permission. The calls spent on recovering are not"
    " counted. Estimated: the tokens that lessons add. Unknown: whether the agent would have heeded them."
)
PAYOFF_METHOD = (
    "A session had the chance if it ran a program that the lesson names, wrote its kind of file, or worked in its"
    " folder. A lesson is learned when its Friction is frequent, so some fall afterwards is to be expected anyway."
)
_WHY_NONE = "A lesson needs several sessions that met the same cause, and a way past it that has worked."
_VERDICTS = {"better": "less often", "worse": "more often", "too few": "too few to tell"}


def amount(number: int) -> str:
    """Return a large number in about three digits, as in 1.2M."""
    for size, letter in ((10**9, "B"), (10**6, "M"), (10**3, "k")):
        if number >= size * (10 if letter == "k" else 0.9995):
            return f"{number / size:.3g}{letter}" if number < 999.5 * size else f"{number / size:,.0f}{letter}"
    return f"{number:,}"


def duration(seconds: int) -> str:
    """Return a time in the unit that suits it."""
    if seconds >= 5400:
        return f"{seconds / 3600:,.1f} h"
    return f"{seconds / 60:.0f} min" if seconds >= 90 else f"{seconds} s"


def cost(spent: Spent) -> str:
    """Return what some calls cost, as far as it is known."""
    tokens = [f"{amount(spent.tokens)} tokens"] if spent.tokens else []
    return ", ".join([count(spent.calls, "call"), *tokens, *([duration(spent.seconds)] if spent.seconds else [])])


def scope(found: Insights) -> str:
    """Return which sessions were looked at."""
    names = listed(found.projects) if len(found.projects) <= 3 else count(len(found.projects), "project")
    days = list(dict.fromkeys(time[:10] for time in found.period or ()))
    period = f", {'from ' if days[1:] else 'on '}{' to '.join(days)}" if days else ""
    return f"{count(found.sessions, 'session')} of {names}{period}"


def usage(found: Insights) -> str:
    """Return what the sessions used."""
    used, calls = found.usage, count(found.spent.calls, "call")
    if not used.fresh:
        return f"They made {calls}. No counts of tokens were found in their transcripts."
    return (
        f"They made {calls}, and used {amount(used.input_tokens + used.cache_write_tokens)} new input tokens,"
        f" {amount(used.output_tokens)} output tokens and {amount(used.cache_read_tokens)} from the cache."
    )


def lost(found: Insights) -> str:
    """Return how much went to calls that went wrong."""
    if not found.lost.calls:
        return "No call was lost to an error or a refusal."
    share = found.lost.calls / found.spent.calls
    return f"{share:.1%} of the calls were lost to errors and refusals: {cost(found.lost)}."


def extent(loss: Loss, found: Insights) -> str:
    """Return what a Friction has cost, and where."""
    place = f" of {loss.project}" if len(found.projects) > 1 else ""
    return f"{cost(loss.spent)}, in {count(loss.sessions, 'session')}{place}"


def backtest(found: Insights) -> list[str]:
    """Return what hugskill would have known, flagged, held and cost."""
    known, total = found.backtest.known, found.backtest.total
    if not known:
        later = any(loss.lesson and not loss.skill for loss in found.frictions)
        why = "The lessons above rest on the very last sessions." if later else _WHY_NONE
        return [f"It would have known no lesson in time for a session, and so held and cost nothing. {why}"]
    first = min(one.after_sessions for one in known)
    opening = (
        f"It would have known {count(len(known), 'lesson')} about calls, the first after {count(first, 'session')}."
    )
    return [opening, _repeats(total), _holds(total), _price(total)]


def _repeats(total: Tally) -> str:
    if not total.repeats:
        return "No later call repeated one of those mistakes."
    tokens = f", for {amount(total.repeat_tokens)} tokens" if total.repeat_tokens else ""
    return (
        f"{count(total.repeats, 'later call')} repeated those mistakes{tokens}. A guard would have flagged"
        f" {total.flagged:,}, and for {total.shown:,} the agent would have been shown the lesson by then."
    )


def _holds(total: Tally) -> str:
    held = f"It would have held {total.false_holds:,} of the {count(total.working_calls, 'call')} that worked."
    return f"{held} Any held call still costs a turn." if total.false_holds or total.flagged else held


def _price(total: Tally) -> str:
    return (
        f"The lessons would have added about {count(round(total.added_tokens / total.sessions), 'token')} a session,"
        f" {amount(total.added_tokens)} in all. They stay in every later prompt, for about"
        f" {amount(total.reread_tokens)} more from the cache."
    )


def rate(met: int, chances: int) -> str:
    """Return in how many of the sessions that had the chance a Friction came."""
    return f"{met:,} of {chances:,}" if chances else "no session"


def verdict(payoff: Payoff) -> str:
    """Return what the counts show."""
    return _VERDICTS.get(payoff.verdict, payoff.verdict)


def remarks(payoff: Payoff) -> list[str]:
    """Return what else there is to know of a lesson: its guard's warnings, and who has added counts."""
    holds, said = payoff.counts.holds, []
    if payoff.is_overridden:
        said.append(f"Its guard is overridden: {holds.account}. `hugskill learn` proposes a patch or its retirement.")
    elif holds.held:
        said.append(
            f"Its guard held a call in {count(holds.held, 'session')}, and was overridden in {holds.overridden}."
        )
    return [*said, *([f"With the counts of {count(payoff.teammates, 'teammate')}."] if payoff.teammates else [])]


def next_step(found: Insights) -> str:
    """Return what the reader can do now."""
    if not (new := sum(bool(loss.lesson and not loss.skill) for loss in found.frictions)):
        connect = "" if found.has_hub else "`hugskill connect` learns from each session from now on. "
        return f"{connect}`hugskill reflect` lets your own agent draft the lessons that need understanding."
    return f"To keep {count(new, 'new lesson')}, run `hugskill {'learn' if found.has_hub else 'connect'}`."
