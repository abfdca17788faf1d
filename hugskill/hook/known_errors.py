"""Find the lessons about the error that a call has just met."""

from collections.abc import Sequence

from hugskill.hook.tips import Tip
from hugskill.runs import Call, Run
from hugskill.traces.splitting import call_steps


def for_an_error(tips: Sequence[Tip], call: Call, root: str | None) -> list[Tip]:
    """Return the lessons that explain how a call went wrong. `root` is the top folder of the agent's checkout."""
    steps = call_steps(call) if tips else []
    errors = [(step.head, step.error) for step in steps if step.error]
    if not errors:
        return []
    from hugskill.traces.setbacks import setbacks_of

    setbacks = setbacks_of(Run("", (call,), root=root), steps)

    def explains(tip: Tip) -> bool:
        triggers, causes, quotes = tip.errors
        return (
            any(
                head[: len(start)] == start and error.signature == said
                for start, said in triggers
                for head, error in errors
            )
            or any(setback.shows(cause) for cause in causes for setback in setbacks)
            or any(_is_quoted(quote, error.text) for quote in quotes for _, error in errors)
        )

    return list(filter(explains, tips))


def worded_fix(tip: Tip) -> str:
    """Return a lesson as the agent reads it after the error."""
    return f"This error is known here. {tip.text} (From the Skill {tip.skill}.)"


def _is_quoted(quote: str, answer: str) -> bool:
    from hugskill.lessons.drafted.errors import is_quoted_in

    return is_quoted_in(answer, quote)
