"""Draw a lesson from a mistake, or say why there is none."""

import re
from typing import NamedTuple

from hugskill.cases.case import Case
from hugskill.grouping import grouped, learning_share
from hugskill.lessons.drafts import NoLesson
from hugskill.lessons.kind import fewer_sessions
from hugskill.lessons.pitfalls.belonging import also_when_it_works, is_done_anyway, was_installed_since
from hugskill.lessons.pitfalls.guards import Guard, GuardSearch, rules_of
from hugskill.lessons.pitfalls.mistakes import Mistake, Sighting, heads_of, ranked_fixes, sessions_in
from hugskill.lessons.pitfalls.signs import is_identifier
from hugskill.lessons.reach import Reach, reaches_of
from hugskill.library.config import Config
from hugskill.library.lessons import Trigger
from hugskill.replay.evidence import Evidence, try_guard
from hugskill.text import count
from hugskill.traces import activity, symptoms
from hugskill.traces.changes import Fix, arguments
from hugskill.traces.steps import Step

_AGREEMENT = 0.5
"""The share of the sessions that got past a mistake that must have done so in the same way."""
_FIXES_TRIED = 4


class Pitfall(NamedTuple):
    """A mistake with the fix that its sessions agree on, and the guard that sees it coming, if there is one."""

    sightings: Mistake
    """Only those of the sessions that it was drawn from."""
    fix: Fix
    guard: Guard | None
    has_stopped: bool = False
    """Whether the call used to work and now always fails. A guard on it would flag the earlier Cases."""
    reach: Reach = Reach()

    @property
    def project(self) -> str:
        """The project in which it was seen."""
        return self.sightings[0].case.project

    @property
    def fixed(self) -> Mistake:
        """The sightings in which the fix worked."""
        return [sighting for sighting in self.sightings if self.fix in sighting.failure.remedies]

    @property
    def is_about_a_program(self) -> bool:
        """Whether an installed program is missing, or lacks an option. That is so in any project."""
        is_installed = all("/" not in word for one in self.sightings for word in (*one.stem, *self.fix.words))
        is_missing = self.fix.kind == "replace" and all(map(_lacks_its_program, self.sightings))
        return is_installed and (self.fix.kind == "drop" or is_missing)

    @property
    def triggers(self) -> tuple[Trigger, ...]:
        """The calls and errors by which it is recognised."""
        return self.triggers_of(self.sightings)

    @staticmethod
    def triggers_of(sightings: Mistake) -> tuple[Trigger, ...]:
        """Return the calls and errors of these sightings, the most often seen first."""
        groups = grouped(sightings, lambda sighting: (sighting.stem, sighting.failure.error.signature)).values()
        ranked = sorted(groups, key=lambda group: -len(sessions_in(group)))
        return tuple(Trigger(heads_of(group)[0], group[0].failure.error.signature) for group in ranked)


def draw(mistake: Mistake, evidence: Evidence, config: Config) -> Pitfall:
    """Return the lesson of a mistake, with the widest reach in which a guard holds. Raises NoLesson."""
    everything = evidence.cases_of(mistake[0].case.project)
    needed = _require_pattern(mistake, config)
    if also_when_it_works([sighting.failure.step for sighting in mistake], everything):
        raise NoLesson("The same line is also printed when the call works, so it is not the cause.")
    last = mistake[-1]
    if _lacks_its_program(last) and was_installed_since(last.stem[0], last.case, everything):
        raise NoLesson("It has stopped being true: the program has since been installed.")
    if any(
        re.search(r"[\w.]\\\w\w", step.text) for step in _commands_in(mistake) if last.case.run.platform == "windows"
    ):
        raise NoLesson("Its commands have Windows paths, which hugskill reads as a POSIX shell would, and so wrongly.")
    found: list[Pitfall | NoLesson] = []
    sizes = set()
    for reach in reaches_of([sighting.case for sighting in mistake], all(map(_is_of_the_system, mistake))):
        cases = [case for case in everything if reach.covers(case)]
        if len(cases) in sizes:
            continue
        sizes.add(len(cases))
        try:
            found.append(pitfall := _draw(mistake, needed, cases, evidence, config)._replace(reach=reach))
        except NoLesson as why:
            found.append(why)
        else:
            if pitfall.guard:
                return pitfall
    if isinstance(found[0], NoLesson):
        raise found[0]
    return found[0]


def _commands_in(mistake: Mistake) -> list[Step]:
    fixes = (remedy.setup or remedy.step for one in mistake for remedy in one.failure.remedies.values())
    return [step for step in (*(one.failure.step for one in mistake), *fixes) if step.command]


def _lacks_its_program(sighting: Sighting) -> bool:
    return "/" not in sighting.stem[0] and symptoms.lacks_program(sighting.failure.error.line, sighting.stem[0])


def _is_of_the_system(sighting: Sighting) -> bool:
    """Say whether the error is about what the operating system has: a program, or an option of one of its own."""
    program, line = sighting.stem[0], sighting.failure.error.line
    return _lacks_its_program(sighting) or (activity.is_system_utility(program) and line.startswith(f"{program}:"))


def is_named_by_its_error(fix: Fix, error: str) -> bool:
    """Say whether an error names the option or variable that the fix adds or drops."""
    name = fix.words[0].lower()
    return fix.kind in ("add", "drop", "env") and len(name) > 2 and name in re.findall(r"[\w-]+", error.lower())


def _draw(mistake: Mistake, needed: int, everything: list[Case], evidence: Evidence, config: Config) -> Pitfall:
    """Choose the fix and the guard from the earliest two thirds of the sessions alone."""
    sessions = sessions_in(mistake)
    held_out = set(
        sessions[
            learning_share(len(sessions), needed if len(sessions) <= config.min_sessions else config.min_sessions) :
        ]
    )
    learning = [sighting for sighting in mistake if sighting.session not in held_out]
    cases = [case for case in everything if evidence.sessions[case.id] not in held_out]
    if not (fixes := [fix for fix in _agreed_fixes(learning) if not is_done_anyway(fix, learning, cases)]):
        raise NoLesson("What agents do next is what they do anyway, so it is no fix for this error.")

    def guarded(among: list[Case]) -> Pitfall | None:
        options = (
            Pitfall(learning, fix, GuardSearch(learning, fix, among, config.max_false_flags).best()) for fix in fixes
        )
        return next((option for option in options if option.guard), None)

    pitfall = guarded(cases)
    recent = [case for case in cases if case.order >= learning[0].case.order]
    if pitfall is None and len(recent) < len(cases) and (lately := guarded(recent)) and lately.guard:
        worked = {case_id for case_id, _ in try_guard(rules_of(lately.guard.spec), everything).worked}
        if all(case.order < learning[0].case.order for case in everything if case.id in worked):
            return lately._replace(guard=None, has_stopped=True)
    pitfall = pitfall or _unguarded(learning, fixes)
    if pitfall.guard and try_guard(rules_of(pitfall.guard.spec), everything).false_share > config.max_false_flags:
        # The sign that the early sessions gave was chance. The advice may still be good after the error.
        pitfall = _unguarded(learning, fixes)
    later = [sighting for sighting in mistake if sighting.session in held_out]
    if _are_rejections(mistake) and not later:
        raise NoLesson("It needs one more session that tries the same option.")
    if not pitfall.guard and later and not any(pitfall.fix in sighting.failure.remedies for sighting in later):
        raise NoLesson("The later sessions that met it did not get past it in this way.")
    if _has_cleared(pitfall, mistake, everything):
        raise NoLesson(
            "The same call has since worked with no fix, and not failed again, so the cause was in the environment."
        )
    return pitfall


def _require_pattern(mistake: Mistake, config: Config) -> int:
    """Return how many sessions it is to be drawn from. Raises NoLesson if it has too few, or no fix."""
    sessions = len(sessions_in(mistake))
    cleared = len(sessions_in(sighting for sighting in mistake if sighting.failure.noise == "cleared"))
    fixes = ranked_fixes(mistake)
    if cleared and cleared * 2 >= (fixes[0][1] if fixes else 0):
        raise NoLesson("It cleared by itself: the same call worked again with nothing changed.")
    missing = config.min_sessions + 1 - sessions
    if not fixes:
        more = f", and {count(missing, 'more session')} with it" if missing > 0 else ""
        raise NoLesson(f"No Run shows a fix. It needs Runs in which the agent gets past this error{more}.")
    if sessions < config.min_sessions:
        raise NoLesson(
            f"It needs {count(missing, 'more independent session')}: {config.min_sessions} to learn from and 1 to"
            " test on."
        )
    is_named = all(is_named_by_its_error(fixes[0][0], sighting.failure.error.signature) for sighting in mistake)
    return fewer_sessions(config) if is_named else config.min_sessions


def _agreed_fixes(learning: Mistake) -> list[Fix]:
    ranked = ranked_fixes(learning)
    recovered = len(
        sessions_in(sighting for sighting in learning if sighting.failure.remedies or sighting.failure.retry)
    )
    agreed = [
        fix
        for fix, sessions in ranked
        if sessions >= max(2, _AGREEMENT * recovered, 0.7 * ranked[0][1]) and _is_credible(fix, learning)
    ]
    if not agreed:
        raise NoLesson("The agent got past it in a different way each time. It needs Runs that agree on a fix.")
    return agreed[:_FIXES_TRIED]


def _is_credible(fix: Fix, learning: Mistake) -> bool:
    """Say whether a fix really worked. What merely came in between must have done so nearly every time."""
    remedies = [(sighting, sighting.failure.remedies[fix]) for sighting in learning if fix in sighting.failure.remedies]
    if all(remedy.step.error or remedy.edited for _, remedy in remedies):
        return False
    # A folder in one person's home is no advice for the next. A fact names it from the root of the repository.
    if fix.kind == "setup" and fix.words[0] == "cd" and fix.words[-1].startswith("~"):
        return False
    # Where a program says that it lacks an option, only leaving that out is a fix. The rest is the agent's next idea.
    rejected = {symptoms.rejected_word(sighting.failure.error.line) or "" for sighting, _ in remedies}
    if all(word.startswith("-") for word in rejected) and not (fix.kind == "drop" and fix.words[0] in rejected):
        return False
    if any(remedy.sure for _, remedy in remedies):
        return True
    return len(sessions_in(sighting for sighting, _ in remedies)) >= max(3, 0.75 * len(sessions_in(learning)))


def _unguarded(learning: Mistake, fixes: list[Fix]) -> Pitfall:
    """Return a pitfall with no guard. Since no guard will be tested, the fix itself must be beyond doubt."""
    lines = [sighting.failure.error.line for sighting in learning]
    is_an_error = all(symptoms.names_a_fault(line) or symptoms.blames_the_call(line) for line in lines)
    # An option that a program lacks is a fact, which says so before the call.
    is_a_fact = _are_rejections(learning)
    for fix in fixes if (is_an_error and not is_a_fact) or not learning[0].failure.step.command else ():
        sure = [
            sighting
            for sighting in learning
            if fix in sighting.failure.remedies and sighting.failure.remedies[fix].sure
        ]
        if len(sessions_in(sure)) >= max(2, 0.6 * len(sessions_in(learning))) and _says_something(fix, sure):
            return Pitfall(learning, fix, None)
    raise NoLesson(
        "The same call often works, nothing in it shows when it will not, and no one fix is to thank each time."
    )


def _are_rejections(sightings: Mistake) -> bool:
    """Say whether each time a program said that it has no such option."""
    return all((symptoms.rejected_word(one.failure.error.line) or "").startswith("-") for one in sightings)


def _says_something(fix: Fix, sightings: Mistake) -> bool:
    """Say whether a fix is worth telling. Any agent tries another value, or another tool when a thing is not found."""
    if fix.kind == "replace":
        return not symptoms.is_absence(sightings[0].failure.error.line) or sightings[0].failure.step.command is not None
    first, *rest = (arguments(sighting.failure.remedies[fix].step).get(fix.words[0], []) for sighting in sightings)
    return fix.kind != "value" or (all(values == first for values in rest) and not any(map(is_identifier, first)))


def _has_cleared(pitfall: Pitfall, mistake: Mistake, cases: list[Case]) -> bool:
    """Say whether the call always failed up to some Run, and has worked as it is ever since."""
    last = max(sighting.case.order for sighting in mistake)
    if pitfall.guard:
        worked = {case_id for case_id, _ in try_guard(rules_of(pitfall.guard.spec), cases).worked}
        # Without times, the order of Runs is too weak a reason to drop a guard that passes.
        orders = [case.order for case in cases if case.id in worked and case.run.time]
    else:
        hit = {sighting.session for sighting in mistake} | {sighting.case.id for sighting in mistake}
        calls = {_essence(sighting.failure.step) for sighting in mistake}
        orders = [case.order for case in cases if case.id not in hit and _works_plainly(case, calls)]
    return bool(orders) and min(orders) > last


def _works_plainly(case: Case, calls: set[object]) -> bool:
    working = case.once("working calls", lambda: {_essence(step) for step in case.steps if not step.error})
    return not calls.isdisjoint(working)


def _essence(step: Step) -> object:
    return (step.command.argv, *step.command.env) if step.command else step.text
