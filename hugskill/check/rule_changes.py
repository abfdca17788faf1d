"""What a change to the ontology or the config does, for its reviewer. None of it fails a Proposal."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from hugskill.cases.cards import Card
from hugskill.cases.case import Case
from hugskill.cases.purged import day_before
from hugskill.check.near_misses import near_misses
from hugskill.findings import Finding
from hugskill.library.config import Config
from hugskill.ontology.constraints import REQUIREMENTS, names
from hugskill.ontology.packs import Ontology, is_guard
from hugskill.ontology.recorded_runs import Flag
from hugskill.ontology.rules import LEVELS, Rule, RuleSet
from hugskill.ontology.targets import VARIABLES
from hugskill.replay.evidence import Evidence, logic_of
from hugskill.replay.excerpt_flags import flags_in_any
from hugskill.text import as_text, count, listed, one_line

_DEMANDS = (*REQUIREMENTS, "required_tools", "forbidden_tools", "values", "type", "fields", "min", "max")
_NARROWERS = ("when", "task", "high_risk", "exact")
_WIDER_IS_STRICTER = ("tool", "command", "bind", "goal", "required_tools", "forbidden_tools")
_STRENGTH = {level: rank for rank, level in enumerate(LEVELS.values())}


@dataclass(frozen=True)
class RuleChanges:
    """Which Rules a change removes, weakens or adds, and which recorded calls it would judge otherwise."""

    removed: list[str]
    weakened: dict[str, str]
    """With the reason. A change that cannot be shown to be stricter counts."""
    added: list[str]
    newly_stopped: list[dict[str, Any]]
    newly_allowed: list[dict[str, Any]]
    findings: list[Finding]

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        weakened = [{"rule": rule, "how": how} for rule, how in self.weakened.items()]
        return {**{name: value for name, value in vars(self).items() if name != "findings"}, "weakened": weakened}


def compare_rules(before: Ontology, after: Ontology, evidence: Evidence) -> RuleChanges:
    """Compare two versions of the ontology, by their text and on the recorded calls."""
    old, new = _by_id(before), _by_id(after)
    removed = [rule for rule in old if rule not in new]
    weakened = {rule: how for rule in old if rule in new and (how := listed(_weakenings(old[rule], new[rule])))}
    look = "Make sure that this is meant."
    findings = [Finding(rule, f"{rule} is removed.", look, "warning", old[rule][0].path) for rule in removed]
    findings += [
        Finding(rule, f"{rule} is weakened: {how}.", look, "warning", new[rule][0].path, new[rule][0].line)
        for rule, how in weakened.items()
    ]
    findings += [
        Finding(
            "repair",
            "This pack is broken on the base, so its old Rules could not be compared.",
            "Read the diff.",
            "warning",
            path,
        )
        for path in dict.fromkeys(finding.path for finding in before.findings)
    ]
    unchanged = {pack.path: pack.document.value for pack in before.packs}
    findings += near_misses([pack for pack in after.packs if unchanged.get(pack.path) != pack.document.value], evidence)
    differing = {name for name in {*old, *new} if _logic(old.get(name, [])) != _logic(new.get(name, []))}
    changed = [rule for side in (old, new) for name in sorted(differing) for rule in side.get(name, ())]
    sides = [RuleSet(rule for rules in side.values() for rule in rules) for side in (old, new)]
    stopped: list[dict[str, Any]] = []
    allowed: list[dict[str, Any]] = []
    # A Rule on results also decides what other Rules may rely on.
    is_local = all(rule.stage != "result" for rule in changed)
    for cases in evidence.replayable(evidence.within_reach(changed, None) if is_local else evidence.cards.values()):
        was, now = (_strongest(rules, cases) for rules in sides)
        stopped += _harsher(now, was, cases)
        allowed += _harsher(was, now, cases)
    for calls, verb in ((stopped, "stops"), (allowed, "allows")):
        if calls:
            worked = sum(call["worked"] for call in calls)
            findings.append(
                Finding(
                    f"newly-{'stopped' if calls is stopped else 'allowed'}",
                    f"It newly {verb} {count(len(calls), 'recorded call')}, of which {worked} had worked.",
                    "",
                    "info",
                )
            )
    return RuleChanges(removed, weakened, [rule for rule in new if rule not in old], stopped, allowed, findings)


def _logic(rules: list[Rule]) -> list[object]:
    return list(map(logic_of, rules))


def _by_id(ontology: Ontology) -> dict[str, list[Rule]]:
    found: dict[str, list[Rule]] = {}
    for rule in ontology.loaded.rules:
        if not is_guard(rule):
            found.setdefault(rule.id, []).append(rule)
    return found


def _weakenings(old: list[Rule], new: list[Rule]) -> Iterator[str]:
    was, now = (max((rule.mode for rule in rules), key=list(LEVELS).index) for rules in (old, new))
    if list(LEVELS).index(now) < list(LEVELS).index(was):
        yield f"its mode goes from {was} to {now}"
    if max(rule.signoffs for rule in new) < max(rule.signoffs for rule in old):
        yield "it needs fewer sign-offs"
    scope, former = new[0].projects, old[0].projects
    if scope is not None and (former is None or not former <= scope):
        yield f"it holds only in {listed(sorted(scope)) or 'no project'}"
    yield from _logic_changes(old[0].spec, new[0].spec)


def _logic_changes(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[str]:
    for key in {**old, **new}:
        was, now = old.get(key), new.get(key)
        if was == now or key in ("review", "committee_size") or _is_stricter(key, was, now):
            continue
        if now is None or was is None:
            yield f"`{key}` is {'dropped' if now is None else 'added'}"
        else:
            yield (
                f"`{key}` changes from `{one_line(as_text(was), 100)}` to `{one_line(as_text(now), 100)}`, which may"
                " allow more"
            )


def _is_stricter(key: str, was: Any, now: Any) -> bool:
    if key in VARIABLES and was is not None and now is not None:
        return _selects_more(names(was), names(now))
    if was is None or now is None:
        return key in (_DEMANDS if was is None else _NARROWERS)
    if key in _WIDER_IS_STRICTER:
        return set(names(was)) <= set(names(now))
    if key in ("min", "max"):
        return bool(now > was if key == "min" else now < was)
    return key == "values" and all(value in was for value in now)


def _selects_more(was: list[str], now: list[str]) -> bool:
    """Say whether a list of globs differs only by added globs and dropped exceptions."""
    kept = [glob for glob in was if glob in now or not glob.startswith("!")]
    return kept == [glob for glob in now if glob in was or glob.startswith("!")]


def _strongest(rules: RuleSet, cases: list[Case]) -> dict[tuple[int, int | None], Flag]:
    found = sorted(flags_in_any(rules, cases), key=lambda flag: _STRENGTH[flag.finding.level])
    return {flag.place: flag for flag in found if flag.finding.level != "log"}


def _harsher(
    these: dict[tuple[int, int | None], Flag], those: dict[tuple[int, int | None], Flag], cases: list[Case]
) -> list[dict[str, Any]]:
    """Return the calls on which `these` decide more harshly than `those`."""
    return [
        {
            "case": cases[flag.run].id,
            "run": cases[flag.run].run.id,
            "call": flag.number,
            "tool": flag.call.tool,
            "text": one_line(flag.call.command or as_text(flag.call.args), 100),
            "rule": flag.finding.rule,
            "decision": flag.finding.level,
            "worked": flag.call.ok,
        }
        for place, flag in sorted(these.items(), key=lambda item: (item[1].run, item[1].number or 0))
        if place not in those or _STRENGTH[those[place].finding.level] < _STRENGTH[flag.finding.level]
    ]


def expiry_warnings(old: Config, new: Config, cards: Iterable[Card]) -> list[Finding]:
    """Return a warning if a change to the config shortens the time for which private Cases are kept."""
    days = new.keep_cases_days
    if not days or (old.keep_cases_days and old.keep_cases_days <= days):
        return []
    first_day = day_before(days)
    going = sum("" < (card.ended or card.time) < first_day for card in cards if not card.is_excerpt)
    message = (
        f"Every clone will purge its private Cases that are over {count(days, 'day')} old. This one has"
        f" {count(going, 'Case')} of that age. A rollback does not bring them back."
    )
    fix = "Make sure that this is meant. `hugskill backup FILE` keeps a copy."
    return [Finding("keep_cases_days", message, fix, "warning", "hugskill.yaml")]


def compare_settings(old: Config, new: Config) -> list[Finding]:
    """Return a warning for each change to the config that weakens the checks, or widens what they can reach."""
    looser = {
        "min_sessions": new.min_sessions < old.min_sessions,
        "max_false_flags": new.max_false_flags > old.max_false_flags,
        "max_cases": new.max_cases < old.max_cases,
        "max_stopped_runs": new.max_stopped_runs > old.max_stopped_runs,
    }
    reach = {
        "sandbox": "It changes where, and within what limits, code from Proposals runs",
        "agent": "It changes what agent replay runs, what that can reach, or whether it is required",
        "review": "It changes who may approve, or where",
        "model": "It changes which model is sent Cases, or the command that is run for it",
    }
    fix = "Make sure that this is meant."
    return [
        Finding(name, f"{what}, on everyone's machine.", fix, "warning", "hugskill.yaml")
        for name, what in reach.items()
        if getattr(old, name) != getattr(new, name)
    ] + [
        Finding(
            name,
            f"The evidence rules are weakened: {name} goes from {getattr(old, name)} to {getattr(new, name)}.",
            fix,
            "warning",
            "hugskill.yaml",
        )
        for name, is_looser in looser.items()
        if is_looser
    ]
