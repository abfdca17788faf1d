import pytest

from benchmarks.plants import tool
from tests.support import decide

PACK = """
concepts:
  Document:
    fields: {title: {type: string, required: true}}
  Invoice:
    aliases: [bill]
    parent: Document
    fields: {state: State, lines: [Line], total: number}
    bind:
      - {tool: send, at: args.invoice}
      - {tool: fetch, at: result}
      - {at: output.invoice, optional: true}
  State: {values: [draft, due]}
  Line:
    fields: {quantity: integer}
  Payer: {type: string}
relations:
  - {id: PAYERS, from: bill, to: Payer, field: payers, min: 1, max: 2}
constraints:
  - {id: FETCHED, tool: pay, after: {tool: fetch}}
"""
GOOD = {"title": "March", "state": "due", "lines": [{"quantity": 2}], "total": 9.5, "payers": ["Acme"]}


def fired(call=None, history=(), **request):
    return [finding.rule for finding in decide(PACK, call, history, **request).findings]


@pytest.mark.parametrize(
    ("change", "rules"),
    [
        ({}, []),
        ({"title": None}, ["Document"]),
        ({"state": "Due"}, ["State"]),
        ({"total": True}, ["Invoice"]),
        ({"lines": [{"quantity": 1}, {"quantity": "2"}]}, ["Line"]),
        ({"payers": []}, ["PAYERS"]),
        ({"payers": [" "]}, ["PAYERS"]),
        ({"payers": "Acme"}, ["PAYERS"]),
        ({"payers": ["a", "b", "c"]}, ["PAYERS"]),
        ({"payers": [7]}, ["Payer"]),
    ],
)
def test_a_concept_holds_in_arguments_results_and_outputs(change, rules):
    invoice = {**GOOD, **change}
    assert fired(tool("send", invoice=invoice)) == rules
    assert fired({"tool": "fetch", "result": invoice}) == rules
    assert fired(output={"invoice": invoice}) == rules


def test_the_message_says_where_the_value_is():
    [finding] = decide(PACK, tool("send", invoice={**GOOD, "lines": [{}, {"quantity": "2"}]})).findings
    assert finding.message == "Not a valid Line: args.invoice.lines[1].quantity must be of type integer, not '2'."


def test_a_missing_value_passes_only_an_optional_binding():
    assert "Invoice" in fired(tool("send"))
    assert fired(output={"note": "none"}) == fired(output="Plain words.") == fired({"tool": "fetch"}) == []


def test_a_result_that_breaks_its_concept_vouches_for_nothing():
    assert [fired(tool("pay"), [{"tool": "fetch", "result": result}]) for result in (GOOD, {**GOOD, "state": "?"})] == [
        [],
        ["FETCHED"],
    ]
