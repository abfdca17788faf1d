"""A Run as the things that it got done, by name. Procedures and Workflows are paths through these."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from hugskill.traces import activity
from hugskill.traces.steps import Step, Words, own_files

AGENT = "agent:"
SKILL = "skill:"

_HOUSEKEEPING = frozenset(". cd chmod cp export ln mkdir mv popd pushd rm rmdir source touch unset xargs".split())
_EVERYDAY = frozenset("add branch commit fetch".split())
_ROUTINE_WORDS = frozenset(
    "bash build check cmd code codebase command compile dir directory edit exec file files fmt format glob grep lint"
    " linter list ls open patch read repo run search shell source test tests the typecheck unit view write".split()
)
_CHECKER = re.compile(r"test|lint|spec\b|jest|\b(?:build|check|compile|fmt|format|install|mypy|ruff|tox|tsc|vet)\b")
_READING_WORDS = frozenset(
    "calculate can check count describe details fetch find get has info inspect is list load look lookup query read"
    " retrieve review search show status test think validate verify view".split()
)


def name_of(step: Step) -> Words:
    """Return the name of a step in a procedure: a sub-agent's type, or else the step's first words."""
    if step.call.tool in ("Agent", "Task", "task", "invoke_agent"):
        kinds = filter(None, map(step.call.args.get, ("subagent_type", "agent_type", "agent_name")))
        return (f"{AGENT}{next(kinds, 'general-purpose')}",)
    return step.head


def method_steps(steps: Sequence[Step]) -> list[Step]:
    """Return the steps that worked and could belong to a method: no browsing, editing, tidying or scratch scripts."""
    own = own_files(steps)
    return [step for step in steps if not step.error and not _is_chore(step, own)]


def _is_chore(step: Step, own: set[str]) -> bool:
    if not step.command:
        return not name_of(step)[0].startswith(AGENT) and activity.is_host_tool(step.call.tool)
    if step.edits or step.stem[0] in _HOUSEKEEPING or posixpath.basename(step.stem[-1]) in own:
        return True
    is_inline = activity.is_interpreter(step.command.program) and len(step.stem) == 1
    return is_inline or (step.only_looks and (len(step.head) == 1 or step.stem == ("git",)))


def is_housekeeping(step: Step) -> bool:
    """Say whether a step only moves, marks or records files, as an agent does after any work on them."""
    return step.stem[0] in _HOUSEKEEPING or step.stem == ("git",)


def words_in(name: Words) -> list[str]:
    """Split a step's name into lower-case words, without an MCP server's prefix."""
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", " ".join(name).rpartition("__")[2]).lower())


@lru_cache(maxsize=4096)
def is_routine(name: Words, is_shell: bool) -> bool:
    """Say whether any agent does this anyway: read, edit, build, test, commit."""
    if is_shell:
        is_git = name[0] == "git" and bool(_EVERYDAY.intersection(name))
        return is_git or name == ("make",) or bool(_CHECKER.search(" ".join(name)))
    return bool(words := words_in(name)) and _ROUTINE_WORDS.issuperset(words) and words != ["search"]


@lru_cache(maxsize=4096)
def only_reads(name: Words) -> bool:
    """Say whether a tool's name says that it looks something up."""
    words = words_in(name)
    return bool(_READING_WORDS.intersection(words[:1] + words[-1:]))


def is_named(step: Step, name: Words) -> bool:
    """Say whether a step's name starts with these words."""
    return name_of(step)[: len(name)] == name


def follows(names: Iterable[Words], path: Iterable[Words]) -> bool:
    """Say whether the path's steps occur in order, with anything between them."""
    remaining = iter(names)
    return all(any(name[: len(wanted)] == wanted for name in remaining) for wanted in path)
