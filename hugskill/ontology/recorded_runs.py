"""Run the gate over recorded Runs."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from hugskill.cases.case import Case
from hugskill.findings import Finding
from hugskill.ontology.gate import gate, output_call
from hugskill.ontology.history import History
from hugskill.ontology.rules import OUTPUT, Rule, RuleSet
from hugskill.ontology.selectors import is_glob
from hugskill.runs import Call, Run
from hugskill.shell.command import is_option
from hugskill.traces.word_filters import bits_of, has_any, words_of

_FEW = 50
"""With more masks than this, the gate is as quick to pass over a call."""


class Flag(NamedTuple):
    """A finding about a recorded call."""

    run: int
    """The Run's place in the list that was replayed."""
    number: int | None
    """The call's number, or None for the final output."""
    call: Call
    finding: Finding

    @property
    def place(self) -> tuple[int, int | None]:
        """The Run's place and the call's number."""
        return self.run, self.number


def masks_of(rule: Rule) -> Iterator[int]:
    """Yield Bloom filters of words. A Rule can speak of a call only if it has all the words of one of them."""
    selector = rule.selector
    if rule.stage == "output" or selector.edits:
        yield 0
    yield from (bits_of([tool] if not is_glob(tool) else []) for tool in selector.tools)
    for program, *rest in selector.commands:
        words = [*([program.rpartition("/")[2]] if not is_glob(program) else []), *rest]
        yield bits_of(word for word in words if not is_glob(word) and not is_option(word))


def flags(rules: RuleSet, runs: Sequence[Run], recorded: bool = True) -> Iterator[Flag]:
    """Yield what the gate says about each call that ran. As in life, a session's later tasks see its earlier calls."""
    return _flags(rules, runs, lambda at, number: words_of(runs[at].calls[number]), recorded)


def flags_in(rules: RuleSet, cases: Sequence[Case]) -> Iterator[Flag]:
    """Do as `flags` does for the Runs of Cases, with the filters of words that those have kept."""
    return _flags(rules, [case.run for case in cases], lambda at, number: cases[at].word_filters[number], True)


def _flags(rules: RuleSet, runs: Sequence[Run], words: Callable[[int, int], int], recorded: bool) -> Iterator[Flag]:
    sessions: dict[tuple[str | None, str | None], History] = {}
    masks = {mask for rule in rules.rules for mask in masks_of(rule)}
    for at in sorted(range(len(runs)), key=lambda at: runs[at].time or "") if rules.rules else ():
        run = runs[at]
        reached = {number for number in range(len(run.calls)) if len(masks) > _FEW or has_any(words(at, number), masks)}
        history = History(run.project, recorded=recorded)
        if run.session and not run.parent:
            history = sessions.setdefault((run.project, run.session), history)
        elif not reached and not rules.about(run.project, OUTPUT, "output"):
            continue
        history.begin(run.task)
        history.locate(run.platform, run.machine)
        said = list(run.user_messages)
        ending = [(None, output_call(run.output))] if run.output is not None else []
        for number, call in (*enumerate(run.calls), *ending):
            while said and (number is None or said[0].after_call < number):
                history.hear(said.pop(0).text)
            if not call.blocked and (number is None or number in reached):
                yield from (Flag(at, number, call, finding) for finding in gate(rules, history, call).findings)
            if number is not None:
                history.add(call)
