import os
import re
import shutil
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from selenium import webdriver

from benchmarks.plants import fails, shell
from hugskill.demo import scripted_runs as demo
from hugskill.ledger.messages import pull_title
from tests.support import cli, commit, git, merge, mistaken_runs, page, run, skill, write_runs, write_tree

NASTY = "<script>document.title='owned'</script> [click](http://evil.test) @octocat fixes #12 \x1b[31mred"
COMMANDS = "\n::error::forged\n##[error]forged ``` | <img src=x>"


@pytest.fixture
def browser():
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("Chromium and its driver are not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    for flag in [*flags.split(), "host-resolver-rules=MAP * ~NOTFOUND", *["no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


def visit(browser, html, width=1200, scheme="light"):
    Path("page.html").write_text(html, encoding="utf-8")
    metrics = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    browser.execute_cdp_cmd(
        "Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
    )
    browser.get(Path("page.html").absolute().as_uri())
    assert (browser.get_log("browser"), browser.execute_script("return performance.getEntriesByType('resource')")) == (
        [],
        [],
    )


def texts(browser, selector):
    return browser.execute_script(
        "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector
    )


def test_every_form_has_all_that_a_reviewer_needs(hub, learned):
    report = cli("--hub", hub.path, "check", learned, "--json")
    assert (report["lessons"], report["owner"], report["held_out"]) == (["Use `tools/verify`, not `jest`."], "skill", 2)
    assert [(one["before"], one["after"], one["of"]) for one in report["measures"]] == [(0, 2, 2), (0, 0, 2)]
    assert [(one["is_held_out"], one["lines"][0]) for one in report["evidence"]] == [
        (False, ["failed", "jest spec/m0.js"]),
        (True, ["failed", "jest spec/m4.js"]),
    ]
    assert (len(report["affected"]), [one["before"] < one["after"] for one in report["tokens"]]) == (6, [True, True])
    for form in ((), ("--markdown",), ("--html",)):
        text = cli("--hub", hub.path, "check", learned, *form)
        parts = [
            "+# Pitfalls in shop",
            "kept failing",
            "sh: 1: jest: not found",
            report["evidence"][1]["case"],
            "2 of 2",
        ]
        parts += ["Fix bug 1", "found nothing", "prompt tokens", "no agent ran", f"hugskill rollback {learned}"]
        assert [part for part in parts if part not in text] == []


def test_a_huge_import_still_fits_a_pull_request(hub):
    for number in range(40):
        skill(f"skill-{number}", "\n".join(f"Line {line} of number {number}, which goes on." for line in range(170)))
    text = hub.render(hub.import_skills("drafts").report, "markdown")
    assert (len(text) < 65536, "more; `hugskill check` shows all" in text, "To undo it" in text) == (True, True, True)


@pytest.fixture
def nasty(hub):
    """A Proposal with hostile text in its tasks, its lesson, its title and its project."""
    calls = [fails("jest @octocat", "jest: not found @octocat <b>#12</b>"), shell("tools/verify @octocat")]
    runs = [run(number, calls, task=f"{number}{COMMANDS[:34]} {NASTY}", project="@team") for number in range(3)]
    runs += [run(number, calls, task=NASTY + COMMANDS, project="@team", outcome="failure") for number in range(3, 6)]
    [(report, _)] = hub.learn(write_runs(runs)).proposals
    return report


def test_hostile_text_is_plain_in_a_terminal_and_in_a_jobs_log(hub, nasty):
    for command in (["check", nasty.proposal.id], ["cases"], ["show", nasty.proposal.cases[0]], ["learn"], ["review"]):
        output = cli("--hub", hub.path, *command, GITHUB_ACTIONS="true")
        assert not re.search(r"(?m)\x1b|^\s*::|##\[", output)
    assert "<script>document.title='owned'</script>" in cli("--hub", hub.path, "check", nasty.proposal.id)


def test_hostile_text_is_plain_on_github(hub, nasty):
    tokens = MarkdownIt("commonmark").enable("table").parse(hub.render(nasty, "markdown"))
    tokens += [child for token in tokens for child in token.children or ()]
    prose = "".join(token.content for token in tokens if token.type == "text")
    assert {token.type for token in tokens} & {"html_block", "html_inline", "link_open", "image"} == set()
    assert "<script>document.title='owned'</script>" in prose
    titles = pull_title("x", nasty.proposal.title) + git(hub, "log", "--format=%B", nasty.proposal.tip)
    assert not re.search(r"@\w|#\d|://|\x1b", prose + titles)
    assert nasty.proposal.title.startswith("@team: ")


def test_hostile_text_is_plain_in_a_browser(hub, nasty, browser):
    commit(hub, {"library/skills/odd/SKILL.md": page("odd", f"</pre>{NASTY}", "</summary><img src=x>")})
    for html in (hub.report(), hub.render(nasty, "html")):
        visit(browser, html)
        assert "<script>document.title='owned'</script> [click](http://evil.test) @octocat" in texts(browser, "body")[0]
        assert (len(texts(browser, "script")), texts(browser, "img, a:not([href^='#'])")) == (1, [])
        assert ("owned" in browser.title, "\x1b" in html) == (False, False)


def test_the_page_shows_lineage_and_merges_and_can_be_searched(hub, browser):
    merge(hub, Path(demo.__file__).parent / "industry-research.yaml")
    merge(hub, sorted((Path(demo.__file__).parent / "skills").iterdir()))
    playbook = hub.approve(hub.learn(write_runs(demo.history())).proposals[0][0].proposal.id).id
    workflow = hub.approve(hub.learn(write_runs(demo.later(playbook))).proposals[0][0].proposal.id).id
    visit(browser, hub.report())
    assert next(line.split() for line in texts(browser, ".line") if playbook in line)[-2:] == [playbook, workflow]
    assert (texts(browser, ".mark"), texts(browser, ".owner")) == (["4"], ["skill", "none: environment"])
    browser.find_element("id", "search").send_keys("FILINGS skill collect")
    assert "collect-filings" in texts(browser, "#entries > :not([hidden]) summary b")
    assert "committee-review" in texts(browser, "#entries > [hidden] summary b")
    browser.find_element("css selector", "#lineage a.case").click()
    browser.implicitly_wait(5)
    assert "Research the" in browser.find_element("css selector", "#cases details[open]").get_attribute("textContent")


def test_the_page_can_leave_out_private_cases_and_does_not_grow_with_them(hub, learned):
    assert "Fix bug" not in hub.report(shared=True)
    hub.approve(learned)
    small = hub.report()
    hub.ingest(write_runs(mistaken_runs(400, 6, task="A private task", outcome="failure")))
    assert (len(hub.report()) < 1.5 * len(small), "A private task" in hub.report()) == (True, True)
    cli("--hub", hub.path, "report", "--html", "out/shared.html", "--shared")
    assert "A private task" not in Path("out/shared.html").read_text()


def test_an_empty_hub_has_a_page(hub):
    write_tree(".", {"page.html": "old"})
    assert cli("--hub", hub.path, "report", "--html", "page.html", "--json") == {"path": os.path.abspath("page.html")}
    assert "There are no Cases yet" in Path("page.html").read_text()


def test_the_page_of_the_public_runs_reads_in_light_and_dark_and_on_a_phone(hub, data, browser):
    hub.ingest(data / "runs/coding", outcomes=data / "runs/coding/outcomes.csv")
    hub.learn(data / "runs/airline", project="airline")
    hub.approve("sympy-use-bin-test")
    html, grounds = hub.report(), set()
    for width, scheme in ((1200, "light"), (360, "dark")):
        visit(browser, html, width, scheme)
        browser.execute_script("document.querySelectorAll('details').forEach(e => e.open = true)")
        assert browser.execute_script("return document.documentElement.scrollWidth") <= width
        grounds.add(browser.find_element("tag name", "body").value_of_css_property("background-color"))
    assert (len(grounds), len(texts(browser, "#proposals .rows > details")), texts(browser, ".mark")) == (2, 7, ["1"])
    assert sum(map(int, texts(browser, ".figure"))) == sum(case.outcome == "failure" for case in hub.cases())
    assert texts(browser, "#rules td b")[0].startswith("sympy-use-bin-test.")
    assert (
        browser.execute_script("return [...document.links].filter(a => !document.getElementById(a.hash.slice(1)))")
        == []
    )


@pytest.mark.parametrize(("width", "scheme"), [(1200, "light"), (380, "dark")])
def test_the_insights_page_has_its_plots_fits_the_screen_and_keeps_text_as_text(browser, hub, learned, width, scheme):
    hub.approve(learned)
    hub.ingest(write_runs([run(number, [fails(f"deploy {NASTY}", f"error: {NASTY}")]) for number in (20, 21)]))
    cli("--hub", hub.path, "insights", "--html", "insights.html")
    visit(browser, Path("insights.html").read_text(encoding="utf-8"), width, scheme)
    assert browser.title == "shop · hugskill"
    assert texts(browser, ".plot .bar")
    assert "Use tools/verify, not jest" in texts(browser, "#frictions .lesson")[0]
    assert "too few to tell" in texts(browser, "#payoff .status")
    assert any("<script>" in text for text in texts(browser, "#frictions dd"))
    assert browser.execute_script("return document.documentElement.scrollWidth <= innerWidth")
