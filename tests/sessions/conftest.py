import pytest

from tests.support import commit

RULES = """\
constraints:
  - id: looked-up
    tool: refund
    after: {tool: get_order, where: prior.args.order_id == args.order_id}
    mode: enforce
    message: "{args.order_id} was not looked up."
    fix: Call get_order first.
  - {id: confirmed, tool: cancel, user_said: '\\byes\\b', mode: enforce, message: The user has not agreed.}
  - {id: rarely, tool: email, forbid: true, mode: warn, message: Customers get enough mail.}
  - {id: twice, tool: pay, count: {max: 2}, mode: enforce, message: Two payments at most.}
  - {id: noted, tool: peek, forbid: true, mode: log}
  - {id: small, tool: credit, require: args.amount <= 500, mode: enforce, message: Too much.}
  - {id: has-status, tool: get_order, stage: result, schema: {required: [status]}, mode: enforce, message: No status.}
  - {id: no-promise, stage: output, schema: {not: {pattern: guarantee}}, mode: enforce, message: Promise nothing.}
workflows:
  - {id: signed, goal: wire, review: checkpoint}
"""


@pytest.fixture
def ruled(hub):
    """A hub with one Rule of each kind."""
    commit(hub, {"ontology/support.yaml": RULES})
    assert [finding.message for finding in hub.lint() if finding.level == "error"] == []
    return hub


@pytest.fixture
def taught(hub, learned):
    """A hub that has merged the lesson about `jest`."""
    hub.approve(learned)
    return hub
