"""Options, subcommands and fields that a program here does not have, and patterns that the shell wants quoted."""

import re
from collections.abc import Iterator
from functools import partial

from hugskill.friction.clusters import Friction, Occurrence, sessions_in
from hugskill.grouping import common_start, grouped
from hugskill.lessons.cel import as_pattern
from hugskill.lessons.drafts import NoLesson
from hugskill.lessons.drawing import Advice, Drafter, Spec, answer_of, by_sessions
from hugskill.lessons.kind import Mining
from hugskill.lessons.pitfalls.guards import rules_of, selector_for
from hugskill.lessons.remedies import GO_WITHOUT, QUOTE, RUN, following
from hugskill.ontology.constraints import cel_text
from hugskill.replay.evidence import try_guard
from hugskill.text import code, listed
from hugskill.traces import activity, culprits
from hugskill.traces.changes import Fix
from hugskill.traces.setbacks import Trouble
from hugskill.traces.steps import Step, Words

_NAMED = 4
_NEXT_CALLS = 4


def candidates(mining: Mining) -> Iterator[tuple[Friction, Drafter]]:
    """Yield the Frictions in which a program rejected a word or the shell a pattern, each with a drafter."""
    for friction in mining.unclaimed(Trouble.REJECTED):
        # A program that rejects a file's name was called wrongly, and lacks nothing.
        named = [one for one in friction.occurrences if re.fullmatch(r"-*[\w-]+", one.setback.detail)]
        yield from [(friction._replace(occurrences=named), partial(_lacking, mining))] if named else []
    yield from ((friction, _unquoted) for friction in mining.unclaimed(Trouble.UNQUOTED))


def _lacking(mining: Mining, friction: Friction) -> Advice:
    speaker, occurrences = friction.cause[1], friction.occurrences
    wrapped = [one for one in occurrences if not any(speaker in word for word in one.step.stem)]
    if 2 * len(wrapped) > len(occurrences):
        return _through_a_wrapper(mining, speaker, wrapped)
    groups = sorted(grouped(occurrences, _as_typed).values(), key=lambda same: -len(sessions_in(same)))
    is_one_list = len({_as_typed(one).partition(" ")[0] for one in occurrences}) == 1
    if len(sessions_in(groups[0])) > 1:
        # What others guessed only once is worth a mention if it was given to the same command.
        groups = [same for same in groups if len(sessions_in(same)) > 1 or _head(same) == _head(groups[0])]
    elif not is_one_list and len({_head(same) for same in groups}) > 1:
        raise NoLesson("Each session guessed something else. It needs two that try the same.")
    groups = groups[:_NAMED]
    if any(map(_worked_after_dashes, groups[0])):
        return Advice(
            f"Give {code(' '.join(_head(groups[0])))} {code(groups[0][0].setback.detail)} only after {code('--')}",
            f"Before that it answers {answer_of(groups[0])}.",
            Fix(RUN, _head(groups[0])),
            [_guard(groups[:1])],
        )
    typed = listed((code(f"{' '.join(_head(same))} {_as_typed(same[0])}") for same in groups), "or")
    instead = _instead([one for same in groups for one in same])
    step = groups[0][0].step
    return Advice(
        f"Do not use {typed}",
        f"The version here does not have {'them' if groups[1:] else 'it'} ({answer_of(groups[0])})"
        + (f", and sessions went on with {code(instead)}." if instead else "."),
        Fix(GO_WITHOUT, tuple(same[0].setback.detail for same in groups)),
        [_guard(groups)],
        is_absolute=True,
        is_of_the_system=activity.is_system_utility(speaker),
        is_portable="/" not in step.stem[-1],
        names=(speaker, groups[0][0].setback.detail),
        swaps=tuple((f"{' '.join(_head(same))} {same[0].setback.detail}", " ".join(_head(same))) for same in groups),
    )


def _worked_after_dashes(one: Occurrence) -> bool:
    retries = (step.command for step in one.later if step.head == one.step.head and not step.error)
    return one.setback.detail.startswith("-") and any(
        retry and one.setback.detail in retry.operands for retry in retries
    )


def _head(occurrences: list[Occurrence]) -> Words:
    stems = grouped((one.step for one in occurrences), lambda step: step.stem)
    return common_start(step.head for step in max(stems.values(), key=len))


def _as_typed(one: Occurrence) -> str:
    """Return the rejected word, after its option if it is an option's value, or whole if only its first letter was
    quoted.
    """
    word, command = one.setback.detail, one.step.command
    if not command:
        return word
    if word.startswith("-"):
        return word if word in command.args else next((arg for arg in command.options if arg.startswith(word)), word)
    owners = (name for name, values in command.options.items() if any(word in value.split(",") for value in values))
    return f"{next(owners, '')} {word}".strip()


def _instead(occurrences: list[Occurrence]) -> str | None:
    """Return the option or field that most sessions used in its place."""

    def added(one: Occurrence) -> list[str]:
        retries = (step for step in one.within(_NEXT_CALLS) if not step.error)
        retry = next((step for step in retries if step.stem == one.step.stem and step.command), None)
        if not retry or not retry.command or culprits.has_word(retry.command, one.setback.detail):
            return []
        if not one.setback.detail.startswith("-"):
            return [word for word in _fields(retry) if word.startswith(one.setback.detail)]
        return [name for name in retry.command.options if one.step.command and name not in one.step.command.flags]

    ranked = by_sessions(occurrences, added)
    is_agreed = ranked and ranked[0][1] >= max(2, len(sessions_in(occurrences)) / 2)
    return ranked[0][0] if is_agreed else None


def _fields(step: Step) -> list[str]:
    return [word for value in step.values for word in value.split(",")]


def _guard(groups: list[list[Occurrence]]) -> Spec:
    heads = list(dict.fromkeys(map(_head, groups)))
    tests = dict.fromkeys(_test(same, is_alone=len(heads) == 1) for same in groups)
    return {**selector_for(heads, is_shell=True), "when": " || ".join(tests)}


def _test(same: list[Occurrence], is_alone: bool) -> str:
    option, _, value = _as_typed(same[0]).rpartition(" ")
    if value.startswith("-"):
        test = f"{cel_text(value)} in cmd.flags"
    elif option:
        pattern = cel_text(f"(^|,){as_pattern(value)}(,|$)")
        test = f"{cel_text(option)} in cmd.options && cmd.options[{cel_text(option)}].exists(v, v.matches({pattern}))"
    else:
        test = f"{cel_text(value)} in cmd.operands"
    program, *rest = _head(same)
    within = [f"cmd.path == {cel_text(program)}", *(f"{cel_text(word)} in cmd.args" for word in rest)]
    return test if is_alone else " && ".join([*within, test])


def _through_a_wrapper(mining: Mining, speaker: str, occurrences: list[Occurrence]) -> Advice:
    """Draft a lesson about a program that the agent never named, and that something puts in front of its commands."""
    groups = grouped(occurrences, lambda one: (one.step.stem, _as_typed(one))).values()
    ranked = sorted(groups, key=lambda same: -len(sessions_in(same)))[: 2 * _NAMED]
    trials = ((same, try_guard(rules_of({**_guard([same]), "forbid": True}), mining.project.cases)) for same in ranked)
    certain = [same for same, trial in trials if trial.false_share <= mining.project.config.max_false_flags]
    typed = (code(f"{' '.join(same[0].step.stem)} {_as_typed(same[0])}") for same in ranked[:_NAMED])
    programs = dict.fromkeys(code(same[0].step.stem[0]) for same in ranked)
    tools = by_sessions(
        occurrences, lambda one: [step.call.tool for step in one.later[:1] if not step.command and step.only_looks]
    )
    usual = [code(tool) for tool, sessions in tools if sessions > 1]
    return Advice(
        f"Where {code(speaker)} intercepts shell commands, avoid {listed(typed)}"
        + (f", and prefer the {listed(usual, 'or')} tool" if usual else ""),
        f"{code(speaker)} takes the place of {listed(programs)}, and rejects their usual options:"
        f" {answer_of(occurrences)}.",
        Fix(GO_WITHOUT, (speaker,)),
        [_guard(certain)] if certain else [],
        names_its_place=True,
        is_of_one_home=True,
    )


def _unquoted(friction: Friction) -> Advice:
    fix = Fix(QUOTE, friction.cause[1:])
    if not any(following(fix, one.case, one.setback) for one in friction.occurrences):
        raise NoLesson("The pattern matched no file, and no session got on by quoting it.")
    words = [one.setback.detail for one in friction.occurrences]
    # In a pattern for files, the shell's answer is the right one: there are none.
    if not all(re.search(r"\?\w+=|^-.*=", word) for word in words):
        raise NoLesson("The pattern matched no file, which is an answer and no mistake.")
    head = common_start(one.step.head for one in friction.occurrences)
    marks = listed((code(mark) for mark in "?*[" if any(mark in word for word in words)), "or")
    bare = cel_text(r"""^[^'"]* [^\s'"\\]*([?]\w+=|=[^\s'"\\]*[*])""")
    return Advice(
        f"In zsh, quote any argument of {code(' '.join(head))} that has {marks} in it",
        f"The shell takes it for a file pattern, and stops with {code('no matches found')}.",
        fix,
        [{**selector_for([head], is_shell=True), "when": f"cmd.text.matches({bare})"}],
        is_of_one_home=True,
        names_its_place=True,
        is_portable=True,
    )
