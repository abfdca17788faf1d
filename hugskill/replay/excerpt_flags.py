"""What Rules may conclude from an excerpt, which lacks most calls of its Run and most fields of its calls."""

from collections.abc import Iterator, Sequence

from hugskill.cases.case import Case
from hugskill.cases.excerpts import joined
from hugskill.grouping import grouped
from hugskill.ontology.recorded_runs import Flag, flags_in
from hugskill.ontology.requirements import Forbidden, Holds
from hugskill.ontology.rules import Rule, RuleSet
from hugskill.traces.splitting import did_fail


def _flags_in_excerpts(rules: Sequence[Rule], cases: Sequence[Case]) -> Iterator[Flag]:
    """Do as `flags_in` does, for Cases of which there are only excerpts.

    The guard that an excerpt was cut for judges it in full. Any other Rule could miss something that was cut away, so
    its flag counts only on a call that failed, or on a command that it judges with no regard to the history.
    """
    own = {name for case in cases for one in case.excerpts for name in one.names}
    for guard, some in grouped(rules, lambda rule: rule.id if rule.id in own else "").items():
        parts = [case.cut_for(guard) for case in cases]
        in_context = {rule.id for rule in some for need in rule.requirements if not isinstance(need, Forbidden | Holds)}
        for flag in flags_in(RuleSet(some), [part or case for part, case in zip(parts, cases, strict=True)]):
            if part := parts[flag.run]:
                yield flag._replace(number=_number_in(cases[flag.run], part, flag.number))
            elif did_fail(flag.call) or (flag.call.command and flag.finding.rule not in in_context):
                yield flag


def flags_in_any(rules: RuleSet, cases: Sequence[Case]) -> Iterator[Flag]:
    """Do as `flags_in` does, for whole Cases and excerpts together."""
    for is_excerpt, places in grouped(range(len(cases)), lambda at: bool(cases[at].excerpts)).items():
        some = [cases[at] for at in places]
        found = _flags_in_excerpts(rules.rules, some) if is_excerpt else flags_in(rules, some)
        yield from (flag._replace(run=places[flag.run]) for flag in found)


def _number_in(case: Case, part: Case, number: int | None) -> int | None:
    """Return the place that a call of some of a Case's excerpts has among the calls of all of them."""
    return None if number is None else joined(case.excerpts).numbers.index(joined(part.excerpts).numbers[number])
