"""Find the projects and tools that a pack misspells. A Rule about one would silently never fire."""

from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches
from functools import cached_property

from hugskill.errors import HugskillError
from hugskill.findings import Finding
from hugskill.git.store import Store
from hugskill.hosts.registry import all_hosts
from hugskill.ontology.packs import Ontology, Pack, is_pack
from hugskill.ontology.rules import OUTPUT, Rule
from hugskill.ontology.selectors import Selector, is_glob
from hugskill.ontology.targets import TargetSelector
from hugskill.replay.evidence import Evidence
from hugskill.replay.snapshot import Snapshot
from hugskill.runs import SHELL, names_of
from hugskill.traces.word_filters import bits_of, has_any

_SAMPLE = 100
"""How many Cases are opened to learn the names of tools, and to see that one is never used."""
_ALIKE = 0.85


def near_misses(packs: Sequence[Pack], evidence: Evidence) -> list[Finding]:
    """Return a warning for each name that no Case has, and that is very like one that some Case has."""
    tools, projects = _Tools(evidence), {card.project for card in evidence.cards.values()}
    findings = []
    for pack in packs:
        for name in sorted((pack.projects or set()) - projects):
            if meant := _nearest(name, projects - (pack.projects or set())):
                where = ["projects" if "projects" in pack.document.value else "project"]
                message = f"No Case is of the project {name}, so these Rules may never fire. The Cases have {meant}."
                findings.append(pack.document.finding(where, "near-miss", message, f"Did you mean {meant}?", "warning"))
        for rule in pack.rules:
            for named in _tools_in(rule):
                for name in named:
                    if meant := tools.meant_by(name, named):
                        message = f"{rule.id} names the tool {name}, which no Case has. The Cases have {meant}."
                        fix = f"Did you mean {meant}? To cover both, list both."
                        findings.append(Finding("near-miss", message, fix, "warning", rule.path, rule.line))
    return list(dict.fromkeys(findings))


def misspelt_names(ontology: Ontology, store: Store | None) -> list[Finding]:
    """Return the near misses in the packs of an ontology, by a hub's Cases. A hub that cannot be read gives none."""
    packs = [pack for pack in ontology.packs if is_pack(pack.path)]
    packs = [pack for pack in packs if pack.projects or any(named for rule in pack.rules for named in _tools_in(rule))]
    if not packs or not store:
        return []
    try:
        return near_misses(packs, Snapshot.of(store).evidence)
    except HugskillError:
        return []


def _tools_in(rule: Rule) -> Iterator[list[str]]:
    """Yield the tools of each selector of a Rule, without patterns."""
    parts = (part for need in rule.requirements if isinstance(need, tuple) for part in need)
    for selector in (rule.selector, *(part for part in parts if isinstance(part, Selector))):
        named = selector.within if isinstance(selector, TargetSelector) else selector
        yield [tool for tool in (named.tools if named else ()) if not is_glob(tool) and tool not in (OUTPUT, SHELL)]


class _Tools:
    """The tools that a hub's Cases have called. A card can only say that a tool may be in its Case."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._used: dict[str, bool] = {}

    @cached_property
    def _recent(self) -> set[str]:
        cards = sorted(self._evidence.cards.values(), key=lambda card: card.order)[-_SAMPLE:]
        return self._called_in([card.id for card in cards])

    def _called_in(self, ids: Sequence[str]) -> set[str]:
        return {name for case in self._evidence.load(ids) for call in case.run.calls for name in names_of(call.tool)}

    def _is_used(self, tool: str) -> bool:
        if tool not in self._used:
            masks = [bits_of([tool])]
            likely = (card for card in self._evidence.cards.values() if has_any(card.words, masks))
            # The fewer words a Case has, the less likely its filter is to mislead.
            ids = [card.id for card in sorted(likely, key=lambda card: card.words.bit_count())[:_SAMPLE]]
            self._used[tool] = tool in self._recent or tool in self._called_in(ids)
        return self._used[tool]

    def meant_by(self, tool: str, beside: Collection[str]) -> str | None:
        """Return the tool that was probably meant, unless this one is in use or that one is named `beside` it."""
        if tool in self._recent:
            return None
        known = self._recent.union(*(host.own_tools for host in all_hosts()))
        meant = _nearest(tool, {name for name in known - {tool} if _nearest(tool, [name]) and self._is_used(name)})
        return meant if meant and meant not in beside and not self._is_used(tool) else None


def _nearest(name: str, known: Collection[str]) -> str | None:
    """Return the known name that differs from this one in case, in its separators or by a slip. Not by a number."""
    plain = {_plain(other): other for other in sorted(known) if _digits(other) == _digits(name)}
    return next((plain[one] for one in get_close_matches(_plain(name), plain, 1, _ALIKE)), None)


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def _digits(name: str) -> str:
    return "".join(filter(str.isdigit, name))
