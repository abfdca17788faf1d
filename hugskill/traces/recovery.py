"""Each failed call of a Run, with what the agent then did that got past its error.

One Run can only suggest fixes. The pitfall miner keeps those that many Runs agree on.
"""

import posixpath
import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

from hugskill.grouping import common_start
from hugskill.shell.command import is_option
from hugskill.traces import activity, symptoms
from hugskill.traces.changes import Fix, changes
from hugskill.traces.steps import Error, Step, Words, own_files

_WINDOW = 15
"""How many calls after a failure can still be its fix."""
_NUMBER = attrgetter("number")
_SETUP_WORDS = 5
_NEEDS_OPERAND = frozenset({".", "cd", "chmod", "cp", "export", "ln", "mkdir", "mv", "pushd", "rm", "source", "touch"})
_INSTALLS = frozenset({"add", "install"})


class Remedy(NamedTuple):
    """The evidence in one Run that a Fix worked."""

    step: Step
    """The step that got past the error: the retry, or the call made in its place."""
    sure: bool
    """False if something else could be to thank, or if only its place ties it to the failure."""
    setup: Step | None = None
    edited: bool = False
    """Whether files were edited between the failure and its retry."""


@dataclass
class Failure:
    """A step that failed, with each Fix that may have got the agent past it."""

    step: Step
    error: Error
    remedies: dict[Fix, Remedy] = field(default_factory=dict)
    noise: str | None = None
    """Why there is nothing to learn from it: `protocol`, `search`, `silent`, `outage`, `code` or `cleared`."""
    retry: Step | None = None
    """The later attempt at the same job that worked."""

    @property
    def is_about_code(self) -> bool:
        """Whether it reports faulty code, or went away only after an edit."""
        return self.noise == "code" or (bool(self.remedies) and all(remedy.edited for remedy in self.remedies.values()))


def failures_of(steps: list[Step]) -> list[Failure]:
    """Return a Failure for each step of a Run that has an error."""
    if not any(step.error for step in steps):
        return []
    own, last_worked = own_files(steps), {step.head: at for at, step in enumerate(steps) if not step.error}
    return [_Search(steps, at, step.error, own, last_worked).run() for at, step in enumerate(steps) if step.error]


class _Search:
    """Reads the steps after one failure, to find what got the agent past it.

    It looks only at the calls near the failure. `last_worked` says where each head worked for the last time.
    """

    def __init__(self, steps: list[Step], at: int, error: Error, own: set[str], last_worked: dict[Words, int]) -> None:
        self.step, number = steps[at], steps[at].number
        self.later = steps[at + 1 : bisect_right(steps, number + _WINDOW, key=_NUMBER)]
        last = last_worked.get(self.step.head, at)
        self.works_until = steps[last].number if last > at else -1
        """The last call after the failure in which a step with its head worked."""
        self.failure = Failure(self.step, error, noise=_noise(self.step, error))
        self.own = own
        self.about_code = symptoms.blames_the_code(error.text)
        self.alongside = {step.text for step in steps[bisect_left(steps, number, key=_NUMBER) : at]}
        """What ran before it on the same line, and so cannot be what was missing."""
        self.edited = False
        self.between: list[Step] = []

    def run(self) -> Failure:
        """Go through the later steps, and return the Failure with its remedies."""
        failure = self.failure
        for step in self.later if not failure.noise else ():
            if self.consider(step):
                break
        if self.about_code or self.is_own(self.step):
            failure.remedies = {fix: remedy for fix, remedy in failure.remedies.items() if self.excuses(fix, remedy)}
            if not failure.remedies and not failure.noise:
                failure.noise = "code"
        return failure

    def excuses(self, fix: Fix, remedy: Remedy) -> bool:
        """Say whether a fix shows that the code was not at fault after all."""
        if fix.kind == "replace":
            return not self.about_code and remedy.sure and not self.edited and not self.failure.retry
        named = fix.kind == "add" and fix.words[0] in self.failure.error.text and len(fix.words[0]) > 2
        return remedy.sure and (fix.kind in ("env", "setup") or named)

    def consider(self, step: Step) -> bool:
        """Take in the next step, and say whether the search is over."""
        if step.text in self.alongside and step.text != self.step.text:
            return False
        got_past = not step.error or (not self.about_code and symptoms.blames_the_code(step.error.text))
        if self.is_same_job(step):
            if got_past:
                self.retried(step)
            elif step.error and step.error.signature == self.failure.error.signature:
                self.between, self.edited = [], False
            return got_past
        if got_past and self.could_replace(step):
            self.offer_replacement(step)
        if step.edits:
            self.edited = True
        elif (
            got_past
            and not step.only_looks
            and not self.is_own(step)
            and not self.is_bookkeeping(step)
            and not activity.only_judges(step.head)
        ):
            self.between.append(step)
        return False

    def is_same_job(self, step: Step) -> bool:
        """Say whether a step is another attempt at what failed.

        Syntax cannot tell a subcommand from an operand, so what the Run goes on to do decides.
        """
        failed = self.step
        if step.stem[: len(failed.stem)] != failed.stem or step.only_looks != failed.only_looks:
            return False
        if self.lacks_program() or step.stem != failed.stem:
            return self.lacks_program()
        ours, theirs = failed.head[len(failed.stem) :], step.head[len(step.stem) :]
        if set(ours) <= set(step.values) and set(theirs) <= set(failed.values):
            return True
        if self.works_until >= step.number:
            return False
        if ours and theirs and ours[-1] in self.failure.error.line and not self.is_named_for(step):
            return False
        return not ours or ours[:1] == theirs[:1] or (not theirs and any(ours[0] in value for value in step.values))

    def is_bookkeeping(self, step: Step) -> bool:
        """Say whether a step is something that an agent does between two attempts, whatever the error was."""
        is_git = step.head[:2] in (("git", "add"), ("git", "commit"), ("git", "push"))
        return is_git and self.step.stem != ("git",)

    def lacks_program(self) -> bool:
        """Say whether the failed command's own program was not found."""
        command = self.step.command
        return command is not None and symptoms.lacks_program(self.failure.error.line, command.argv[0])

    def is_own(self, step: Step) -> bool:
        """Say whether a step runs a script that the agent wrote itself."""
        if not step.command or (step is self.step and self.lacks_program()):
            return False
        is_inline = activity.is_interpreter(step.command.program) and len(step.stem) == 1
        return is_inline or posixpath.basename(step.stem[-1]) in self.own

    def retried(self, step: Step) -> None:
        """Take in the attempt that worked, and note what had changed as remedies."""
        failure = self.failure
        failure.retry = step
        changed = [fix for fix in changes(self.step, step) if fix.kind == "env" or not self.lacks_program()]
        # The first call works after all, so what came between prepared it rather than replaced it.
        if step.head != self.step.head and len(step.head) == len(self.step.head):
            changed.append(Fix("replace", step.head))
        failure.remedies = {fix: Remedy(step, not self.edited, edited=self.edited) for fix in changed}
        for setup in self.between:
            remedy = Remedy(step, not changed and not self.edited, setup, self.edited)
            failure.remedies |= {Fix("setup", words): remedy for words in _setup_names(setup)}
        if not failure.remedies:
            failure.noise = "code" if self.edited else "cleared"

    def could_replace(self, step: Step) -> bool:
        """Say whether a different call could have been made in place of the failed one."""
        if step.only_looks and not (self.step.only_looks and step.command):
            return False
        if step.edits != self.step.edits or step.stem[0] in _NEEDS_OPERAND:
            return False
        # To edit the files that a merge has left in conflict goes on with the merge, and is no other way to merge.
        if self.is_bookkeeping(step) or (
            step.edits and self.step.stem == ("git",) and "apply" not in self.step.head and step.stem != ("git",)
        ):
            return False
        if step.command and self.step.command and not (_does_same_job(self.step, step) or self.is_named_for(step)):
            return False
        if _INSTALLS.intersection(step.head) and not _INSTALLS.intersection(self.step.values):
            return False
        return not self.is_own(step) or _same_arguments(self.step, step)

    def is_named_for(self, step: Step) -> bool:
        """Say whether the error suggests this command, or the two are named alike. Coming next is no tie by itself."""
        is_suggested = step.head[-1] not in self.step.head and step.head[-1] in self.failure.error.line
        return is_suggested or activity.are_named_alike(self.step.head, step.head)

    def offer_replacement(self, step: Step) -> None:
        """Note a call as a possible replacement, under each name that it could go by."""
        linked = _does_same_job(self.step, step)
        for words in _replacement_names(self.step, step):
            known = self.failure.remedies.get(Fix("replace", words))
            if known and known.step.error and not step.error:
                self.failure.remedies[Fix("replace", words)] = Remedy(step, known.sure or linked)
            elif not known and (linked or not (self.between or step.only_looks or self.edited)):
                self.failure.remedies[Fix("replace", words)] = Remedy(step, linked)


def _noise(step: Step, error: Error) -> str | None:
    if activity.is_host_protocol(step.call, error.text):
        return "protocol"
    if not error.line:
        return "search" if step.only_looks else "silent"
    if step.command and symptoms.lacks_program(error.line, step.command.argv[0]):
        return None
    if step.only_looks and not symptoms.names_a_fault(error.line):
        return "search"
    probes = (step.only_looks and (len(step.head) == 1 or step.stem == ("git",))) or step.stem[0] in _NEEDS_OPERAND
    if (probes and symptoms.is_absence(error.line)) or (
        symptoms.is_empty_search(error.line) and (step.only_looks or not step.command)
    ):
        return "search"
    return "outage" if symptoms.is_outage(error.line) else None


def _same_arguments(first: Step, second: Step) -> bool:
    args = first.command.args if first.command else ()
    return bool(args) and second.command is not None and second.command.args[-len(args) :] == args


def _does_same_job(failed: Step, step: Step) -> bool:
    if failed.command or step.command:
        # That both begin alike, as all the tasks of a task runner do, ties nothing.
        shared = (_subjects(failed) & _subjects(step)) - set(common_start([failed.head, step.head]))
        return _same_arguments(failed, step) or bool(shared)
    kept = set(failed.values) & set(step.values)
    return bool(kept) and 2 * len(kept) >= len(set(failed.values))


def _subjects(step: Step) -> set[str]:
    """Return what a step is about, spelled so that a path and a dotted name of one file meet."""
    names = set()
    for value in (*step.values, *(step.stem[-1:] if step.command else ())):
        path = re.sub(r"\.\w{1,4}$", "", value.partition("::")[0].rstrip("/")) if "/" in value else value
        names |= {value, posixpath.basename(path), path.replace("/", ".")}
    return {name for name in names if len(name) > 2}


def _prefixes(words: Words, shortest: int) -> list[Words]:
    return [words[:size] for size in range(shortest, len(words) + 1)]


def _setup_names(step: Step) -> list[Words]:
    if not step.command:
        return [step.stem]
    words = (*step.stem, *step.command.argv[len(step.stem) :])[: max(_SETUP_WORDS, len(step.stem))]
    if step.stem[0] == "export":
        return [("export", word.partition("=")[0] + "=*") for word in step.command.args]
    shortest = min(len(step.head), len(step.stem) + 1)
    if step.stem[0] in _NEEDS_OPERAND:
        shortest = next((size for size, word in enumerate(words[1:], 2) if not is_option(word)), len(words))
    return _prefixes(words, shortest)


def _replacement_names(failed: Step, step: Step) -> list[Words]:
    names = _prefixes(step.head, len(step.stem) + (step.stem == failed.stem))
    if (inner := failed.head[1:]) and step.head[: len(inner)] == inner:
        # Only a wrapper was left out. What follows the words that failed is each call's own.
        names = [name for name in names if len(name) <= len(inner)] or names
    if step.command and len(step.stem) == 2 and activity.is_interpreter(step.command.program):
        names.append(step.stem[1:])
    if failed.command and step.command and len(failed.stem) == 1 and _same_arguments(failed, step):
        names.append((step.command.path, *step.command.args[: -len(failed.command.args)]))
    return names
