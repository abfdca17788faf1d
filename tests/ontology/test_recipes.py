"""The packs on the page of recipes do what the page says."""

import re

import pytest

from benchmarks.plants import shell
from hugskill.ontology.pack_lint import lint_pack
from tests.support import ROOT, decide, pack

PAGE = (ROOT / "docs/recipes.md").read_text(encoding="utf-8")
RECIPES = {re.findall(r"id: (\S+)", text)[0]: text for text in re.findall(r"(?ms)^```yaml\n(.*?)^```", PAGE)}


def call(name, **args):
    return {"tool": name, "args": args}


def report(content):
    return call("write_file", path="reports/2026/acme.md", content=content)


@pytest.mark.parametrize("name", ["generated", "tested", "cited", "domains"])
def test_a_recipe_is_clean_and_keeps_its_examples(name):
    assert lint_pack(pack(RECIPES[name])) == []


def test_generated_files_can_be_restored_with_the_added_condition():
    [condition] = re.findall(r"`(when: .*?)`", PAGE)
    lenient = RECIPES["generated"].replace("    forbid:", f"    {condition}\n    forbid:")
    assert decide(RECIPES["generated"], shell("git restore src/gen")).decision == "deny"
    assert decide(lenient, shell("git restore src/gen")).decision == "allow"
    assert decide(lenient, call("create", path="api/a.pb.go")).decision == "deny"


@pytest.mark.parametrize(
    ("last", "decision"),
    [
        (call("replace", file_path="app.py", new_string=""), "deny"),
        (shell("git mv a.py b.py"), "deny"),
        (call("Write", file_path="/tmp/message.txt", content=""), "allow"),
        ({**shell("touch app.py; make test 2>&1 | tee test.log"), "result": "3 passed"}, "allow"),
        ({**shell("touch app.py; make test 2>&1 | tail -5"), "result": "1 failed"}, "deny"),
    ],
)
def test_a_commit_needs_tests_after_any_change_to_the_code(last, decision):
    assert decide(RECIPES["tested"], shell("git commit"), [shell("make test"), last], root="/srv").decision == decision


@pytest.mark.parametrize(
    ("write", "decision"),
    [
        (report("# Risks\n\nThe risk is high,\nsays https://example.com.\n\n```\nrisk = 1\n```"), "allow"),
        (report("| Risk | Level |\n|---|---|\n| Credit risk [2] | High |"), "allow"),
        (report("- Credit risk is high [1].\n- Legal risk is low."), "deny"),
        (call("apply_patch", command="*** Add File: reports/a.md\n+Sales grew [1].\n+\n+Risks abound."), "deny"),
        (shell("cat > reports/a.md <<END\nIt is risky.\nEND"), "deny"),
        (shell("cp draft.md reports/acme.md"), "deny"),
        (shell("rm reports/acme.md; echo risk > notes.md"), "allow"),
    ],
)
def test_each_claim_in_a_report_needs_its_own_source(write, decision):
    assert decide(RECIPES["cited"], write).decision == decision


def test_the_message_quotes_the_claim_as_the_page_shows():
    write = call("Write", file_path="reports/acme.md", content="Acme is at risk of default.")
    assert decide(RECIPES["cited"], write).findings[0].message in PAGE


def test_the_same_demand_holds_for_a_final_answer():
    text = RECIPES["cited"].replace("writes: reports/**/*.md", "stage: output").replace("{file}", "the answer")
    assert decide(text, output="The risk is high.").decision == "deny"
    assert decide(text, output="The risk is high [1].").decision == "allow"


FETCHES = [
    lambda url: call("webfetch", url=url),
    lambda url: call("web_fetch", prompt=f"Sum up {url}."),
    lambda url: call("web_extract", urls=["https://github.com", url]),
    lambda url: call("browser_navigate", url=url),
    lambda url: call("web_search", type="open_page", url=url),
    lambda url: shell(f"curl -sS -H 'Referer: https://example.org' -o out.json '{url}'"),
    lambda url: shell(f"U='{url}'; wget -qO- \"$U\""),
    lambda url: shell(f"git clone '{url}'"),
    lambda url: shell(f"Invoke-WebRequest -Uri '{url}' -OutFile out.json"),
    lambda url: shell(f"python -c \"requests.get('{url}')\""),
]


@pytest.mark.parametrize(
    ("url", "decision"),
    [
        ("https://API.github.com:443/a?b=c", "allow"),
        ("http://localhost:8000", "allow"),
        ("https://notgithub.com/a", "deny"),
        ("https://github.com.example.com/a", "deny"),
        ("https://example.com/github.com#@github.com", "deny"),
    ],
)
def test_every_way_to_fetch_is_held_to_the_domains(url, decision):
    assert [decide(RECIPES["domains"], fetch(url)).decision for fetch in FETCHES] == [decision] * len(FETCHES)


@pytest.mark.parametrize(
    ("line", "decision"),
    [
        ("curl example.com/a", "deny"),
        ('curl "$URL"', "deny"),
        ("git clone git@example.com:a/b", "deny"),
        ("curl --version; echo https://example.com; git commit -m https://example.com", "allow"),
    ],
)
def test_addresses_without_a_scheme_are_seen_and_mentions_are_not(line, decision):
    assert decide(RECIPES["domains"], shell(line)).decision == decision
