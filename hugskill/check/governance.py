"""Check that no Note, Skill or Workflow teaches what a Rule refuses."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

from hugskill.check.file_findings import ANEW, FileFindings, key_of
from hugskill.findings import Finding
from hugskill.git.repository import File
from hugskill.git.tree import CASES, LIBRARY, NOTES, Tree
from hugskill.library.advice import Line, lines_of, shown_commands, shown_tools
from hugskill.library.schemas import suggestion
from hugskill.library.skills import PAGE, Skill, folder_of, parse_loosely
from hugskill.library.yamlfile import YamlDocument
from hugskill.ontology.concepts import concept_key
from hugskill.ontology.conditions import Unevaluable
from hugskill.ontology.gate import gate
from hugskill.ontology.history import History
from hugskill.ontology.packs import Ontology, is_guard
from hugskill.ontology.requirements import After, Forbidden, Holds
from hugskill.ontology.rules import Rule, RuleSet
from hugskill.ontology.selectors import Selector, commands_of
from hugskill.runs import SHELL, Call, tool_name
from hugskill.shell import Command
from hugskill.transcripts.homes import hide_homes

_WORD = re.compile(r"[A-Za-z_][\w-]*")
_THEN = re.compile(r"(?i)\b(?:then|before|afterwards?|followed by)\b|→|->")


class _Source(NamedTuple):
    """The file of a page, and the SKILL.md that gives it its scope if that is another file."""

    file: File
    owner: File | None


class _Use(NamedTuple):
    """A place where a page advises a tool or a command."""

    line: Line
    offset: int
    """Lines into a shell block, or columns into a line of prose."""
    name: str
    command: Command | None = None

    def is_one_of(self, selector: Selector) -> bool:
        return selector.has_command(self.command) if self.command else selector.has_tool(self.name)


class _Advice:
    """What a page advises. Each part is read only when a Rule asks for it."""

    def __init__(self, page: Skill) -> None:
        self._page = page

    @cached_property
    def _lines(self) -> list[Line]:
        return list(lines_of(self._page.body, self._page.body_line, is_script=self._page.path.endswith(".sh")))

    @cached_property
    def tools(self) -> list[_Use]:
        """The words that may be tools."""
        return [_Use(*found) for found in shown_tools(self._lines)]

    @cached_property
    def scripts(self) -> list[tuple[Line, str]]:
        """The shell blocks and code spans, each with its first line."""
        return list(shown_commands(self._lines))

    @cached_property
    def uses(self) -> list[_Use]:
        """The tools, and then each command of the scripts."""
        return [*self.tools, *(use for line, text in self.scripts for use in _commands_in(line, text))]


def govern(tree: Tree, paths: Iterable[str], ontology: Ontology, each_file: FileFindings = ANEW) -> list[Finding]:
    """Judge the pages and shell scripts among these paths. A Rule that only warns gives only warnings."""
    sources = _sources(tree, paths)
    packs = hashlib.sha256(ascii([(pack.path, pack.document.value) for pack in ontology.packs]).encode()).digest()
    # The user's home folder is hidden in a command before a Rule sees it.
    keys = {
        path: key_of(file, path, owner and key_of(owner), packs, os.environ.get("HOME"))
        for path, (file, owner) in sources.items()
    }
    findings = each_file.of("Checking Rules", keys, lambda path: _judged(_page(path, sources[path]), ontology))
    return list(dict.fromkeys(findings))


def _judged(page: Skill, ontology: Ontology) -> list[Finding]:
    rules, advice = [rule for rule in ontology.loaded.rules if _governs(rule, page)], _Advice(page)
    return [
        *_concept_findings(page, ontology),
        *_forbidden_tools(page, rules, advice),
        *_forbidden_commands(page, rules, advice),
        *_wrong_order(page, rules, advice),
    ]


def unknown_concepts(tree: Tree, ontology: Ontology) -> list[Finding]:
    """Return a finding for each concept that a page declares and the ontology lacks."""
    pages = (_page(path, source) for path, source in _sources(tree, tree.paths(LIBRARY)).items())
    return [finding for page in pages for finding in _concept_findings(page, ontology)]


def _sources(tree: Tree, paths: Iterable[str]) -> dict[str, _Source]:
    """Return the files of the pages and shell scripts among these paths."""
    chosen = [
        path
        for path in paths
        if path.endswith((".md", ".sh")) and not path.startswith(CASES) and (folder_of(path) or path.startswith(NOTES))
    ]
    owners = {path: (folder_of(path) or "") + PAGE for path in chosen}
    files = dict(tree.files(LIBRARY, {*chosen, *owners.values()}))
    return {
        path: _Source(files[path], files.get(owner) if owner != path else None)
        for path, owner in owners.items()
        if path in files
    }


def _page(path: str, source: _Source) -> Skill:
    """Read a page. A script or a reference is read as a page with its Skill's scope."""
    page = parse_loosely(path, source.file.data)
    if not source.owner:
        return page
    return page._replace(front=YamlDocument(path, {"metadata": {"project": _projects_of(source.owner.data)}}, {}))


@lru_cache(maxsize=1)
def _projects_of(page: bytes) -> list[str]:
    """Return the projects of a SKILL.md. The files of one Skill come in a row, and each asks."""
    return parse_loosely(PAGE, page).projects


def _governs(rule: Rule, page: Skill) -> bool:
    is_in_scope = rule.projects is None or not page.projects or bool(rule.projects.intersection(page.projects))
    return is_in_scope and rule.stage == "call" and rule.mode in ("warn", "enforce") and not is_guard(rule)


def _finding(page: Skill, line: int, rule: Rule, message: str, fix: str, is_certain: bool = True) -> Finding:
    return Finding(
        rule.id, message, fix, "error" if rule.mode == "enforce" and is_certain else "warning", page.path, line
    )


def _declared(page: Skill, key: str) -> list[str]:
    value = page.front.value.get(key) or []
    return [
        *page.listed(key),
        *(str(name).strip() for name in (value if isinstance(value, list) else str(value).split(","))),
    ]


def _concept_findings(page: Skill, ontology: Ontology) -> Iterator[Finding]:
    packs = [
        pack
        for pack in ontology.packs
        if pack.projects is None or not page.projects or pack.projects.intersection(page.projects)
    ]
    known = {key: name for pack in packs for key, name in pack.concepts.known.items()}
    for word in _declared(page, "concepts"):
        if concept_key(word) not in known:
            fix = f"Propose it in an ontology pack first. {suggestion(word, set(known.values()))}".strip()
            yield page.front.finding(
                ["metadata", "concepts"], "unknown-concept", f"The ontology has no concept {word}.", fix
            )


def _commands_in(line: Line, text: str) -> list[_Use]:
    try:
        commands = commands_of(Call(SHELL, {"command": text}))
    except Unevaluable:
        return []
    return [
        _Use(line, (text if line.is_code else line.text).find(command.text), command.text, command)
        for command in commands
    ]


def _always_applies(rule: Rule, page: Skill) -> bool:
    """Say whether a Rule applies to this page's kind of task, whatever the arguments turn out to be."""
    scope = {"task": f"{page.name} {page.description}", "project": next(iter(page.projects), "")}
    try:
        return all(condition.holds(scope) for condition in rule.when)
    except Unevaluable:
        return False


def _forbidden_tools(page: Skill, rules: list[Rule], advice: _Advice) -> Iterator[Finding]:
    declared = [
        (tool_name(name), page.front.line(["metadata", "tools"] if page.listed("tools") else [key]))
        for key in ("tools", "allowed-tools")
        for text in _declared(page, key)
        for name in _WORD.findall(re.sub(r"\(.*?\)", " ", text))
    ]
    for rule in rules:
        is_ban = rule.selector.tools and any(
            isinstance(need, Forbidden) or (isinstance(need, Holds) and need.condition.constant is False)
            for need in rule.requirements
        )
        if not is_ban or not _always_applies(rule, page):
            continue
        needed = chain(declared, ((use.name, use.line.number) for use in advice.tools))
        if found := next(((name, line) for name, line in needed if rule.selector.has_tool(name)), None):
            yield _finding(
                page,
                found[1],
                rule,
                f"It needs the tool {found[0]}, which {rule.id} forbids.",
                "Do without that tool, or propose a change to the ontology first.",
            )


def _forbidden_commands(page: Skill, rules: list[Rule], advice: _Advice) -> Iterator[Finding]:
    """Yield the commands that a Rule refuses by themselves. What must come before one is a matter of order."""
    alone = {
        rule.id: rule._replace(requirements=needs, projects=None)
        for rule in rules
        if SHELL in rule.selector.filed_under
        and (needs := tuple(need for need in rule.requirements if isinstance(need, Forbidden | Holds)))
    }
    chosen, history = RuleSet(alone.values()), History(task=f"{page.name} {page.description}")
    scripts = advice.scripts if alone else []
    decisions = {
        text: gate(chosen, history, Call(SHELL, {"command": hide_homes(text)}))
        for text in dict.fromkeys(text for _, text in scripts)
    }
    for line, text in scripts:
        for found in decisions[text].findings:
            rule = alone[found.rule]
            # A code span is a command only if a Rule about commands recognises it.
            if rule.selector.commands or line.is_shell or " " in text:
                culprit = next(
                    (
                        at
                        for at, part in enumerate(text.split("\n"))
                        if gate(RuleSet([rule]), history, Call(SHELL, {"command": hide_homes(part)})).findings
                    ),
                    0,
                )
                yield _finding(
                    page,
                    line.number + culprit,
                    rule,
                    f"It shows a command that {rule.id} refuses. {found.message}",
                    found.fix,
                )


def _wrong_order(page: Skill, rules: list[Rule], advice: _Advice) -> Iterator[Finding]:
    for rule in rules:
        needs = [
            need
            for need in rule.requirements
            if isinstance(need, After) and not (need.prior.edits or need.prior.targets)
        ]
        if not needs or not _always_applies(rule, page):
            continue
        own = [use for use in advice.uses if use.is_one_of(rule.selector) and not use.line.text.startswith("# ")]
        # Where there are numbered steps, a mention in the prose around them is not a step.
        only_steps = any(use.line.is_step for use in own)
        first = min((use for use in own if use.line.is_step or not only_steps), key=_position, default=None)
        for need in needs:
            priors = [use for use in advice.uses if use.is_one_of(need.prior)]
            priors = [use for use in priors if use.line.is_step and only_steps] or priors
            if first and not any(_comes_first(prior, first) for prior in priors):
                problem = f"before {need.prior}" if priors else f"and never {need.prior}"
                message = f"It uses {first.name} {problem}, which {rule.id} requires first."
                yield _finding(
                    page,
                    first.line.number,
                    rule,
                    message,
                    f"Put a step with {need.prior} before it.",
                    is_certain=bool(priors) or only_steps,
                )


def _position(use: _Use) -> tuple[int, int]:
    return use.line.number, use.offset


def _comes_first(prior: _Use, use: _Use) -> bool:
    """Say whether one use comes before another. In a line of prose, "B after A" and "before B, do A" put A first."""
    if _position(prior) < _position(use):
        return True
    return (
        prior.line == use.line and not use.line.is_code and not _THEN.search(use.line.text[use.offset : prior.offset])
    )
