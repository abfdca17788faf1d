import json

import pytest

from hugskill.ontology.recorded_runs import flags
from hugskill.ontology.rules import RuleSet
from hugskill.runs import Call, Run
from hugskill.text import as_text, parsed
from hugskill.transcripts.clipping import clip_run
from hugskill.transcripts.cuts import CUT
from tests.support import pack

ROWS = [{"id": number, "name": f"Customer {number}"} for number in range(20_000)]
LISTING = {"rows": ROWS, "ids": list(range(20_000)), "by_id": {f"c{row['id']}": row for row in ROWS}, "total": 20_000}


def clipped(*calls):
    return clip_run(Run("t", calls))


def flagged(rules, run, recorded=True):
    return [flag.finding.rule for flag in flags(RuleSet(pack(rules).rules), [run], recorded)]


def after(where):
    return f"constraints:\n- {{id: A, tool: mail, after: {{tool: list, where: {json.dumps(where)}}}}}"


@pytest.fixture(scope="module")
def listed():
    return clipped(Call("list", {}, LISTING), Call("mail", {"id": 19_999}))


@pytest.mark.parametrize("result", [LISTING, json.dumps(LISTING)], ids=["as it is", "in a string"])
def test_a_large_result_keeps_its_shape_and_its_first_entries(result):
    kept = parsed(clipped(Call("list", {}, result)).calls[0].result)
    assert len(as_text(kept)) <= 20_000
    assert kept["rows"] == [*ROWS[:50], f"[19950{CUT}"]
    assert kept["total"] == 20_000


def test_large_arguments_and_a_large_answer_are_cut_too():
    run = clip_run(Run("t", (Call("import", {"rows": ROWS}),), output=ROWS))
    assert len(run.calls[0].args["rows"]) == 51
    assert len(run.output) == 51


@pytest.mark.parametrize("result", [[[["x" * 900] * 9] * 9] * 9, {"k" * 50_000: 1}], ids=["deep", "a long key"])
def test_no_shape_gets_past_the_limit(result):
    assert len(as_text(clipped(Call("list", {}, result)).calls[0].result)) <= 20_000


def test_a_long_list_within_the_limit_is_kept_whole():
    assert clipped(Call("list", {}, ROWS[:300])).calls[0].result == ROWS[:300]


@pytest.mark.parametrize(
    "where",
    [
        "prior.result.rows.exists(row, row.id == args.id)",
        "args.id in prior.result.ids",
        "size(prior.result.rows) == 20000",
        "has(prior.result.by_id.c19999)",
        "prior.result.by_id['c' + string(args.id)].id == args.id",
        "type(prior.result.rows) == list",
    ],
)
def test_a_rule_that_needs_what_was_cut_decides_nothing(listed, where):
    assert flagged(after(where), listed) == []


@pytest.mark.parametrize("where", ["prior.result.total < 5", "prior.result.by_id.c1.id == args.id"])
def test_a_rule_that_needs_only_what_was_kept_still_decides(listed, where):
    assert flagged(after(where), listed) == ["A"]


def test_a_mark_in_a_live_call_does_not_switch_a_rule_off(listed):
    assert flagged(after("args.id in prior.result.ids"), listed, recorded=False) == ["A"]


@pytest.mark.parametrize(
    ("schema", "found"),
    [
        ({"rows": {"items": {"type": "object", "required": ["id"]}}}, []),
        ({"rows": {"minItems": 100}}, []),
        ({"by_id": {"required": ["c19999"]}}, []),
        ({"by_id": {"additionalProperties": {"type": "object"}}}, []),
        ({"rows": {"items": {"required": ["email"]}}}, ["S"]),
        ({"rows": {"type": "object"}}, ["S"]),
    ],
)
def test_a_schema_judges_only_what_was_kept(schema, found):
    rules = json.dumps({"constraints": [{"id": "S", "tool": "import", "schema": {"properties": schema}}]})
    assert flagged(rules, clipped(Call("import", LISTING))) == found


@pytest.mark.parametrize(
    ("field", "place", "count"), [("id", "rows[]", 0), ("id", "by_id.c19999", 0), ("email", "rows[]", 1)]
)
def test_a_concept_judges_only_what_was_kept(listed, field, place, count):
    concept = {"fields": {field: {"required": True}}, "bind": [{"tool": "list", "at": f"result.{place}"}]}
    assert len(flagged(json.dumps({"concepts": {"Customer": concept}}), listed)) == count
