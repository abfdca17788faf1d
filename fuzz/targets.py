"""Each target takes bytes as far as hugskill would. Any exception that leaves it is a fault.

A target works in the current folder. What it returns tells a test how far the input got.
"""

import json
import os
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

from fuzz import seeds
from hugskill import Hub
from hugskill.cases.case import Case, run_file
from hugskill.cases.case_page import page_file
from hugskill.check.skill_lint import lint_page, mended
from hugskill.errors import HugskillError
from hugskill.git.repository import File
from hugskill.hook import main
from hugskill.hook.events import HookEvent
from hugskill.hook.session_log import SESSIONS
from hugskill.library.frontmatter import block
from hugskill.library.skills import parse_skill
from hugskill.ontology.gate import gate
from hugskill.ontology.pack_lint import lint_pack
from hugskill.ontology.packs import parse_pack
from hugskill.ontology.request import read_request
from hugskill.ontology.rules import RuleSet
from hugskill.shell import _parsed
from hugskill.transcripts.clipping import clip_run
from hugskill.transcripts.files import read_file
from hugskill.transcripts.readers.native import run_from_json
from hugskill.transcripts.redaction import Redactor

_PAGE = "library/skills/demo/SKILL.md"


class Target(NamedTuple):
    start: Callable[[], Callable[[bytes], int]]
    seeds: Callable[[], list[bytes]]
    syntax: str


def transcript(data: bytes) -> int:
    """The number of calls."""
    _parsed.cache_clear()
    Path("transcript").write_bytes(data)
    runs = []
    for run in read_file(Path("transcript"), []):
        # As in ingest, JSON that is nested too deeply inside a string costs its Run.
        with suppress(RecursionError):
            runs.append(clip_run(Redactor().run(run)))
    for run in runs:
        case = Case("case-0123456789ab", run)
        assert not parse_skill(*page_file(case)).faults
        assert len(case.failures) <= len(case.steps)
        assert len(run_from_json(json.loads(run_file(case)[1].data)).calls) == len(run.calls)
    return sum(len(run.calls) for run in runs)


def frontmatter(data: bytes) -> int:
    """The number of keys. Mending a page must leave it readable, with its name and description."""
    try:
        before = parse_skill(_PAGE, File(data))
    except HugskillError:
        return 0
    lint_page(_PAGE, File(data))
    file = mended(_PAGE, File(data))
    after = parse_skill(_PAGE, file)
    lint_page(_PAGE, file)
    assert after.body == before.body
    for key in ("name", "description"):
        assert block({key: after.front.value.get(key)}) == block({key: before.front.value.get(key)})
    return len(after.front.value)


def pack(data: bytes) -> int:
    """The number of Rules."""
    _parsed.cache_clear()
    try:
        loaded = parse_pack("ontology/demo.yaml", File(data))
    except HugskillError:
        return 0
    lint_pack(loaded)
    rules = RuleSet(loaded.rules)
    for request in seeds.REQUESTS:
        json.dumps(gate(rules, *read_request(request)).to_json())
    return len(loaded.rules)


def start_hook() -> Callable[[bytes], int]:
    hub = Hub(Path("fuzzed").absolute())
    hub.init()
    Path("demo.yaml").write_text(seeds.PACK, encoding="utf-8")
    hub.approve(hub.propose("demo.yaml").proposal.id)
    outcome_of_fault = main._fault

    def fault(*args: Any) -> dict[str, Any]:
        """The hook turns any exception into its configured outcome, which would hide it. It explains these two."""
        if not isinstance(error := sys.exception(), HugskillError | RecursionError) and error:
            raise error
        return outcome_of_fault(*args)

    def events(data: bytes) -> int:
        """The number of events, one a line, that got an answer. The input's length picks the host."""
        _parsed.cache_clear()
        shutil.rmtree(hub.path / ".git/hugskill" / SESSIONS, ignore_errors=True)
        host, lines = seeds.HOSTS[len(data) % len(seeds.HOSTS)], filter(_stays_here, data.split(b"\n")[:8])
        with patch.object(main, "_fault", fault):
            return sum(json.dumps(main.answer([host], str(hub.path), line)) != "{}" for line in lines)

    return events


def _stays_here(line: bytes) -> bool:
    """Whether the paths in an event lie below the current folder."""
    try:
        event = HookEvent("", main._payload(line))
    except HugskillError:
        return True
    return not any(os.path.isabs(path) or ".." in path for path in map(event.text, ("cwd", "transcript_path")))


TARGETS = {
    "transcripts": Target(lambda: transcript, seeds.transcripts, "json"),
    "frontmatter": Target(lambda: frontmatter, seeds.pages, "yaml"),
    "packs": Target(lambda: pack, seeds.packs, "yaml"),
    "hook": Target(start_hook, seeds.events, "json"),
}
