"""Find a guard that sees a mistake coming: the plainest that flags the failures and spares what works."""

import glob
import posixpath
import re
import shlex
from collections.abc import Iterator
from typing import Any, NamedTuple

from hugskill.cases.case import Case
from hugskill.grouping import grouped
from hugskill.lessons import cel
from hugskill.lessons.pitfalls.mistakes import Mistake, heads_of, sessions_in
from hugskill.lessons.pitfalls.signs import Sign, signs_of
from hugskill.library.yamlfile import YamlDocument
from hugskill.ontology.constraints import cel_text
from hugskill.ontology.packs import build_pack
from hugskill.ontology.rules import Rule
from hugskill.replay.evidence import GuardResult, try_guard
from hugskill.text import code
from hugskill.traces import symptoms
from hugskill.traces.changes import OPERAND, Fix, arguments
from hugskill.traces.steps import Step, Words

Spec = dict[str, Any]
FIRST_USE = "the first time in a session"
_CHANGES_THE_PATH = ("source", ".", "export PATH=*", "* activate")
"""After these, a program that was missing may be there."""
_COVERAGE = 0.75
_EXTRA_WORDS = 4
_STRAY = 0.25
"""How often one spelling of a call may have worked, so long as the guard as a whole is precise."""


class Guard(NamedTuple):
    """A Rule that flags a mistake before the call is made, and the first words of the calls that it is about."""

    spec: Spec
    """A constraint, short of its id, mode and wording."""
    heads: list[Words]
    note: str = ""
    """When the call fails, in words, if not always."""


class _Test(NamedTuple):
    when: str = ""
    after: Spec | None = None
    note: str = ""


def rules_of(spec: Spec) -> list[Rule]:
    """Compile a guard, so that it can be tried on Cases."""
    return list(build_pack(YamlDocument("", {"constraints": [{"id": "guard", "mode": "warn", **spec}]}, {})).rules)


class GuardSearch:
    """Tries guards for one mistake and fix on `cases`, which are those of the project that are not held out."""

    def __init__(self, mistake: Mistake, fix: Fix, cases: list[Case], max_false_flags: float) -> None:
        self.mistake, self.fix, self.cases, self.limit = mistake, fix, cases, max_false_flags
        self.fixed = [sighting for sighting in mistake if fix in sighting.failure.remedies]
        self.steps = [sighting.failure.step for sighting in self.fixed]
        self.retries = [sighting.failure.remedies[fix].step for sighting in self.fixed]
        self.is_shell = self.steps[0].command is not None
        self._trials: dict[str, GuardResult] = {}

    def best(self) -> Guard | None:
        """Return the plainest guard that flags most of the failures and spares what works, or None."""
        for test in self._tests():
            for limit in (_STRAY, self.limit):
                heads = list(self._heads(test, limit))
                trial = self._trial(heads, test) if heads else None
                if trial and self._is_precise(trial, self.limit) and self._covers(trial):
                    is_safe = set(self._trial(_widened(heads), test).worked) <= set(trial.worked)
                    return Guard(self._spec(_widened(heads) if is_safe else heads, test), heads, test.note)
                if not heads:
                    break
        return None

    def _trial(self, heads: list[Words], test: _Test) -> GuardResult:
        spec = self._spec(heads, test)
        if (key := repr(spec)) not in self._trials:
            cases = self.cases if test == _Test() else self._making(heads)
            self._trials[key] = try_guard(rules_of(spec), cases)
        return self._trials[key]

    def _making(self, heads: list[Words]) -> list[Case]:
        """Return the Cases of the sessions that make such a call at all. No test can flag any other."""
        plain = self._trial(heads, _Test())
        ids = {case_id for case_id, _ in (*plain.failed, *plain.worked)}
        sessions = {case.run.session for case in self.cases if case.id in ids} - {None}
        return [case for case in self.cases if case.id in ids or case.run.session in sessions]

    def _heads(self, test: _Test, limit: float) -> Iterator[Words]:
        """Yield the ways of making the call for which this test is precise.

        One program can fail where its twin works.
        """
        seen = dict.fromkeys(sighting.failure.step.head for sighting in self.mistake)
        for head in heads_of(self.mistake):
            if self._is_precise(self._trial([head], test), limit):
                yield head
            else:
                longer = (words for words in seen if words != head and words[: len(head)] == head)
                yield from (words for words in longer if self._is_precise(self._trial([words], test), limit))

    def _is_precise(self, trial: GuardResult, limit: float) -> bool:
        fixes = {(sighting.case.id, retry.number) for sighting, retry in zip(self.fixed, self.retries, strict=True)}
        failures = {(sighting.case.id, sighting.failure.step.number) for sighting in self.mistake}
        flags_fix = (fixes - failures).intersection((*trial.worked, *trial.failed))
        return bool(trial.failed) and trial.false_share <= limit and not flags_fix

    def _covers(self, trial: GuardResult) -> bool:
        flagged = set(trial.failed)
        seen = [sighting for sighting in self.mistake if (sighting.case.id, sighting.failure.step.number) in flagged]
        return len(sessions_in(seen)) >= _COVERAGE * len(sessions_in(self.mistake))

    def _spec(self, heads: list[Words], test: _Test) -> Spec:
        spec = selector_for(heads, self.is_shell) | ({"when": test.when} if test.when else {})
        if test.after is None:
            return spec | {"forbid": True}
        return spec | {"after": test.after}

    def _tests(self) -> Iterator[_Test]:
        plain = list(self._fix_tests())
        yield from plain
        own = selector_for(heads_of(self.mistake), self.is_shell)
        for test in plain:
            after = {
                **(test.after or {}),
                **{key: _joined(value, (test.after or {}).get(key)) for key, value in own.items()},
            }
            if "where" not in after:
                yield test._replace(after=after, note=test.note or FIRST_USE)
        for test in plain[:1] if self.fix.kind != "value" else ():
            for extra in self._extras():
                yield test._replace(
                    when=" && ".join(filter(None, [test.when, extra.when])), note=test.note or extra.note
                )

    def _fix_tests(self) -> Iterator[_Test]:
        """Yield tests for a call that lacks the fix."""
        name = self.fix.words[0]
        match self.fix.kind:
            case "replace":
                if all(symptoms.lacks_program(one.failure.error.line, one.stem[0]) for one in self.fixed):
                    yield _Test(after={"command": list(_CHANGES_THE_PATH)})
                yield _Test()
            case "env":
                yield from self._env_tests(name)
            case "add":
                yield _Test(" && ".join([f"!({self._has(name)})", *self._no_other_spelling(name)]))
            case "drop":
                yield _Test(self._has(name))
            case "value":
                failed, worked = (
                    [arguments(step).get(name, []) for step in steps] for steps in (self.steps, self.retries)
                )
                subject = "an operand" if name == OPERAND else code(name)
                # That one record was not found says nothing about others that look like it.
                is_absent = not self.is_shell and symptoms.is_absence(self.fixed[0].failure.error.line)
                for sign in signs_of(failed, worked, by_form=not is_absent):
                    yield _Test(self._any_value(name, sign), note=f"when {subject} {sign.words}")
            case "setup":
                yield from self._setup_tests()

    def _no_other_spelling(self, name: str) -> list[str]:
        """Return conditions that spare the fix in another spelling, as `-u` is one of `--set-upstream`.

        Any option that no failed call had could be such a spelling.
        """
        if not self.is_shell:
            return []
        if not name.startswith("-"):
            # Any further operand could be this one by another path.
            return [f"size(cmd.operands) <= {max(len(step.command.operands) for step in self.steps if step.command)}"]
        seen = sorted(
            {flag for one in self.mistake if one.failure.step.command for flag in one.failure.step.command.flags}
        )
        known = f"f in [{', '.join(map(cel_text, seen))}]"
        return [
            f'cmd.flags.all(f, {known} || f.startsWith("--"))'
            if name.startswith("--")
            else f"cmd.flags.all(f, {known})"
        ]

    def _env_tests(self, name: str) -> Iterator[_Test]:
        key = cel_text(name)
        old = {step.command.env.get(name) for step in self.steps if step.command}
        wrong = [f"cmd.env[{key}] == {cel_text(value)}" for value in sorted(filter(None, old))]
        when = " || ".join([f"!({key} in cmd.env)", *wrong])
        yield _Test(f"({when})" if wrong else when)
        # In a shell that lasts, an earlier `export` does as well.
        yield _Test(f"({when})", {"command": f"export {name}=*"})

    def _setup_tests(self) -> Iterator[_Test]:
        setups = [remedy.setup for sighting in self.fixed if (remedy := sighting.failure.remedies[self.fix]).setup]
        is_shell = setups[0].command is not None
        after = selector_for([self.fix.words], is_shell, escape=self.fix.words[0] != "export")
        if self.fix.words[0] == "cd" and self.is_shell:
            there = cel_text(f"(^|/){cel.as_pattern(posixpath.basename(self.fix.words[-1].rstrip('/')))}(/|$)")
            yield _Test(f"!([cwd, cmd.cwd] + cmd.operands).exists(p, p.matches({there}))", after)
        pairs = list(zip(setups, self.steps, strict=True))
        for theirs, ours in _shared_arguments(pairs) if not is_shell and not self.is_shell else ():
            where = (
                f"{cel_text(theirs)} in prior.args && {cel_text(ours)} in args && {cel.field('prior.args', theirs)} =="
                f" {cel.field('args', ours)}"
            )
            yield _Test(after=after | {"where": where}, note=f"for the same {code(ours)}")
        yield _Test(after=after)

    def _extras(self) -> Iterator[_Test]:
        """Yield what else all the failed calls have in common."""
        first, *rest = map(arguments, self.steps)
        found = []
        for name, values in first.items():
            if (
                name
                and not self.is_shell
                and all(other.get(name) == values for other in rest)
                and not str(values[0]).isupper()
            ):
                signs = signs_of([values[:1]], [])
                found += [_Test(self._any_value(name, sign), note=f"when {code(name)} {sign.words}") for sign in signs][
                    :1
                ]
            elif self.is_shell:
                words = (
                    [name] if name else [word for word in values if all(word in other.get(name, ()) for other in rest)]
                )
                found += [
                    _Test(self._has(word), note=f"with {code(word)}")
                    for word in words
                    if all(name in other for other in rest)
                ]
        return iter(found[:_EXTRA_WORDS])

    def _has(self, name: str) -> str:
        if self.is_shell:
            return f"{cel_text(name)} in cmd.{'flags' if name.startswith('-') else 'operands'}"
        return self._any_value(name, None)

    def _any_value(self, name: str, sign: Sign | None) -> str:
        """Return CEL that is true if any value under this name shows the sign, or exists if there is no sign."""
        if self.is_shell and sign:
            condition = sign.about("v").replace("type(v) == string && ", "")
            return f"{'cmd.operands' if name == OPERAND else _option_values(name)}.exists(v, {condition})"
        return cel.any_value("args", name, sign.about if sign else None)


def _option_values(name: str) -> str:
    return f"({cel_text(name)} in cmd.options ? cmd.options[{cel_text(name)}] : [])"


def _shared_arguments(pairs: list[tuple[Step, Step]]) -> list[tuple[str, str]]:
    """Return the arguments of a set-up call and of the failed call that are equal in every Run, and not constant."""
    first_setup, first_step = (step.call.args for step in pairs[0])
    return [
        (theirs, ours)
        for theirs in first_setup
        for ours in first_step
        if all(
            theirs in setup.call.args and setup.call.args[theirs] == step.call.args.get(ours) for setup, step in pairs
        )
        and any(step.call.args.get(ours) != first_step[ours] for _, step in pairs)
    ]


class _Wide(str):
    """A word of a pattern whose `*` is meant."""


def _widened(heads: list[Words]) -> list[Words]:
    """Widen a program's name to a pattern: if `python -m x` and `/usr/bin/python3 -m x` fail, so will the next
    spelling.
    """
    wide: list[Words] = []
    for (family, rest), group in grouped(heads, lambda head: (re.sub(r"^.*/|[\d.]+$", "", head[0]), head[1:])).items():
        wide += [(_Wide(f"*{glob.escape(family)}*"), *rest)] if len(group) > 1 and rest and family else group
    return wide


def selector_for(heads: list[Words], is_shell: bool, escape: bool = True) -> Spec:
    """Return the part of a Rule that selects the calls which start with these words."""

    def pattern(word: str) -> str:
        return word if isinstance(word, _Wide) or not escape or word.startswith("-") else glob.escape(word)

    if not is_shell:
        return {"tool": [pattern(head[0]).replace(" ", "?") for head in heads]}
    words = [
        " ".join(word if re.fullmatch(r"[\w*./=:@+-]+", word) else shlex.quote(word) for word in map(pattern, head))
        for head in heads
    ]
    return {"command": words, "exact": True}


def _joined(value: Any, other: Any) -> Any:
    return (
        [*(other if isinstance(other, list) else [other] if other else []), *value]
        if isinstance(value, list)
        else value
    )
