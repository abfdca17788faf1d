"""Run the gate over recorded Runs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

from hugskill.cases.case import Case
from hugskill.findings import Finding
from hugskill.ontology.gate import gate, output_call
from hugskill.ontology.history import History
from hugskill.ontology.needles import needles_of
from hugskill.ontology.passages import EachPassage
from hugskill.ontology.requirements import Forbidden, Holds, UserSaid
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
    tools = selector.filed_under if selector.targets else selector.tools
    yield from (bits_of([tool] if not is_glob(tool) else []) for tool in tools)
    for program, *rest in selector.commands:
        words = [*([program.rpartition("/")[2]] if not is_glob(program) else []), *rest]
        yield bits_of(word for word in words if not is_glob(word) and not is_option(word))


def looks_back(rule: Rule) -> bool:
    """Say whether what a Rule finds in a call may depend on earlier calls."""
    return not all(isinstance(need, Forbidden | Holds | UserSaid | EachPassage) for need in rule.requirements)


def flags(rules: RuleSet, runs: Sequence[Run], recorded: bool = True) -> Iterator[Flag]:
    """Yield what the gate says about each call that ran. As in life, a session's later tasks see its earlier calls."""
    masks = _few_masks(rules)
    reached = [
        {number for number, call in enumerate(run.calls) if masks is None or has_any(words_of(call), masks)}
        for run in runs
    ]
    return _flags(rules, runs, reached, recorded)


def flags_in(rules: RuleSet, cases: Sequence[Case]) -> Iterator[Flag]:
    """Do as `flags` does for the Runs of Cases, whose indexes say which calls the Rules could be about."""
    if (masks := _few_masks(rules)) is None:
        return flags(rules, [case.run for case in cases])
    each = list(map(needles_of, rules.rules))
    needles = {needle for some in each for needle in some or ()} if all(each) else None
    reached = [case.call_index.reached(masks, needles) if masks else set() for case in cases]
    return _flags(rules, [case.run for case in cases], reached, True)


def _few_masks(rules: RuleSet) -> set[int] | None:
    masks = {mask for rule in rules.rules for mask in masks_of(rule)}
    return masks if len(masks) <= _FEW else None


def _flags(rules: RuleSet, runs: Sequence[Run], reached: Sequence[set[int]], recorded: bool) -> Iterator[Flag]:
    """Replay the sessions in which a call or a final output is to be judged."""
    threads = [(run.project, run.session) if run.session and not run.parent else at for at, run in enumerate(runs)]
    projects = {run.project for run in runs}
    of_output, of_result = (
        {name for name in projects if rules.about(name, OUTPUT, stage)} for stage in ("output", "result")
    )
    judged = [
        bool(numbers) or run.project in of_output or (run.project in of_result and thread != at)
        for at, (run, numbers, thread) in enumerate(zip(runs, reached, threads, strict=True))
    ]
    left = Counter(compress(threads, judged))
    histories: dict[object, History] = {}
    needs_all = any(map(looks_back, rules.rules))
    for at in sorted((at for at, thread in enumerate(threads) if thread in left), key=lambda at: runs[at].time or ""):
        if left[thread := threads[at]]:
            left[thread] -= judged[at]
            if thread not in histories:
                histories[thread] = History(runs[at].project, recorded=recorded)
            for number, call in _replayed(runs[at], reached[at], histories[thread], needs_all):
                yield from (Flag(at, number, call, one) for one in gate(rules, histories[thread], call).findings)


def _replayed(run: Run, reached: set[int], history: History, needs_all: bool) -> Iterator[tuple[int | None, Call]]:
    """Yield each call that is to be judged, and then the final output, with the history brought up to it.

    Unless it `needs_all`, the history gets only blocked calls, by which the gate knows a repeated refusal.
    """
    history.begin(run.task)
    history.locate(run.platform, run.machine)
    history.roots = (run.root,) if run.root else ()
    said = list(run.user_messages)
    for number, call in enumerate(run.calls):
        if number in reached and not call.blocked:
            while said and said[0].after_call < number:
                history.hear(said.pop(0).text)
            yield number, call
        if needs_all or call.blocked:
            history.add(call)
    if run.output is not None:
        for message in said:
            history.hear(message.text)
        yield None, output_call(run.output)
