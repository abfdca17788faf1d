"""The commands that the README and the tutorial show are run, and the manual's links and reference are current."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT, Session, git

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))


def run_page(page, folder, before="", **env):
    """Whoever is asked something answers `a`."""
    command = ["bash", "-e", "-c", before + "".join(blocks(page, "sh"))]
    done = subprocess.run(command, cwd=folder, env={**os.environ, **env}, input="a\n", capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_readme_takes_a_newcomer_to_a_merged_lesson(home, package_access):
    git(".", "init", "-q", project := home / "your-project")
    for day in range(1, 6):
        session = Session(f"s{day}", project, day).user(f"Fix bug {day}").errs(day)
        session.save(home / ".claude/projects" / re.sub(r"\W|_", "-", str(project)) / f"s{day}.jsonl")
    with_pipx = "export PATH=~/.local/bin:$PATH PIPX_DEFAULT_BACKEND=pip PIP_COMPILE=false\n"
    output = run_page(PAGES[0], ROOT, f"{with_pipx}trap 'command -v hugskill' EXIT\n", **package_access)
    assert output.endswith(f"{home}/.local/bin/hugskill\n")
    assert output.index("Use `tools/verify`, not `jest`.") < output.index("Made you a hub")
    assert (project / ".claude/skills/your-project-use-tools-verify/SKILL.md").is_file()


def test_the_tutorial_prints_what_it_shows():
    shutil.copytree(ROOT / "examples", "examples")
    output, page = run_page(ROOT / "docs/tutorial.md", "."), ROOT / "docs/tutorial.md"
    assert [line for block in blocks(page, "text") for line in block.splitlines() if line not in output] == []


def test_the_python_page_prints_what_it_shows():
    shutil.copytree(ROOT / "examples", "examples")
    page = ROOT / "docs/python.md"
    output = subprocess.check_output([sys.executable, "-c", "".join(blocks(page, "python"))], text=True)
    assert output == "".join(blocks(page, "text"))


@pytest.mark.parametrize(("script", "page"), [("command_reference.py", "cli.md"), ("api_reference.py", "api.md")])
def test_the_references_are_current(script, page):
    generated = subprocess.check_output([sys.executable, ROOT / "docs" / script], text=True)
    assert generated == (ROOT / "docs" / page).read_text(), "Run `make docs`."


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        target = page.parent / path if path else page
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text()) if anchor else []
        assert target.exists(), path
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-").lower() for title in headings]
