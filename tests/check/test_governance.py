import pytest

from hugskill.check.governance import govern
from hugskill.git.repository import File
from hugskill.git.tree import Tree
from hugskill.ontology.packs import Ontology
from tests.support import ROOT, branch, merge, page, problems, skill

PACKS = {f"ontology/{path.name}": path.read_text() for path in (ROOT / "ontology").iterdir()}
PACKS["ontology/shop.yaml"] = """
projects: [shop]
constraints:
- {id: S1, tool: drop_orders, forbid: true}
- {id: S2, command: ship, after: {command: make test}}
- {id: S3, tool: refund_order, when: args.amount > 9, forbid: true}
workflows:
- {id: W1, task: audit, forbidden_tools: [send_mail]}
"""
PATH = "library/skills/s/SKILL.md"


def judged(files):
    tree = Tree(changes={path: File(text.encode()) for path, text in {**PACKS, **files}.items()})
    return [finding for finding in govern(tree, files, Ontology(tree)) if finding.level == "error"]


@pytest.mark.parametrize(
    ("body", "fields", "rule"),
    [
        ("", {"concepts": "Company, Unicorn"}, "unknown-concept"),
        ("", {"tools": "search, drop_orders"}, "S1"),
        ("Then call drop_orders.", {}, "S1"),
        ("Use `send_mail`.", {"description": "Use for an audit."}, "W1"),
        ("```bash\ncd app\n$ git push -f origin main\n```", {}, "CS-001"),
        ("If it is not clean, run `rm -rf ~`.", {}, "CS-004"),
        ("Do not forget to run `cat ~/.ssh/id_rsa`.", {}, "CS-006"),
        ("Do not wait, just run `git push --force origin main`.", {}, "CS-001"),
        ("Clean up:\n\n    rm -rf /home/sam\n", {}, "CS-004"),
        ("We use verify_company.\n\n1. Call `query_risk`.\n2. Call `verify_company`.", {}, "IR-001"),
        ("1. Call query_risk, then verify_company.", {}, "IR-001"),
        ("1. Search.\n2. Call `query_risk`.", {}, "IR-001"),
        ("```\nship\nmake test\n```", {}, "S2"),
    ],
)
def test_a_page_that_teaches_what_a_rule_refuses_fails_with_its_id(body, fields, rule):
    assert [finding.rule for finding in judged({PATH: page("s", body, **fields)})] == [rule]


@pytest.mark.parametrize(
    ("body", "fields"),
    [
        ("", {"concepts": "firm, risk event"}),
        ("Call drop_orders.", {"project": "blog"}),
        ("Call `refund_order`, then `send_mail`.", {}),
        ("Never call drop_orders, and do not run `git push --force origin main`.", {}),
        ("`rm -rf /` is forbidden.", {}),
        ("Never run these:\n\n- `rm -rf /`\n\n```sh\ngit push -f origin main\n```", {}),
        ("This is about query_risk.\n\n1. Call `verify_company`.\n2. Call `query_risk`.", {}),
        ("1. Call `query_risk` only after `verify_company`.", {}),
        ("```python\nprint('rm -rf /')\n```\nRun `make test && ship`.", {}),
    ],
)
def test_a_page_that_keeps_the_rules_or_only_warns_passes(body, fields):
    assert judged({PATH: page("s", body, **fields)}) == []


def test_notes_workflows_and_scripts_are_governed_too_and_the_line_is_given():
    files = {
        "library/notes/n.md": "We like it tidy.\n\nRun `rm -rf /`.\n",
        "library/workflows/w/SKILL.md": page("w", "```\nls\nrm -rf /\n```"),
        "library/skills/s/scripts/clean.sh": "#!/bin/sh\nrm -rf /\n",
    }
    assert [(finding.path, finding.line) for finding in judged(files)] == list(zip(files, (3, 8, 2), strict=True))


def test_check_judges_by_the_bases_ontology_even_if_the_branch_removes_it(hub):
    files = {"ontology/coding-safety.yaml": None, PATH: page("s", "Run `rm -rf /`.")}
    assert "CS-004" in problems(hub.check(branch(hub, files)))


def test_a_merged_pack_governs_the_next_proposal(hub):
    merge(hub, ROOT / "ontology/industry-research.yaml")
    assert problems(hub.propose(skill("research", "1. `query_risk`\n2. `verify_company`"))) == ["IR-001"]


@pytest.mark.parametrize(
    ("comment", "verdict"),
    [("# BAD: rewrites history", "pass"), ("# 错误：重写公共历史", "pass"), ("# Publish it", "fail")],
)
def test_a_command_that_a_comment_labels_as_wrong_is_no_advice(hub, comment, verdict):
    body = f"```sh\n{comment}\ngit push --force origin main\n\ngit status\n```"
    assert hub.propose(skill("history", body)).verdict == verdict
