"""Write a family's path as steps that someone could follow."""

import re
from collections import Counter
from collections.abc import Sequence

from hugskill.english import STOP_WORDS, key_words
from hugskill.grouping import grouped
from hugskill.lessons.procedures.condition_wording import alternatives, condition_of, tallies
from hugskill.lessons.procedures.families import Family
from hugskill.lessons.procedures.flows import Input, InputSource, given, inputs_in, is_chosen, uses_of
from hugskill.lessons.procedures.picks import field_that_picks, state_that_picks
from hugskill.lessons.procedures.plans import Plan
from hugskill.lessons.procedures.precedents import is_record_id
from hugskill.lessons.procedures.shared_steps import Trace, support
from hugskill.lessons.procedures.templates import templates_of
from hugskill.text import as_text, code, count, listed, one_line, prose
from hugskill.traces.achievements import only_reads, words_in
from hugskill.traces.changes import OPERAND
from hugskill.traces.steps import Step, Words

_SAYS_NOTHING = STOP_WORDS | {"add", "fix", "hello", "help", "hey", "hi", "let", "make", "now", "run", "update"}
_AGREEING = 5
"""How many distinct successful Runs must agree on a value before it is written as a constant."""
_FEW = 3


def title_of(name: Words) -> str:
    """Return a step's name as plain words."""
    return " ".join(words_in(name)) or " ".join(name)


def family_title(family: Family) -> str:
    """Name a family. Commands seldom say what they are for, so a word that opens nearly every request comes first."""
    openings = Counter(trace.case.run.task.strip().partition(" ")[0].lower() for trace in family.learning)
    [(opening, runs)] = openings.most_common(1)
    is_shell = any(step.command for step in family.learning[0].all(family.goal))
    if is_shell and runs >= 0.8 * len(family.learning) and opening.isalpha() and opening not in _SAYS_NOTHING:
        return " ".join(dict.fromkeys([opening, *([family.asked] if not opening.startswith(family.asked) else [])]))
    if not family.asked:
        return title_of(family.goal)
    own = [name for name in family.path if family.asked in key_words(title_of(name)) and not only_reads(name)]
    return title_of(own[-1]) if own else f"{title_of(family.goal)} for {family.asked}"


def plan_title(family: Family, plan: Plan) -> str:
    """Name a procedure. One for a kind of request is not named after a goal that depends on a state."""
    changes = [name for name in plan.path if name not in plan.conditions and not only_reads(name)]
    if family.asked and family.goal in plan.conditions and changes:
        return family_title(family._replace(goal=changes[-1]))
    return family_title(family)


def when_to_use(requests: list[str]) -> str:
    """Return the section that quotes typical requests."""
    return (
        "For requests like these:\n\n" + "\n".join(f"- “{prose(request, 140)}”" for request in requests)
        if requests
        else ""
    )


def occasion(requests: list[str], otherwise: str) -> str:
    """Return when to use a Skill, as words for its description."""
    return f"for requests like {listed((f'“{request}”' for request in requests[:2]), 'or')}" if requests else otherwise


def evidence(family: Family, steps: str = "these steps") -> str:
    """Return the sentence that says how many sessions took a family's steps."""
    cited = next(trace.case.id for trace in family.learning if trace.places(family.path))
    sessions = count(len(family.learning), "successful session")
    return (
        f"{support(family.path, family.learning)} of the {sessions} that this was drawn from took {steps}, such as"
        f" {cited}."
    )


class Procedure:
    """Writes the sections of a Skill from one family's plan."""

    def __init__(self, family: Family, plan: Plan, everything: Sequence[Trace]) -> None:
        self.family, self.plan, self.steps = family, plan, plan.steps
        self.templates = templates_of(family.learning, plan.path)
        self.commands = {plan.path[at]: text for at, text in self.templates.commands.items()}
        self._suppliers = {supply.lookup for supply in plan.supplies}
        self._successes = plan.precedents.independent(plan.precedents.successes) if plan.precedents else []
        self.uses = {name: self._uses(name) for name in self.steps}
        self.inputs = [
            [self._settled(item, name, everything) for item in inputs_in(self.uses[name], name)] for name in self.steps
        ]

    def _uses(self, name: Words) -> list[tuple[Trace, Step]]:
        """Return the calls that show how a step is made. A lookup that the family seldom needs borrows other Runs'."""
        uses = uses_of(self.family.learning, self.plan.path, name)
        if self.plan.precedents and len(uses) < _FEW and name in self._suppliers:
            return uses_of(self.plan.precedents.runs, (), name)
        return uses

    def _settled(self, item: Input, name: Words, everything: Sequence[Trace]) -> Input:
        """Return an input with the sources that the Skill should name."""
        if item.source.kind == "constant":
            item = item._replace(sources=(self._source_of_shared_value(item, name, everything),))
        if item.source.kind == "constant":
            return item
        earlier = self.steps[: self.steps.index(name)]
        sources = [
            InputSource("result", source.step) if source.kind == "argument" and source.step not in earlier else source
            for source in item.sources
        ]
        supplied = [
            InputSource("result", supply.lookup, supply.field)
            for supply in self.plan.supplies
            if (supply.step, supply.argument) == (name, item.name)
        ]
        always = [step for step in earlier if step not in self._suppliers]
        known = [source for source in sources if source.kind == "request" or source.step in always]
        is_id = 2 * sum(map(is_record_id, item.examples)) > len(item.examples)
        if supplied:
            sources = [*known, *supplied]
        elif name in self._suppliers:
            # What a search is for is new. That some Runs' values were in an earlier result does not say to reuse them.
            sources = known if is_id else []
        elif not is_id and any(source.step in self._suppliers for source in sources):
            sources = []
        return item._replace(sources=tuple(sources) or (InputSource("agent"),))

    def _source_of_shared_value(self, item: Input, name: Words, everything: Sequence[Trace]) -> InputSource:
        """Say where a value comes from that all the learning Runs gave.

        It is a constant only if no user chose it, more than a few Runs agree on it, and every Run of the project has
        it or it marks this family.
        """
        values = [as_text(given(step, name).get(item.name)) for trace in everything for step in trace.all(name)]
        own = [as_text(given(step, name).get(item.name)) for trace in self.family.traces for step in trace.all(name)]
        if is_chosen(item, self.uses[name], varies=len(set(values)) > 1):
            return InputSource("request")
        marks_the_family = len(set(own)) == 1 and values.count(own[0]) <= 1.5 * len(own)
        is_universal = Counter(values).most_common(1)[0][1] >= 0.97 * len(values)
        agreeing = [trace for trace in self.family.traces if name in trace.names]
        is_common = len(self.plan.precedents.independent(agreeing) if self.plan.precedents else agreeing) >= _AGREEING
        return InputSource("constant" if is_common and (is_universal or marks_the_family) else "agent")

    @property
    def is_bound(self) -> bool:
        """Whether the goal works on a value that an earlier step looked up or gave."""
        return any(item.source.step in self.steps for item in self.inputs[self.steps.index(self.family.goal)])

    def sections(self) -> dict[str, str]:
        """Return the Markdown of the inputs, the steps and the evidence, by heading."""
        steps = [f"{at + 1}. {self._line(at)}" for at in range(len(self.steps))]
        floating = listed(code(" ".join(name)) for name in self.plan.floating)
        also = [f"Also needed, at no fixed point: {floating}."] if floating else []
        instructions = "\n\n".join(["\n".join(steps), *alternatives(self.plan), *also])
        numbers = listed(str(self.steps.index(name) + 1) for name in self.plan.path)
        taken = "these steps" if self.plan.path == self.steps else f"steps {numbers}"
        shown = "\n\n".join(filter(None, [evidence(self.family, taken), tallies(self.plan)]))
        return {"Inputs": self._inputs(), "Steps": instructions, "Evidence": shown}

    def _line(self, at: int) -> str:
        """Return a step's instruction, after its condition if it has one."""
        condition, instruction = condition_of(self.plan, at), self._step(at)
        return f"{condition}: {instruction[0].lower()}{instruction[1:]}" if condition else instruction

    def _label(self, at: int, item: Input) -> str:
        if item.source.kind == "argument":
            earlier = self.steps.index(item.source.step)
            twin = next((other for other in self.inputs[earlier] if other.name == item.source.field), None)
            if twin and self._is_shell(at):
                return self._label(earlier, twin)
        name = item.name.lstrip("-")
        return (
            name if name != OPERAND and len(name) > 1 else _label_for(item, words_in(self.steps[at])[-1:] or ["input"])
        )

    def _is_shell(self, at: int) -> bool:
        return any(step.command for _, step in self.uses[self.steps[at]])

    def _inputs(self) -> str:
        """List the inputs, each where it first appears."""
        fresh = [
            (self._label(at, item), item)
            for at, items in enumerate(self.inputs)
            for item in items
            if item.source.kind in ("request", "result") and self.steps[at] not in self.commands
        ]
        origins = {label: self._origin(item) for label, item in reversed(fresh)}
        by_origin = grouped(dict.fromkeys(label for label, _ in fresh), origins.__getitem__)
        named = [
            f"- {code(name)}: from the request, such as {code(value, 60)}; ask if it is missing."
            for name, value in self.templates.examples.items()
            if name not in origins
        ]
        return "\n".join(
            [*named, *(f"- {listed(map(code, labels))}: {origin}." for origin, labels in by_origin.items())]
        )

    def _origin(self, item: Input) -> str:
        places = []
        for source in sorted(item.sources, key=lambda source: source.kind != "request"):
            step = (
                f"step {self.steps.index(source.step) + 1}"
                if source.step in self.steps
                else code(" ".join(source.step))
            )
            field = f"{code(source.field)} in " if source.field and source.kind == "result" else ""
            places.append("the request" if source.kind == "request" else f"{field}the result of {step}")
        ask = "; ask if it is missing" if places == ["the request"] else ""
        return f"from {listed(dict.fromkeys(places), 'or')}{ask}"

    def _step(self, at: int) -> str:
        name, items = self.steps[at], self.inputs[at]
        repeats = self._repeats(at)
        if self._is_shell(at):
            return f"Run {code(self.commands.get(name) or self._command(at), 200)}.{repeats}"
        parts = [self._argument(item) for item in items if item.source.kind != "agent"]
        own = [code(item.name) for item in items if item.source.kind == "agent"]
        chosen = f" Work out {listed(own)} from the task and the results so far." if own else ""
        return f"Call {code(name[0])}{f' with {listed(parts)}' if parts else ''}.{chosen}{self._picks(at)}{repeats}"

    def _picks(self, at: int) -> str:
        """Return the sentences that say which of the records in an earlier list a step is for."""
        return "".join(
            f" Take the {code(item.name)} of the record whose {code(state.field)} is {code(state.value)} in the result"
            f" of step {number}."
            for item in self.inputs[at]
            for number, lookup in enumerate(self.steps[:at], 1)
            if (state := state_that_picks(self.steps[at], item.name, lookup, self._successes))
        )

    def _repeats(self, at: int) -> str:
        """Return the sentence that says to repeat a step, if most Runs do, and how to know the right record."""
        name = self.steps[at]
        traces = [trace for trace in self.family.learning if name in trace.names]
        if 2 * sum(len(trace.all(name)) > 1 for trace in traces) <= len(traces):
            return ""
        if field := field_that_picks(name, self._successes):
            return (
                f" Repeat until {code(field)} in its result is the one that the user gave, and go on with that record."
            )
        return " Repeat as needed."

    def _argument(self, item: Input) -> str:
        if item.source.kind == "constant":
            return f"{code(item.name)} set to {code(as_text(item.examples[0]), 60)}"
        if item.source.kind == "argument":
            step = f"step {self.steps.index(item.source.step) + 1}"
            if item.source.field != item.name:
                return f"{code(item.name)} set to the {code(item.source.field)} of {step}"
            return f"the same {code(item.name)} as in {step}"
        return code(item.name)

    def _command(self, at: int) -> str:
        """Return one Run's own command, with a name in place of each value that varies."""
        text = self.uses[self.steps[at]][0][1].text
        for item in (item for item in self.inputs[at] if item.source.kind != "constant"):
            values, *others = (example if isinstance(example, list) else [example] for example in item.examples)
            for value in (value for value in values if not all(value in other for other in others)):
                text = re.sub(rf"(?<![\w-]){re.escape(value)}(?![\w-])", f"<{self._label(at, item)}>", text)
        return one_line(text, 200)


def _label_for(item: Input, fallback: list[str]) -> str:
    """Name an input that has no name of its own after what its values look like."""
    sample = as_text(item.examples[0])
    if re.fullmatch(r"v?\d+(\.\d+)+", sample):
        return "version"
    if "/" in sample:
        return "path"
    return "text" if " " in sample else f"{fallback[0]}-target"
