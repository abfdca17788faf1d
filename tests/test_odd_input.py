"""Input that can crash a parser or keep it busy. Each long one would take minutes in quadratic time."""

import json

import pytest

from hugskill.check.skill_lint import lint_page, mended
from hugskill.errors import BadInput
from hugskill.git.repository import File
from hugskill.hook.events import HookEvent
from hugskill.hook.main import answer
from hugskill.library.skills import parse_skill
from hugskill.library.yamlfile import BrokenFile, load
from hugskill.shell import parse
from hugskill.transcripts.fields import time_of
from tests.hosts.events import reason_in
from tests.support import Session, commit, decide, pack, read, run, skill
from tests.transcripts import samples
from tests.transcripts.samples import lines, says

MANY = 100_000
PAGE = "library/skills/demo/SKILL.md"


@pytest.mark.parametrize("time", ["0002-01-01T00:00+23:59", "9998-12-31T23:00-23:59", f"1 Mar 2026 {'9' * 30}:00"])
def test_a_time_that_a_case_could_not_hold_is_refused(time):
    with pytest.raises(BadInput, match="unclear"):
        time_of(time)


def test_a_huge_position_costs_its_line():
    runs, [reason] = read(lines(run(1, [], user_messages=[{"text": "a", "after_call": "9" * 5000}]), run(2, [])))
    assert ([found.id for found in runs], "whole number" in reason) == (["r2"], True)


def test_a_line_cut_after_its_first_brace_costs_only_itself():
    runs, reasons = read(lines(run(1, [])) + "{\n" + lines(run(2, [])))
    assert ([found.id for found in runs], len(reasons)) == (["r1", "r2"], 1)


def test_many_values_on_one_line():
    assert [found.id for found in read("{} " * MANY + lines(run(1, [])))[0]] == ["r1"]


def claude(text):
    return Session().user(text).bash("ls", text).text


def hermes(text):
    return samples.hermes_session(says("user", text), *samples.hermes_call("ls", text))


def atif(text):
    return samples.trajectory("s", {"source": "user", "message": text}, samples.atif_step(["ls"], [{"content": "a"}]))


def sharegpt(text):
    return samples.sharegpt(("human", text), ("gpt", text))


def mini_swe(text):
    messages = [says("user", text), says("assistant", text), says("assistant", "```bash\nls\n```")]
    return {"trajectory_format": "mini-swe-agent-1", "instance_id": text, "messages": messages}


@pytest.mark.parametrize(
    ("transcript", "start", "piece"),
    [
        (claude, "a", " "),
        (claude, "</system-reminder>", "<system-reminder>"),
        (claude, "", "<command-name>"),
        (hermes, "", "<memory-context>"),
        (hermes, "<untrusted_tool_result>", "\n\n"),
        (atif, "a", "\nTask Description:\n"),
        (sharegpt, "", "<think>"),
        (mini_swe, "", "a__b-"),
        (mini_swe, "```bash", "\n"),
        (mini_swe, "", "a```bash\n"),
    ],
)
def test_what_is_opened_and_never_closed_stays_text(transcript, start, piece):
    text = f"{start}{piece * MANY}z"
    [found], _ = read(transcript(text))
    assert found.task == text


def test_results_find_their_calls_among_many():
    ids = [f"c{number}" for number in range(30_000)]
    asked = says("assistant", "", tool_calls=[{"id": name, "name": "t"} for name in ids])
    [chat], _ = read([says("user", "Go"), asked, *(says("tool", name, tool_call_id=name) for name in reversed(ids))])
    step = samples.atif_step(ids, [{"source_call_id": name, "content": name} for name in reversed(ids)])
    [trajectory], _ = read(samples.trajectory("s", step))
    assert [call.result for call in chat.calls] == [call.result for call in trajectory.calls] == ids


@pytest.mark.parametrize(
    "head",
    [
        '"description": a --- b',
        "description: >-\n  a --- b\n_x: a: b",
        "_x: Use when: a --- b\ndescription: a --- b",
    ],
)
def test_mending_keeps_each_key_once(head):
    before = File(f"---\nname: demo\n{head}\n---\n".encode())
    after = mended(PAGE, before)
    assert parse_skill(PAGE, after).front.value == parse_skill(PAGE, before).front.value
    assert [finding for finding in lint_page(PAGE, after) if finding.level == "error"] == []


def test_a_page_that_an_edit_would_spoil_is_left_alone():
    before = File(b"---\n{name: demo, description: a --- b}\n---\n")
    assert mended(PAGE, before) == before


def test_a_folded_value_reads_the_same_beside_a_broken_key():
    assert parse_skill(PAGE, File(b"---\ndescription: >\n  a\n  b\nx: a: b\n---\n")).description == "a b\n"


def test_aliases_cannot_nest_without_limit():
    with pytest.raises(BrokenFile, match="Nested more than 40"):
        load("a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(50)), "a.yaml")


def rule(**fields):
    return json.dumps({"constraints": [{"id": "A", "tool": "t", **fields}]})


DOUBLING = {f"a{number}": {"allOf": [{"$ref": f"#/$defs/a{number + 1}"}] * 2} for number in range(40)} | {"a40": {}}
CHAIN = {f"c{number}": {"parent": f"c{number + 1}"} for number in range(1500)} | {"c1500": {}}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (rule(schema={"x": {"$ref": 1}}), "does not point into"),
        (rule(schema={"$ref": "#/default", "default": {"type": 5}}), "5 is not valid"),
        (rule(schema={"$ref": "#/default", "default": {"$ref": "other.json"}}), "does not point into"),
        (rule(schema={"$ref": "#/$defs/a%20b", "$defs": {"a%20b": {}}}), "does not point into"),
        (rule(schema={"$ref": "#/$defs/a0", "$defs": DOUBLING}), "over the limit of 100,000 values"),
        (json.dumps({"workflows": [{"id": "W", "task": "a" * MANY}]}), "In task"),
        (json.dumps({"concepts": CHAIN | {"c0": {"parent": "c1", "bind": [{"at": "output"}]}}}), "limit of 40 levels"),
        (json.dumps({"concepts": {f"c{n}": {"parent": f"x{n}"} for n in range(3000)}}), "no concept x2999"),
    ],
    ids=["number", "no-schema", "outside", "escaped", "doubling", "pattern", "chain", "unknown"],
)
def test_a_pack_that_would_fail_later_is_refused_now(text, cause):
    with pytest.raises(BrokenFile, match=cause):
        pack(text)


def test_a_pack_with_thousands_of_faults_names_the_first():
    with pytest.raises(BrokenFile) as caught:
        pack("examples:\n" + "-\n" * MANY)
    assert [finding.line for finding in caught.value.findings] == list(range(2, 202))


@pytest.mark.parametrize("number", [10**400, float("nan")], ids=["huge", "nan"])
def test_a_number_that_a_schema_cannot_check_breaks_the_rule(number):
    decision = decide(rule(schema={"properties": {"n": {"multipleOf": 0.5}}}), {"tool": "t", "args": {"n": number}})
    assert (decision.decision, "not finite" in decision.findings[0].message) == ("deny", True)


@pytest.mark.parametrize(
    "line",
    [
        "x=a;" + "x=$x$x;" * 60,
        "for a in 1 2 3 4 5 6 7 8 9; do " * 12 + "x=1;" + "done;" * 12,
        "find " + "-exec find " * 30,
        "a|" * MANY + "a",
        "a;" * 10_001,
        "<<" * 30_000,
    ],
    ids=["variables", "loops", "find", "pipes", "commands", "rereading"],
)
def test_a_command_line_that_multiplies_breaks_the_rule(line):
    decision = decide("constraints: [{id: A, command: rm, forbid: true}]", {"tool": "shell", "args": {"command": line}})
    assert (decision.decision, "too long" in decision.findings[0].message) == ("deny", True)


def test_a_long_here_document_is_still_read():
    assert [command.program for command in parse("cat > a <<E\n" + "x $a " * 2000 + "\nE\nrm a")] == ["cat", "rm"]


def test_a_persons_decision_cannot_hide_in_a_line_that_is_too_long(hub):
    commit(hub, {"hugskill.yaml": "format: 1\nhooks: {on_fault: allow}\n"})
    command = "hugskill approve x;" + "a;" * 10_000
    event = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}}
    assert "too long" in reason_in(answer(["codex"], str(hub.path), json.dumps(event).encode()))


@pytest.mark.parametrize("path", ["a\0", "a\ud800"], ids=["nul", "surrogate"])
def test_the_hook_passes_over_a_path_that_no_file_can_have(path):
    event = HookEvent("codex", {"cwd": path, "transcript_path": path})
    assert (event.text("cwd"), event.text("transcript_path")) == ("", "")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "The file is empty."),
        ('```json\n{"smoke": []}\n```', "code fence"),
        ('{"smoke": [] // none\n}', "it has a comment"),
        ('{"smoke": [],}', "a comma before a closing bracket"),
        ('{"smoke": [{"command": "a", "command": "b"}]}', "command appears twice"),
        ('{"smoke": [{"command": "a\\u0000"}]}', "holds a NUL"),
        ('{"smoke": [], "n": NaN}', "NaN is not a number"),
        ('{"smoke": [], "n": ' + "[" * 300 + "]" * 300 + "}", "limit of 40 levels"),
    ],
    ids=["empty", "fence", "comment", "comma", "twice", "nul", "nan", "deep"],
)
def test_evals_that_would_be_misread_are_named_with_the_cause(hub, text, cause):
    [finding] = hub.lint(skill("demo", files={"evals/evals.json": text}))
    assert cause in finding.message
