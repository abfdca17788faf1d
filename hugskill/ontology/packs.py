"""Load ontology packs, and the guards of Skills, which are packs too."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from hugskill import limits
from hugskill.decoding import decode
from hugskill.findings import Finding
from hugskill.git.repository import File
from hugskill.git.tree import ONTOLOGY, Tree
from hugskill.library.schemas import checked
from hugskill.library.skills import GUARDS, files_named, folder_of
from hugskill.library.yamlfile import BrokenFile, Where, YamlDocument, load, require_size
from hugskill.ontology.concepts import Concepts, concept_id
from hugskill.ontology.constraints import Builder, names
from hugskill.ontology.rules import Rule, RuleSet

SUFFIXES = (".yaml", ".yml")
_RULE_PARTS = ("concepts", "relations", "constraints", "workflows")


class Pack(NamedTuple):
    """One file of Rules, loaded."""

    document: YamlDocument
    projects: frozenset[str] | None
    rules: tuple[Rule, ...]
    concepts: Concepts

    @property
    def path(self) -> str:
        """Where the file is in the hub."""
        return self.document.path

    def ids(self) -> Iterator[tuple[str, Where]]:
        """Yield each id that the pack gives, with its place."""
        pack = self.document.value
        for name, spec in self.concepts.specs.items():
            if "id" in spec:
                yield concept_id(name, spec), ["concepts", name, "id"]
        for part in ("relations", "constraints", "workflows"):
            yield from ((spec["id"], [part, at, "id"]) for at, spec in enumerate(pack.get(part) or []))


def parse_pack(path: str, file: File) -> Pack:
    """Load a pack from a file. Raises BrokenFile."""
    require_size(len(file.data), path)
    document = load(decode(file.data), path)
    # Checking a Rule takes far longer than counting it.
    parts = map(document.value.get, _RULE_PARTS) if isinstance(document.value, dict) else ()
    _require_few(sum(len(part) for part in parts if isinstance(part, list | dict)), path)
    return build_pack(checked(document, "pack"))


def _require_few(rules: int, path: str) -> None:
    if rules > limits.PACK_RULES:
        message = f"The pack is over the limit of {limits.PACK_RULES:,} Rules."
        raise BrokenFile([Finding("limit", message, "Split it, or give one Rule a list of tools.", path=path, line=1)])


def build_pack(document: YamlDocument) -> Pack:
    """Build the Rules of a pack, or raise BrokenFile with everything that keeps it from being enforced."""
    pack, builder = document.value, Builder(document)
    concepts = Concepts(builder)
    rules = list(islice(concepts.rules(), limits.PACK_RULES + 1))
    rules += [builder.constraint(["constraints", at], spec) for at, spec in enumerate(pack.get("constraints") or [])]
    for at, spec in enumerate(pack.get("workflows") or []):
        rules += builder.workflow(["workflows", at], spec)
    _require_few(len(rules), document.path)
    scope = pack.get("projects", pack.get("project"))
    projects = None if scope is None else frozenset(map(str, names(scope)))
    built = Pack(document, projects, tuple(rule._replace(projects=projects) for rule in rules), concepts)
    if findings := [*dict.fromkeys(builder.findings), *_duplicate_ids([built])]:
        raise BrokenFile(sorted(findings, key=lambda finding: finding.line or 0))
    return built


def _duplicate_ids(packs: list[Pack]) -> Iterator[Finding]:
    first: dict[str, str] = {}
    for pack in packs:
        for rule_id, where in pack.ids():
            if rule_id in first:
                message = f"The id {rule_id} is already used at {first[rule_id]}."
                yield pack.document.finding(where, "duplicate-id", message, "Give each Rule its own id.")
            first.setdefault(rule_id, f"{pack.path}:{pack.document.line(where)}")


def is_pack(path: str) -> bool:
    """Say whether a path of the hub is that of an ontology pack."""
    return path.startswith(ONTOLOGY) and path.lower().endswith(SUFFIXES)


def is_guard(rule: Rule) -> bool:
    """Say whether a Rule belongs to a Skill rather than to the ontology."""
    return folder_of(rule.path or "") is not None


class Ontology:
    """The packs and guards of a tree. `findings` says which could not be loaded, and why."""

    def __init__(self, tree: Tree) -> None:
        self.packs: list[Pack] = []
        self.findings: list[Finding] = []
        files = dict(tree.files(ONTOLOGY, filter(is_pack, tree.paths(ONTOLOGY)))) | files_named(tree, GUARDS)
        room = limits.HUB_RULES
        for path, file in files.items():
            try:
                if room < 0 or (room := room - len((pack := parse_pack(path, file)).rules)) < 0:
                    message = f"With this file, the hub is over the limit of {limits.HUB_RULES:,} Rules."
                    raise BrokenFile([Finding("limit", message, "Remove Rules, or split the hub.", path=path, line=1)])
                self.packs.append(pack)
            except BrokenFile as error:
                self.findings += error.findings
        self.findings += _duplicate_ids(self.packs)
        self.loaded = RuleSet(rule for pack in self.packs for rule in pack.rules)
        """The Rules that could be loaded. Only a check of a repair may do with these."""

    @property
    def rules(self) -> RuleSet:
        """Every Rule. With a broken pack there is no safe answer, so this raises BrokenFile."""
        if self.findings:
            raise BrokenFile(self.findings)
        return self.loaded
