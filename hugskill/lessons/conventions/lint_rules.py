"""The rules that a project's checks keep enforcing, and the commands that mend what they complain of."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from hugskill.cases.case import Case
from hugskill.friction.clusters import Friction, Occurrence, joined, sessions_in
from hugskill.grouping import grouped
from hugskill.lessons.conventions.wording import mending_edits, names_in_fixes, usual_messages, was_put_right
from hugskill.lessons.drafts import NoLesson
from hugskill.lessons.drawing import Advice, Drafter, by_sessions
from hugskill.lessons.kind import Mining
from hugskill.lessons.remedies import OBEY, RUN
from hugskill.text import code, listed
from hugskill.traces import paths, symptoms
from hugskill.traces.changes import Fix
from hugskill.traces.complaints import COMPILING, FORMATTING, complaints_in
from hugskill.traces.setbacks import HOOKED, Trouble
from hugskill.traces.steps import Step, Words

_RARE = 0.05
"""A rule that fewer of the sessions break is not worth a line in every prompt, unless its family is."""
_OFTEN = 6
"""In a large project, this many sessions are enough."""
_SWITCH = re.compile(r"--(?:fix|write|check|verify|auto-?correct|diff)[\w-]*|-[aAw]")
_NAMED = 4
_NEXT_CALLS = 6


def candidates(mining: Mining) -> Iterator[tuple[Friction, Drafter]]:
    """Yield each rule that is often broken, and each plugin whose rules are so together, with a drafter."""
    project = mining.project
    frictions = [one for one in mining.unclaimed(Trouble.RULE) if not one.cause[1].startswith(COMPILING)]
    least = min(_OFTEN, _RARE * len({project.session(case) for case in project.cases}))
    checks = {_name_of(one.step) for friction in frictions for one in friction.occurrences}
    drafter = partial(_advice, mining, checks)
    chosen = []
    for family, members in grouped(frictions, lambda one: posixpath.dirname(one.cause[1])).items():
        # Rules that are known only by a number mean more under their family's name.
        is_numbered = all(re.fullmatch(r"[A-Z]+\d+", posixpath.basename(one.cause[1])) for one in members)
        chosen += (common := [one for one in members if len(one.sessions) >= least and not (family and is_numbered)])
        is_a_plugin = family and "/" not in family
        if (
            is_a_plugin
            and not common
            and len((whole := joined((Trouble.RULE.value, family), members)).sessions) >= least
        ):
            chosen.append(whole)
    # All that one command mends has one cause: that command was not run.
    for same in grouped(chosen, lambda one: _mender_of(one, checks) or one.cause).values():
        yield joined((Trouble.RULE.value, *(one.cause[1] for one in same)), same), drafter


def _mender_of(friction: Friction, checks: set[Words]) -> Words | None:
    mended = by_sessions(friction.occurrences, partial(_menders, checks))
    return mended[0][0] if mended and mended[0][1] >= max(2, len(friction.sessions) / 4) else None


def _name_of(step: Step) -> Words:
    """Return a command's first words, with the switches that make one program a check or its mender."""
    args = step.command.args if step.command else ()
    return (*step.head, *(arg for arg in args if _SWITCH.fullmatch(arg)))


def _is_given_files(step: Step) -> bool:
    return any("/" in value or "." in value for value in step.values)


def _menders(checks: set[Words], one: Occurrence) -> Iterator[Words]:
    """Yield the commands after which a check no longer made this complaint, with no edit in between."""
    still = {other.step.number for other in one.case.setbacks if other.cause == one.setback.cause}
    between: list[Words] = []
    for step in one.within(_NEXT_CALLS):
        name = _name_of(step)
        if step.edits:
            return
        if step.number in still:
            between.clear()
        elif between and (name == _name_of(one.step) or (name in checks and name not in between)):
            yield from between if _checks_the_same_code(step, one) else ()
            return
        elif step.command and not step.only_looks and name != _name_of(one.step) and step.stem[0] not in ("git", "cd"):
            between.append(name)
    # A formatter that has written its changes need not be asked again.
    if one.setback.cause[1] == FORMATTING and between and between[0][: len(one.step.head)] == one.step.head:
        yield between[0]


def _checks_the_same_code(step: Step, one: Occurrence) -> bool:
    """Say whether a later check looked at the code that was refused. A check of other code is silent about it."""
    root = one.case.run.root
    refused, checked = (
        [place.path for place in paths.places_of(check, root) if _is_given_files(check)]
        or [paths.locate(root, *paths.folders_of(check))]
        for check in (one.step, step)
    )
    scopes = [path.removesuffix("...").rstrip("/") for path in checked]
    report = symptoms.error_text(one.step.call.result)
    return any(
        not scope or scope in report or any(paths.is_within(path, scope) for path in refused) for scope in scopes
    )


def _advice(mining: Mining, checks: set[Words], friction: Friction) -> Advice:
    rule, occurrences = friction.cause[1], friction.occurrences
    if _is_only_a_warning(mining, friction):
        raise NoLesson("The check also says this when it passes, so the rule is not enforced.")
    check = by_sessions(
        occurrences, lambda one: [one.step.head[-2:] if one.step.head[-2:] in HOOKED else _name_of(one.step)]
    )[0][0]
    enforcer = f"the hook of {code(' '.join(check))}" if check in HOOKED else code(" ".join(check))
    mender = _mender_of(friction, checks)
    rules = [name for name, _ in by_sessions(occurrences, lambda one: one.setback.cause[1:])][:_NAMED]
    about = listed("formatting" if name == FORMATTING else code(name) for name in rules)
    if mender:
        uses = [step for one in occurrences for step in one.later if _name_of(step) == mender]
        where = "on the files that you changed" if all(map(_is_given_files, uses)) else "after your edits"
        return Advice(
            f"Run {code(' '.join(mender))} {where}, before {code(' '.join(check))}",
            f"It mends what the check keeps refusing: {about}, as in {usual_messages(occurrences)}.",
            Fix(RUN, mender),
            names=(" ".join(mender),),
        )
    if rule == FORMATTING:
        raise NoLesson("No command has mended it in more than one session.")
    if 3 * len(sessions_in(filter(was_put_right, occurrences))) < len(friction.sessions):
        raise NoLesson("Sessions seldom put it right, so it is about code that was there before.")
    used = listed(map(code, names_in_fixes(occurrences, mining.project.cases)))
    return Advice(
        f"{'Write code' if any(map(mending_edits, occurrences)) else 'Write a message'} that passes"
        f" {about if rule in rules else f'the {code(rule)} rules'}, which {enforcer} enforces",
        f"It keeps reporting {usual_messages(occurrences)}" + (f"; most fixes use {used}." if used else "."),
        Fix(OBEY, (rule,)),
        names=(posixpath.basename(rule),),
    )


def _rules_in_passes(case: Case, head: Words) -> list[set[str]]:
    """Return the rules that come up in each call of a Case that ends in this command and worked."""
    return [
        {complaint.rule for complaint in complaints_in(symptoms.error_text(step.call.result))}
        for step in case.steps
        if step.head == head and step.call.ok and step.command and step.call.command.rstrip().endswith(step.text)
    ]


def _is_only_a_warning(mining: Mining, friction: Friction) -> bool:
    """Say whether the rule comes up more often in calls that are known to have passed than in calls that failed."""
    rule, heads = friction.cause[1], {one.step.head for one in friction.occurrences}
    failed = sum(one.step.error is not None for one in friction.occurrences)
    passed = sum(
        rule in rules
        for case in mining.project.cases
        for head in heads
        for rules in case.once(("rules passed", head), partial(_rules_in_passes, case, head))
    )
    return passed > failed
