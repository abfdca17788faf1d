"""What people ask of an agent in a Run: the rules that they state, and what they add to requests."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from hugskill.english import plain_words
from hugskill.runs import Run
from hugskill.text import one_line
from hugskill.traces.own_words import messages_of, own_sentences
from hugskill.traces.remarks import (
    Correction,
    changes_the_request,
    corrections_in,
    could_hold_again,
    directions_of,
    rules_in,
)
from hugskill.traces.steps import Step, Words

_VERBS = (
    "activate add apply ask avoid base build bump call check cite clean close commit create delete document explain fix"
    " follow format give include keep leave link lint list log make mark mention name open organi[sz]e prefer push put"
    " read rebase reference remove reply report respond review run say show skip split squash start stop summari[sz]e"
    " tell test think update use validate verify wait work write"
).replace(" ", "|")
_DIRECTS = re.compile(
    rf"(?i)(?:(?:if|when|before|after|once) .{{3,80}}?(?:,| just| then) )?(?:just |then |only )?(?:{_VERBS})\b"
    r"|.{0,60}\b(?:should|must)\b"
)
_REQUEST = 200
_FEWEST_WORDS = 3
"""A shorter direction, such as "commit and push", is a request of its own."""


class Direction(NamedTuple):
    """A sentence that tells the agent how to work, with the message that it came in."""

    correction: Correction
    is_rule: bool
    """Whether it is worded as a rule, or came as an objection."""
    request: str
    """The first sentence of its message, unless it is that sentence."""
    message: str


def directions_in(run: Run) -> list[Direction]:
    """Return the sentences that tell the agent how to work, whether they correct it or come with a request."""
    corrections, found = corrections_in(run), []
    for after_call, message in messages_of(run):
        is_task = message is run.task and after_call < 0
        rules = rules_in(message, run) if is_task else [one.text for one in corrections if one.after_call == after_call]
        sentences = directions_of(message) if not changes_the_request(message) else []
        for at, sentence in enumerate(sentences):
            one = Correction(after_call, sentence)
            # What follows an `@` is a file or an agent that the host attaches to this one request.
            is_full = len(frozenset.union(*one.meaning)) >= _FEWEST_WORDS and "@" not in sentence
            if sentence in rules or (is_full and _DIRECTS.match(sentence) and could_hold_again(sentence, run)):
                found.append(Direction(one, sentence in rules, sentences[0] if at else "", message))
    return found


def request_in(run: Run) -> str:
    """Return the first sentences of a task that a person or a script set. A slash command has a name already."""
    if run.parent or run.asked_by not in (None, "script") or run.task.lstrip().startswith("/"):
        return ""
    return one_line(" ".join(own_sentences(run.task)[:2]), _REQUEST)


def settings_of(step: Step) -> list[Words]:
    """Return a step's switches, or the short named values of a call to an MCP server, each after the step's first
    words.
    """
    if command := step.command:
        switches = (name for name, values in command.options.items() if name.startswith("--") and not values)
        return [(" ".join(step.head), name) for name in switches]
    pairs = step.call.args.items() if step.call.tool.startswith("mcp__") else ()
    return [(step.call.tool, key, value) for key, value in pairs if isinstance(value, str) and 2 < len(value) < 40]


def settings_in(run: Run, steps: Sequence[Step]) -> Iterator[tuple[Words, str, Step]]:
    """Yield each setting that a person named and the agent then used, with the sentence and the step."""
    messages = list(messages_of(run))
    for step in (step for step in steps if messages and not step.error and not step.only_looks):
        for setting in settings_of(step):
            asked = next((text for after_call, text in reversed(messages) if after_call < step.number), "")
            named = set(plain_words(" ".join(setting[1:])))
            sentences = (one for one in directions_of(asked) if named and named <= set(plain_words(one)))
            yield from ((setting, sentence, step) for sentence in islice(sentences, 1))
