"""Say a pitfall the way a colleague would."""

import re
import shlex
from collections import Counter
from typing import Any

from hugskill.grouping import common_start, grouped
from hugskill.lessons.drafts import Frequency
from hugskill.lessons.pitfalls.guards import FIRST_USE
from hugskill.lessons.pitfalls.mistakes import Mistake, Sighting, heads_of, ranked_fixes, sessions_in
from hugskill.lessons.pitfalls.pitfall import Pitfall
from hugskill.lessons.pitfalls.signs import is_identifier
from hugskill.text import as_text, code, count, listed, one_line
from hugskill.traces import symptoms
from hugskill.traces.achievements import only_reads
from hugskill.traces.changes import OPERAND, Fix, arguments
from hugskill.traces.recovery import Remedy
from hugskill.traces.steps import Step, Words

_EXAMPLE = 200
_NAMED = 3
_LACKS = {"env": " without {}", "add": " without {}", "drop": " with {}", "setup": " until that set-up has run"}


def seen(mistake: Mistake, fix: Fix | None = None) -> Frequency:
    """Count a mistake, and quote an example. With no fix given, it shows the one that worked most often, if any did."""
    sure = {fix for sighting in mistake for fix, remedy in sighting.failure.remedies.items() if remedy.sure}
    fix = fix or next((fix for fix, _ in ranked_fixes(mistake) if fix in sure), None)
    sighting = _example(mistake, fix) if fix else min(mistake, key=lambda sighting: len(sighting.failure.step.text))
    failure = sighting.failure
    worked = " then ".join(_fixed_calls(sighting, fix, mistake)) if fix else None
    failed, error = (
        one_line(_shown(failure.step, fix), _EXAMPLE),
        one_line(symptoms.without_shell_prefix(failure.error.line), _EXAMPLE),
    )
    example = {"failed": failed, "error": error, **({"worked": worked} if worked else {})}
    stuck = {
        sighting.case.id for sighting in mistake if sighting.case.outcome == "failure" and not sighting.failure.remedies
    }
    tokens = sum(sighting.failure.step.call.tokens or 0 for sighting in mistake)
    return Frequency(sighting.case.project, len(sessions_in(mistake)), len(mistake), len(stuck), example, tokens)


def complaint(mistake: Mistake) -> str:
    """Return the words "`call` fails with `error`" for a mistake."""
    return f"{_call_names(heads_of(mistake))[0]} fails with {errors(mistake)[0]}"


def errors(mistake: Mistake) -> list[str]:
    """Return one real line for each of the commonest errors, without the name of whatever printed it."""
    groups = sorted(grouped(mistake, lambda sighting: sighting.failure.error.signature).values(), key=len, reverse=True)
    lines = (
        min((symptoms.without_shell_prefix(sighting.failure.error.line) for sighting in group), key=len)
        for group in groups
    )
    return list(dict.fromkeys(code(re.sub(r"^[/~]\S+: (?=\S+ \S+ \S+ \S)", "", line), 140) for line in lines))[:2]


def _call_names(heads: list[Words]) -> list[str]:
    """Return the names of a few calls. `python -m x` stands for `/usr/bin/python3 -m x` too."""
    groups = grouped(heads, lambda head: (re.sub(r"^.*/|[\d.]+$", "", head[0]), head[1:]) if head[1:] else head)
    return sorted((code(" ".join(min(group, key=lambda head: len(head[0])))) for group in groups.values()), key=len)[
        :_NAMED
    ]


class Wording:
    """The sentences about one pitfall."""

    def __init__(self, pitfall: Pitfall) -> None:
        self.pitfall, self.fix = pitfall, pitfall.fix
        self.example = _example(pitfall.sightings, pitfall.fix)
        self.is_shell = self.example.failure.step.command is not None
        self.calls = _call_names(pitfall.guard.heads if pitfall.guard else heads_of(pitfall.fixed))
        self.errors = listed(errors(pitfall.sightings), "or")

    @property
    def summary(self) -> str:
        """The lesson in one sentence, without its full stop."""
        if not self.pitfall.guard:
            return f"If {listed(self.calls, 'or')} fails with {self.errors}, {self._remedy()}"
        advice = self._advice(listed(self.calls, "or"))
        return self.pitfall.reach.worded(advice[0].upper() + advice[1:])

    def cause(self, named: bool) -> str:
        """Return what goes wrong, in one sentence. Right after the summary, it need not repeat that."""
        guard, several = self.pitfall.guard, len(self.calls) > 1
        when = _LACKS.get(self.fix.kind, "").format(
            code(self.fix.words[0]) if named or self.fix.kind == "drop" else "it"
        )
        if guard and guard.note not in ("", FIRST_USE) and self.fix.kind != "setup":
            when = "" if self._prohibits and not named else f" {guard.note}"
        subject = "They" if several and not named else listed(self.calls)
        return f"{subject} {'fail' if several else 'fails'} here{when}: {self.errors}" + (
            "." if (not self.errors.rstrip("` ").endswith(".")) else ""
        )

    @property
    def changes(self) -> list[Fix]:
        """The fix, with the other changes that always came with it."""
        return _companions(self.example, self.fix, self.pitfall.sightings)

    @property
    def occasion(self) -> str:
        """When to read the lesson, for the Skill's description."""
        calls, errors = listed(self.calls, "or"), f"after the error {self.errors}"
        return (
            f"before {'running' if self.is_shell else 'calling'} {calls}, or {errors}"
            if self.pitfall.guard
            else "after that error"
        )

    @property
    def failed(self) -> str:
        """The example's failed call, as a code span."""
        return code(_shown(self.example.failure.step, self.fix), _EXAMPLE)

    @property
    def worked(self) -> str:
        """The example's working calls, as code spans."""
        return ", then ".join(
            code(text, _EXAMPLE) for text in _fixed_calls(self.example, self.fix, self.pitfall.sightings)
        )

    def bullet(self) -> str:
        """Return the lesson as an item of a Markdown list, with its example and evidence."""
        sessions, fixed = len(sessions_in(self.pitfall.sightings)), len(sessions_in(self.pitfall.fixed))
        evidence = (
            f"{count(sessions, 'independent session')} hit this, and {'all' if fixed == sessions else fixed} of them"
            " got past it this way"
        )
        return "\n".join(
            [
                f"- **{self.summary}.**" + (f" {self.cause(named=False)}" if self.pitfall.guard else ""),
                f"  - Failed: {self.failed}",
                f"  - Worked: {self.worked}",
                f"  - Evidence: {evidence}, for example {self.example.case.id}.",
            ]
        )

    def topic(self) -> str:
        """Return a few words for the Skill's name."""
        call, name = self.calls[0], self.fix.words[0]
        return {
            "replace": f"use {self.replacement()}",
            "setup": f"{' '.join(self.fix.words[:3])} before {call}",
            "env": f"set {name} for {call}",
            "add": f"{call} needs {name}",
            "drop": f"{call} without {name}",
            "value": f"{call} {name or 'operands'}",
        }[self.fix.kind]

    @property
    def _prohibits(self) -> bool:
        """Whether it is the wrong value that is always alike, rather than the right one."""
        return self.fix.kind == "value" and self.constant(self.fix) is None

    def constant(self, fix: Fix) -> Any:
        """Return the value that a fix always set, or None if it varied."""
        first, *rest = (new_value(sighting, fix) for sighting in self.pitfall.fixed if fix in sighting.failure.remedies)
        return first if all(value == first for value in rest) and not is_identifier(first) else None

    def _advice(self, calls: str) -> str:
        verb = "run" if self.is_shell else "call"
        match self.fix.kind:
            case "replace":
                note = guard.note if (guard := self.pitfall.guard) else ""
                return f"use {code(self.replacement())}, not {calls} {note}".rstrip()
            case "setup":
                same = f", {guard.note}" if (guard := self.pitfall.guard) and guard.note.startswith("for") else ""
                return f"{self._setup()} before {calls}{same}"
        if self._prohibits and self.pitfall.guard:
            return f"do not {verb} {calls} {self.pitfall.guard.note}"
        is_once = self.pitfall.guard is not None and self.pitfall.guard.note == FIRST_USE
        return f"{verb} {calls} {self._differences()}" + (f" {FIRST_USE}" if is_once else "")

    def _remedy(self) -> str:
        match self.fix.kind:
            case "replace":
                return f"use {code(self.replacement())} instead"
            case "setup":
                return f"{self._setup()} and try again"
        return f"{'run' if self.is_shell else 'call'} it again {self._differences()}"

    def _remedies(self, fix: Fix) -> list[Remedy]:
        return [sighting.failure.remedies[fix] for sighting in self.pitfall.fixed if fix in sighting.failure.remedies]

    def replacement(self) -> str:
        """Return the call to make instead, as it was most often typed."""
        size, failed = len(self.fix.words), heads_of(self.pitfall.fixed)[0]
        if failed[1 : size + 1] == self.fix.words:
            return " ".join(failed[1:])
        spellings = Counter(
            " ".join(_typed(remedy.step)[: size + (remedy.step.stem[0] != self.fix.words[0])])
            for remedy in self._remedies(self.fix)
        )
        return " ".join([spellings.most_common(1)[0][0], *self._needed_switches()])

    def _needed_switches(self) -> list[str]:
        """Return the options that the other command was nearly always given, and the failed one never was."""
        had = {
            flag for one in self.pitfall.fixed if one.failure.step.command for flag in one.failure.step.command.flags
        }
        commands = [remedy.step.command for remedy in self._remedies(self.fix) if remedy.step.command]
        own = (name for command in commands for name in command.options if name not in (*had, *self.fix.words))
        is_same_program = self.fix.words[0] == self.example.failure.step.stem[0]
        return [name for name, times in Counter(own).items() if is_same_program and 2 * times > len(commands)][:1]

    def _setup(self) -> str:
        texts = []
        for fix in _companions(self.example, self.fix, self.pitfall.sightings):
            steps = [remedy.setup for remedy in self._remedies(fix) if remedy.setup]
            is_constant = steps[0].command and len({step.text for step in steps}) == 1
            texts.append(
                code(steps[0].text if is_constant else " ".join(common_start(map(_typed, steps)) or fix.words))
            )
        first = self._remedies(self.fix)[0].setup
        return f"{'run' if first and first.command else 'call'} {listed(texts, 'and then')}"

    def _differences(self) -> str:
        fixes = self.changes
        added = [self.setting(fix) for fix in fixes if fix.kind != "drop"]
        dropped = [code(fix.words[0]) for fix in fixes if fix.kind == "drop"]
        if added and dropped:
            return f"with {listed(added)} in place of {listed(dropped)}"
        return f"with {listed(added)}" if added else f"without {listed(dropped)}"

    def setting(self, fix: Fix) -> str:
        """Return a variable, option or argument, with its value if that was always the same."""
        name = fix.words[0]
        value, is_constant = new_value(self.example, fix), self.constant(fix) is not None
        if name == OPERAND:
            return code(as_text(value)) if is_constant else f"an operand like {code(as_text(value))}"
        if is_constant and not self.is_shell:
            return f"{code(name)} set to {code(as_text(value))}"
        if is_constant:
            joined = fix.kind == "env" or f"{name}=" in self.example.failure.remedies[fix].step.text
            return code(f"{name}{'=' if joined else ' '}{shlex.quote(value)}")
        if fix.kind == "value":
            return f"{code(name)} like {code(as_text(value))}"
        return f"{code(name)} set" if fix.kind == "env" else code(name)


def new_value(sighting: Sighting, fix: Fix) -> Any:
    """Return the value that a fix set in one sighting."""
    before, after = sighting.failure.step, sighting.failure.remedies[fix].step
    if fix.kind == "env" and after.command:
        return after.command.env[fix.words[0]]
    old = arguments(before)
    known = [*old.get(fix.words[0], ()), *old.get(OPERAND, ())]
    return next(
        (value for value in arguments(after).get(fix.words[0], ()) if repr(value) not in map(repr, known)), None
    )


def _shown(step: Step, fix: Fix | None) -> str:
    """Return a step's text. A long tool call is cut down to the argument that matters, or else to its first."""
    args = step.call.args
    if step.command or len(step.text) <= _EXAMPLE // 2 or len(args) < 2:
        return step.text
    name = re.split(r"[.\[]", fix.words[0])[0] if fix else ""
    name = name if name in args else next(iter(args))
    return step._replace(call=step.call._replace(args={name: args[name]})).text.removesuffix(")") + ", …)"


def _typed(step: Step) -> Words:
    return step.command.argv if step.command else step.stem


def _companions(example: Sighting, fix: Fix, mistake: Mistake) -> list[Fix]:
    """Return a fix, with the other changes or set-up steps that always came with it, in the example's order."""
    fixed = [sighting.failure.remedies for sighting in mistake if fix in sighting.failure.remedies]
    remedies = example.failure.remedies
    always = [other for other in remedies if all(other in each for each in fixed) and (other == fix or len(fixed) > 2)]
    if fix.kind == "setup":
        steps = {
            id(remedies[other].setup): other
            for other in always
            if other.kind == "setup" and not only_reads(other.words)
        }
        return list((steps | {id(remedies[fix].setup): fix}).values())
    return [other for other in always if other == fix or other.kind in ("env", "add", "drop")]


def _example(mistake: Mistake, fix: Fix) -> Sighting:
    """Return a short pair in which the fix plainly worked, on the job that had failed."""

    def drawbacks(sighting: Sighting) -> tuple[bool, bool, bool, bool, int]:
        failed, remedy = sighting.failure.step, sighting.failure.remedies[fix]
        differs = not set(failed.values) <= set(remedy.step.values)
        return (
            bool(remedy.step.error),
            failed.only_looks,
            not remedy.sure,
            differs,
            len(failed.text) + len(remedy.step.text),
        )

    return min((sighting for sighting in mistake if fix in sighting.failure.remedies), key=drawbacks)


def _fixed_calls(sighting: Sighting, fix: Fix, mistake: Mistake) -> list[str]:
    """Return the calls that worked, each whole enough to be typed again."""
    failed, remedies = sighting.failure.step.command, sighting.failure.remedies
    step = remedies[fix].step
    setups = [_shown(setup, None) for other in _companions(sighting, fix, mistake) if (setup := remedies[other].setup)]
    text = _shown(step, fix)
    if step.command and failed and not setups:
        exported = [
            f"{name}={shlex.quote(value)}" for name, value in step.command.env.items() if f"{name}=" not in text
        ]
        moved = ["cd", shlex.quote(step.command.cwd), "&&"] if step.command.cwd not in ("", failed.cwd) else []
        text = " ".join([*moved, *exported, text])
    return [one_line(line, _EXAMPLE) for line in (*setups, text)]
