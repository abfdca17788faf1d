"""Input that is over a limit, given to the real program under a cap on memory."""

import gzip
import json
import resource
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks import large_transcript
from hugskill import BadInput, limits
from hugskill.git.repository import File
from hugskill.git.tree import Tree
from hugskill.ontology.packs import Ontology
from hugskill.transcripts import sources
from tests.hosts.events import reason_in
from tests.support import commit, page, read, run, skill, write_runs, write_tree
from tests.transcripts.samples import lines

MIB = limits.MIB
ONE, TWO = (lines(run(number, [])).encode() for number in (1, 2))

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")


def capped(*args, stdin="/dev/null", cap=400):
    """The exit code and the JSON of the program, with so many MiB of address space."""
    with open(stdin, "rb") as source:
        done = subprocess.run(
            [sys.executable, "-m", "hugskill", *map(str, args)],
            stdin=source,
            capture_output=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (cap * MIB, cap * MIB)),
        )
    return done.returncode, json.loads(done.stdout or "{}")


def packed(*parts):
    """A gzip file of these parts. `(data, n)` is n MiB of that data."""
    members = (
        gzip.compress(part) if isinstance(part, bytes) else gzip.compress(part[0] * (MIB // len(part[0]))) * part[1]
        for part in parts
    )
    Path("big.gz").write_bytes(b"".join(members))
    return "big.gz"


def sparse(size):
    with open("big", "wb") as file:
        file.truncate(size)
    return "big"


@pytest.mark.parametrize(
    ("make", "added", "reason"),
    [
        (lambda: sparse(limits.TRANSCRIPT + 1), 0, "it is over the limit of 1,024 MiB; split it"),
        (lambda: packed(ONE, (b" ", 1025)), 0, "unpacked, it is over the limit of 1,024 MiB; split it"),
        (lambda: packed(ONE, (b"{}\n", 40)), 0, "it is over the limit of 20,000,000 lines and opening brackets; split"),
        (lambda: packed(ONE, (b"x", 450), b"\n", TWO), 2, "line 2: over the limit of 64 MiB; shorten it"),
        (lambda: packed(b"[\n", (b' "' + b"x" * 1019 + b'",\n', 300)), 0, "line 1: pretty-printed JSON is over the"),
        (lambda: packed(b"[", (b"{}, ", 60), b"{}]"), 0, "it does not fit in memory; split it"),
    ],
    ids=["size", "unpacked", "parts", "line", "document", "memory"],
)
def test_a_transcript_over_a_limit_is_named_with_it(hub, make, added, reason):
    _, report = capped("--hub", hub.path, "ingest", make(), "--json")
    assert (report["added"], [item["reason"][: len(reason)] for item in report["skipped"]]) == (added, [reason])


def test_endless_standard_input_is_cut_off(hub):
    code, report = capped("--hub", hub.path, "ingest", "-", "--json", stdin="/dev/zero")
    assert (code, "over the limit of 1,024 MiB" in report["skipped"][0]["reason"]) == (2, True)
    code, report = capped("--hub", hub.path, "gate", "--json", stdin="/dev/zero")
    assert (code, report["error"]) == (2, "Standard input is over the limit of 64 MiB.")


@pytest.mark.parametrize("records_of", large_transcript.FORMATS.values(), ids=large_transcript.FORMATS)
def test_a_transcript_of_many_blocks_keeps_every_call(records_of):
    calls = large_transcript.write(Path("log"), records_of, 3 * MIB)
    runs, skipped = read(Path("log").read_bytes())
    failed = [call.failed for found in runs for call in found.calls]
    assert (failed, skipped) == ([number % 15 == 1 for number in range(calls)], [])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_where_a_block_ends_changes_nothing(monkeypatch, encoding, indent, pack):
    records = [
        json.dumps(run(number, [], task="Café 🎉" * number), indent=indent, ensure_ascii=False) for number in range(30)
    ]
    text = "\n".join([*records[:20], "oops", *records[20:]])
    whole = read(text)
    assert (len(whole[0]), len(whole[1])) == (30, 1)
    monkeypatch.setattr(sources, "_CHUNK", 301)
    assert read(pack(text.encode(encoding))) == whole


def nested(levels):
    return json.loads("[" * levels + "]" * levels)


def test_a_line_that_is_nested_too_deeply_costs_only_itself():
    runs, reasons = read(lines(*(run(levels, [], output=nested(levels - 1)) for levels in (100, 101, 2))))
    assert [found.id for found in runs] == ["r100", "r2"]
    assert reasons == ["line 2: nested too deeply, over the limit of 100 levels; flatten it"]


def test_the_gate_refuses_deep_input(hub):
    Path("in").write_text(json.dumps({"output": nested(100)}))
    code, report = capped("--hub", hub.path, "gate", "--json", stdin="in")
    assert (code, "over the limit of 100 levels" in report["error"]) == (2, True)


def test_a_long_text_file_is_given_up_on():
    assert read("Dear diary\n" * 5000 + ONE.decode()) == (
        [],
        ["not a known transcript format; docs/formats.md lists them"],
    )


@pytest.mark.parametrize(
    ("name", "make", "message"),
    [
        ("ontology/a.yaml", lambda: "#" * (4 * MIB + 1), "The file is over the limit of 4 MiB."),
        ("hugskill.yaml", lambda: "#" * (4 * MIB + 1), "The file is over the limit of 4 MiB."),
        ("library/skills/a/SKILL.md", lambda: page("a", " " * 4 * MIB), "The file is over the limit of 4 MiB."),
        (
            "library/skills/a/SKILL.md",
            lambda: page("a", a="b\n#" * 1000),
            "The frontmatter is over the limit of 64 KiB or 1,000 lines.",
        ),
        ("ontology/a.yaml", lambda: f"name: [{'1,' * 600_000}]", "The file is over the limit of 500,000 values."),
        (
            "ontology/a.yaml",
            lambda: "constraints:\n" + "- {id: a}\n" * 10_001,
            "The pack is over the limit of 10,000 Rules.",
        ),
    ],
    ids=["pack", "config", "page", "frontmatter", "values", "rules"],
)
def test_a_file_of_the_hub_over_a_limit_is_named_with_it(hub, name, make, message):
    write_tree(hub.path, {name: make()})
    code, report = capped("lint", hub.path, "--json")
    assert (code, [(found["path"], found["message"]) for found in report["findings"]]) == (
        1,
        [(f"hub/{name}", message)],
    )


def test_the_packs_past_a_hubs_limit_are_named(monkeypatch):
    monkeypatch.setattr(limits, "HUB_RULES", 1)
    packs = {f"ontology/{name}.yaml": File(b"constraints: [{id: %b, tool: t}]" % name.encode()) for name in "abc"}
    assert [finding.path for finding in Ontology(Tree(changes=packs)).findings] == list(packs)[1:]


@pytest.mark.parametrize(
    ("policy", "event", "tool", "is_denied"),
    [
        ("auto", "PreToolUse", "Bash", True),
        ("auto", "PreToolUse", "lookup", False),
        ("allow", "PreToolUse", "Bash", False),
        ("deny", "PreToolUse", "lookup", True),
        ("deny", "PostToolUse", "Bash", False),
    ],
)
@pytest.mark.parametrize(
    ("value", "cause"),
    [(lambda: json.dumps("x" * 65 * MIB), "over the limit of 64 MiB"), (lambda: "[" * MIB + "]" * MIB, "too deeply")],
    ids=["large", "deep"],
)
def test_the_hook_keeps_its_outcome_for_a_fault(hub, policy, event, tool, is_denied, value, cause):
    commit(hub, {"hugskill.yaml": f"format: 1\nhooks: {{on_fault: {policy}}}\n"})
    Path("in").write_text(f'{{"hook_event_name": "{event}", "tool_name": "{tool}", "tool_input": {{"a": {value()}}}}}')
    code, reply = capped("--hub", hub.path, "hook", "claude-code", stdin="in")
    Path("in").unlink()
    assert (code, cause in (reason_in(reply) if is_denied else reply["systemMessage"])) == (0, True)


def test_a_huge_file_in_a_skill_is_refused_unread(hub):
    with (skill("deploy") / "model.bin").open("wb") as file:
        file.truncate(200 << 20)
    with pytest.raises(BadInput, match="over the limit of 100 MiB"):
        hub.propose("drafts/deploy")


def test_deep_json_in_a_string_stays_text_and_costs_no_run(hub):
    result = "[" * 600 + '"x"' + "]" * 600
    hub.ingest(write_runs([{"task": "Look", "calls": [{"tool": "get", "result": result}]}]))
    assert hub.cases()[0].run.calls[0].result == result
