"""Values that a tool always refuses, and says so."""

from collections.abc import Iterator
from functools import partial

from hugskill.friction.clusters import Friction
from hugskill.lessons import cel
from hugskill.lessons.drafts import NoLesson
from hugskill.lessons.drawing import Advice, Drafter, answer_of
from hugskill.lessons.kind import Mining
from hugskill.lessons.pitfalls.signs import is_identifier
from hugskill.lessons.remedies import GO_WITHOUT
from hugskill.ontology.constraints import cel_text
from hugskill.text import code, listed
from hugskill.traces.changes import Fix
from hugskill.traces.setbacks import Trouble
from hugskill.traces.steps import leaves

_LONGEST = 40


def candidates(mining: Mining) -> Iterator[tuple[Friction, Drafter]]:
    """Yield the errors of the host's own tools that quote a value.

    The pitfall miner has weighed those of other tools.
    """
    yield from ((friction, _advice) for friction in mining.unclaimed(Trouble.PROTOCOL) if _quoted(friction))


def _shared(friction: Friction) -> list[tuple[str, str]]:
    """Return the short texts that all the calls were given, each with its argument's path."""
    first, *rest = (list(leaves(one.step.call.args)) for one in friction.occurrences)
    texts = ((path, value) for path, value in first if isinstance(value, str) and 0 < len(value) <= _LONGEST)
    return [pair for pair in texts if not is_identifier(pair[1]) and all(pair in others for others in rest)]


def _quoted(friction: Friction) -> list[tuple[str, str]]:
    said = friction.occurrences[0].setback.said
    return [(path, value) for path, value in _shared(friction) if f'"{value}"' in said or f"'{value}'" in said]


def _advice(friction: Friction) -> Advice:
    tool, quoted = friction.cause[1], _quoted(friction)[:1]
    if not quoted:
        raise NoLesson("The calls have no value in common that the error speaks of.")
    # The value may be refused only together with another. The deepest argument says most about the call.
    given = [*quoted, *sorted(set(_shared(friction)) - set(quoted), key=lambda pair: (-pair[0].count("."), pair))[:1]]
    tests = [cel.any_value("args", path, partial(_is, value)) for path, value in given]
    settings = listed(f"{code(path)} set to {code(value)}" for path, value in given)
    return Advice(
        f"Do not call {code(tool)} with {settings}",
        f"It answers {answer_of(friction.occurrences)}.",
        Fix(GO_WITHOUT, (quoted[0][1],)),
        [{"tool": tool, "when": " && ".join(tests)}],
        is_absolute=True,
        is_portable=True,
    )


def _is(text: str, value: str) -> str:
    return f"type({value}) == string && {value} == {cel_text(text)}"
