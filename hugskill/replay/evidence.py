"""The evidence rules: benefit counts only on held-out Cases, and harm on all Cases in scope."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from hugskill.library.cases import Case
from hugskill.library.config import Config
from hugskill.library.sessions import sessions_of
from hugskill.ontology.requirements import After, Fresh
from hugskill.ontology.rules import Rule, RuleSet
from hugskill.replay.trace import flags
from hugskill.text import count
from hugskill.traces.steps import did_fail

Spot = tuple[str, int | None]
"""A Case's id and the number of a call in it."""


class Evidence:
    """The Cases that a change is judged on. hugskill's own replays are never among them."""

    def __init__(self, cases: Iterable[Case]) -> None:
        ordered = sorted(cases, key=lambda case: case.order)
        self.sessions = sessions_of(ordered)
        self.cases: Mapping[str, Case] = {case.id: case for case in ordered if not case.run.is_replay}

    def in_scope(self, projects: frozenset[str] | None) -> list[Case]:
        return [case for case in self.cases.values() if projects is None or case.project in projects]


@dataclass(frozen=True)
class Trial:
    """What one guard flags."""

    cases: int
    failed: tuple[Spot, ...]
    worked: tuple[Spot, ...]

    @property
    def false_share(self) -> float:
        return len(self.worked) / ((len(self.failed) + len(self.worked)) or 1)


def try_guard(rules: list[Rule], cases: list[Case]) -> Trial:
    spots = {
        (cases[flag.run].id, flag.number): flag.call for flag in flags(RuleSet(rules), [case.run for case in cases])
    }
    failed = {spot: did_fail(call) for spot, call in spots.items()}
    return Trial(
        len(cases), tuple(spot for spot in spots if failed[spot]), tuple(spot for spot in spots if not failed[spot])
    )


def has_started_to_work(trial: Trial, evidence: Evidence) -> bool:
    """Whether the calls that a guard flags have worked in two sessions since they last failed."""
    last = max((evidence.cases[case_id].order for case_id, _ in trial.failed), default=None)
    since = {evidence.sessions[case_id] for case_id, _ in trial.worked if last and evidence.cases[case_id].order > last}
    return len(since) > 1


def harm_of(rules: list[Rule], trial: Trial, evidence: Evidence, config: Config, kind: str | None) -> str | None:
    """Why a guard does too much harm, if it does.

    `kind` is that of its lesson. A checkpoint, a model's contrast and a hand-written guard on the order of calls are
    there for calls that would work, and spoil the Run.
    """
    is_about_order = any(isinstance(need, After | Fresh) for rule in rules for need in rule.requirements)
    if kind != "contrast" and not (is_about_order and kind in ("checkpoint", None)):
        if trial.false_share <= config.max_false_flags:
            return None
        total = count(len(trial.worked) + len(trial.failed), "call")
        return (
            f"{len(trial.worked)} of the {total} that it flags had worked, and at most {config.max_false_flags:.0%} may"
        )
    good = [case for case in evidence.in_scope(rules[0].projects) if case.outcome != "failure"]
    covering = [rule._replace(when=(), requirements=(_Always(),)) for rule in rules]
    covered = {good[flag.run].id for flag in flags(RuleSet(covering), [case.run for case in good])}
    stopped = covered & {case_id for case_id, _ in trial.worked}
    if len(stopped) <= config.max_stopped_runs * len(covered):
        return None
    return (
        f"it stops working calls in {len(stopped)} of the {count(len(covered), 'good Run')} that it covers, and at most"
        f" {config.max_stopped_runs:.0%} may"
    )


class _Always:
    def breach(self, moment: object) -> str:
        return "covered"
