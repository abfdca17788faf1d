"""Write when a plan's step is taken, and the evidence for it."""

from hugskill.grouping import grouped
from hugskill.lessons.procedures.conditions import Condition
from hugskill.lessons.procedures.plans import Plan
from hugskill.text import code, count, listed
from hugskill.traces.steps import Words


def condition_of(plan: Plan, at: int) -> str:
    """Return the words that open a step which is not always taken, such as "If `status` in … is `held`"."""
    name = plan.steps[at]
    condition = plan.conditions.get(name)
    if name in plan.follows:
        also = f" and {_clause(plan, name, condition)}" if condition else ""
        return f"Only if you took step {plan.steps.index(plan.follows[name]) + 1}{also}"
    if condition:
        return f"{'If' if condition.tally.is_enough else 'Only if'} {_clause(plan, name, condition)}"
    wanted = [
        f"{code(supply.argument)} for step {plan.steps.index(supply.step) + 1}"
        for supply in plan.supplies
        if supply.lookup == name
    ]
    return f"If you have yet to find {listed(wanted, 'or')}" if wanted else ""


def alternatives(plan: Plan) -> list[str]:
    """Return a sentence for each value that several lookups can find, since their order is no order of preference."""
    sentences = []
    for (_, argument), supplies in grouped(plan.supplies, lambda supply: (supply.step, supply.argument)).items():
        if len(numbers := sorted(plan.steps.index(supply.lookup) + 1 for supply in supplies)) > 1:
            sentences.append(
                f"Steps {listed(map(str, numbers))} are different ways to find {code(argument)}."
                " Take those that fit the request."
            )
    return list(dict.fromkeys(sentences))


def tallies(plan: Plan) -> str:
    """Return a list that says, for each condition, how many successes met it with and without taking its step."""
    own = {name for name, condition in plan.conditions.items() if not condition.is_borrowed}
    numbers = [at + 1 for at, name in enumerate(plan.steps) if name in own]
    lines = []
    for tally, group in grouped(numbers, lambda number: plan.conditions[plan.steps[number - 1]].tally).items():
        lines.append(
            f"- {'Step' if len(group) == 1 else 'Steps'} {listed(map(str, group))}: the condition held in all"
            f" {count(tally.took, 'distinct successful Run')} with the step, and in {tally.skipped_despite} of the"
            f" {tally.skipped} without it."
        )
    return "\n".join(lines)


def _clause(plan: Plan, name: Words, condition: Condition) -> str:
    if not condition.state:
        wanted = "it" if condition.asked_for == name else f"step {plan.steps.index(condition.asked_for) + 1}"
        return f"the user asks for {wanted}"
    step, field, value, comparison = condition.state
    result = f"the result of step {plan.steps.index(step) + 1}"
    if not field:
        return f"{result} says {code(value)}"
    if comparison:
        return f"{code(field)} is {comparison} {code(value)} in {result}"
    return f"{'any ' if '[' in field else ''}{code(field)} in {result} is {code(value)}"
