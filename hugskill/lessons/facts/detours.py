"""Errors that come from different calls, or have no paired retry, but that sessions get round in the same way."""

import re
from collections.abc import Iterator
from functools import partial

from hugskill.friction.clusters import Friction, Occurrence, sessions_in
from hugskill.lessons.cel import as_pattern
from hugskill.lessons.drafts import NoLesson
from hugskill.lessons.drawing import Advice, Drafter, answer_of, by_sessions
from hugskill.lessons.kind import Mining
from hugskill.lessons.pitfalls.belonging import also_when_it_works
from hugskill.lessons.pitfalls.guards import selector_for
from hugskill.lessons.remedies import RUN, runs
from hugskill.ontology.constraints import cel_text
from hugskill.text import code
from hugskill.traces import activity, symptoms
from hugskill.traces.changes import Fix
from hugskill.traces.setbacks import Trouble
from hugskill.traces.steps import Step, Words, own_files

_NEXT_CALLS = 8
_LONGEST_RUNNER = 8
_NUMBER = re.compile(r"(?<=/)\d+(?=/|$)")


def candidates(mining: Mining) -> Iterator[tuple[Friction, Drafter]]:
    """Yield the errors that sessions got round, and that the pitfall miner has not explained, with a drafter."""
    for friction in mining.unclaimed(Trouble.ERROR):
        own = [one for one in friction.occurrences if one.step.command and not _runs_a_scratch_script(one)]
        if len(sessions_in(own)) > 2 and any(map(_ways_round, own)):
            yield friction._replace(occurrences=own), partial(_advice, mining)


def _runs_a_scratch_script(one: Occurrence) -> bool:
    if symptoms.is_about_a_name(one.setback.said):
        return False
    is_inline = activity.is_interpreter(one.step.stem[0]) and len(one.step.stem) == 1
    own = one.case.once("own files", lambda: own_files(one.case.steps))
    return is_inline or one.step.stem[-1].rpartition("/")[2] in own


def _ways_round(one: Occurrence) -> list[Step]:
    """Return the next commands that got further with what the failed one was given. An edit ends the search."""
    found, again = [], {other.step.number for other in one.case.setbacks if other.cause == one.setback.cause}
    for step in one.within(_NEXT_CALLS):
        if step.edits or (step.text == one.step.text and not step.error):
            break
        got_further = not step.error or (step.number not in again and symptoms.blames_the_code(step.error.text))
        if step.command and got_further and not step.only_looks and _things(step) & _things(one.step):
            found.append(step)
    return found


def _things(step: Step) -> set[str]:
    """Return the paths and scripts that a command works on, and the ids in them."""
    paths = {
        word.removeprefix("./").rstrip("/.") for word in (*step.stem[1:], *step.values) if "/" in word or " " in word
    }
    return paths | {number for path in paths for number in _NUMBER.findall(path)}


def _advice(mining: Mining, friction: Friction) -> Advice:
    if also_when_it_works([one.step for one in friction.occurrences], mining.project.cases):
        raise NoLesson("The same line is also printed when the call works, so it is not the cause.")
    for drafter in (_another_address, _with_an_option, _another_runner):
        if advice := drafter(friction):
            return advice
    raise NoLesson("The agent got past it in a different way each time. It needs Runs that agree on a fix.")


def _agreed(friction: Friction, ranked: list[tuple[Words, int]]) -> Words | None:
    """Return the longest of the ways round that most of the sessions which found one have taken."""
    found = len(sessions_in(one for one in friction.occurrences if _ways_round(one)))
    best = [words for words, sessions in ranked if sessions == ranked[0][1] >= max(2, found / 2)]
    return max(best, key=len, default=None)


def _shapes(step: Step) -> list[Words]:
    return [(*step.head, _NUMBER.sub("*", value)) for value in step.values if _NUMBER.search(value)][:1]


def _another_address(friction: Friction) -> Advice | None:
    """Draft a lesson about an address with ids in it, of which one form fails and another works."""
    wrong = _agreed(friction, by_sessions(friction.occurrences, lambda one: _shapes(one.step)))
    same = [one for one in friction.occurrences if wrong in _shapes(one.step)]
    ranked = by_sessions(
        same, lambda one: [shape for step in _ways_round(one) for shape in _shapes(step) if shape != wrong]
    )
    if not wrong or not ranked:
        return None
    # Another address is the same request only if it asks for nothing more.
    fitting = [shape for shape, _ in ranked if set(shape[-1].split("/")) <= set(wrong[-1].split("/"))]
    if not fitting:
        return None
    right, pattern = fitting[0], "[0-9]+".join(map(as_pattern, wrong[-1].split("*")))
    old, new = (
        code(re.sub(r"(\w+?)s?/\*", lambda found: f"{found[0][:-1]}<{found[1]}_id>", " ".join(words)), 200)
        for words in (wrong, right)
    )
    return Advice(
        f"Use {new}, not {old}",
        f"That fails with {answer_of(same)}.",
        Fix(RUN, right),
        [
            {
                **selector_for([wrong[:-1]], is_shell=True),
                "when": f"cmd.operands.exists(v, v.matches({cel_text(f'^/?{pattern}$')}))",
            }
        ],
        is_absolute=True,
    )


def _with_an_option(friction: Friction) -> Advice | None:
    """Draft a lesson about one more option that the command needs, always with the same value."""

    def added(one: Occurrence) -> Iterator[Words]:
        for step in (step for step in _ways_round(one) if step.head == one.step.head):
            options = step.command.options if step.command else {}
            for name in (name for name in options if one.step.command and name not in one.step.command.flags):
                yield *step.head, name, *(value for value in options[name][:1] if value not in one.step.values)

    if not (words := _agreed(friction, by_sessions(friction.occurrences, added))):
        return None
    at = next(
        at for at, word in enumerate(words) if word.startswith("-") and at >= len(friction.occurrences[0].step.stem)
    )
    head, option = words[:at], words[at]
    same = [one for one in friction.occurrences if one.step.head == head]
    shared = min(set.intersection(*(_things(one.step) for one in same)), key=len, default=None)
    if not shared:
        return None
    patterns = (cel_text(f"(^|/){as_pattern(shared)}{end}") for end in ("(/|$)", "/?$"))
    tests = [f"!({cel_text(option)} in cmd.flags) && cmd.operands.exists(v, v.matches({one}))" for one in patterns]
    return Advice(
        f"Run {code(' '.join(head))} on {code(shared)} with {code(' '.join(words[at:]))}",
        f"Without it, that fails with {code(symptoms.without_paths(same[0].setback.said), 140)}.",
        Fix(RUN, (*head, option)),
        [{**selector_for([head], is_shell=True), "when": test} for test in tests],
        is_absolute=True,
    )


def _another_runner(friction: Friction) -> Advice | None:
    """Draft a lesson about another way to start a job whose program or module is missing."""

    def runners(one: Occurrence) -> Iterator[Words]:
        for step in _ways_round(one):
            argv = step.command.argv[:_LONGEST_RUNNER] if step.command else ()
            words = argv[: next((at for at, word in enumerate(argv) if at and "/" in word), len(argv))]
            yield from (words[:size] for size in range(1, len(words) + 1))

    def new_runners(one: Occurrence) -> list[Words]:
        return [words for words in runners(one) if not runs(one.step, words)]

    if not all(symptoms.is_about_a_name(one.setback.said) for one in friction.occurrences):
        return None
    if not (words := _agreed(friction, by_sessions(friction.occurrences, new_runners))):
        return None
    helped = [one for one in friction.occurrences if words in new_runners(one)]
    example = min(
        (step for one in helped for step in _ways_round(one) if runs(step, words)), key=lambda step: len(step.text)
    )
    return Advice(
        f"If a command fails with {answer_of(helped)} or the like, run it through {code(' '.join(words))}",
        f"This worked: {code(example.text, 200)}.",
        Fix(RUN, words),
    )
