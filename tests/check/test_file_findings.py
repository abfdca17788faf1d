import shutil

import pytest

from hugskill.check import governance, safety
from hugskill.check.file_findings import FileFindings
from hugskill.check.governance import govern
from hugskill.check.safety import scan_changes
from hugskill.git.memo import Memo
from hugskill.git.repository import SYMLINK, File
from hugskill.git.tree import Tree
from hugskill.ontology.packs import Ontology
from tests.support import page, write_tree

PAGE, SCRIPT, PACK = "library/skills/s/SKILL.md", "library/skills/s/go.sh", "ontology/shop.yaml"
RULES = "projects: [shop]\nconstraints:\n- {id: S1, command: ship, when: \"'~/x' in cmd.args\", forbid: true}\n"
FILES = {
    **{f"library/skills/s{number}/SKILL.md": page(f"s{number}", f"Run `make {number}`.") for number in range(80)},
    PAGE: page("s", "Run `git reset --hard`."),
    SCRIPT: "ship /srv/sam/x",
    PACK: RULES,
}


def files_of(texts):
    return {path: text if isinstance(text, File) else File(text.encode()) for path, text in texts.items()}


def findings(each_file, changes=(), old=(), is_learned=False):
    files = files_of(FILES | dict(changes))
    tree, base = Tree(changes=files), Tree(changes=files_of(dict(old)))
    return scan_changes(base, files, is_learned, each_file) + govern(tree, files, Ontology(tree), each_file)


@pytest.fixture
def kept(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", "/srv/sam")
    each_file = FileFindings(Memo(tmp_path / "memo"))
    assert [finding.rule for finding in findings(each_file)] == ["destructive-command", "S1"]
    return each_file


def test_files_that_were_checked_are_not_read_again(kept, monkeypatch):
    expected = findings(FileFindings())
    monkeypatch.setattr(safety, "scan", pytest.fail)
    monkeypatch.setattr(governance, "lines_of", pytest.fail)
    assert findings(kept) == expected


@pytest.mark.parametrize(
    "difference",
    [
        {"changes": {PAGE: page("s")}},
        {"changes": {PAGE: page("s", "Run `git reset --hard`.", project="other")}},
        {"changes": {PACK: RULES.replace("ship", "sail")}},
        {"changes": {SCRIPT: "true", "library/skills/s/other.sh": FILES[SCRIPT]}},
        {"old": {PAGE: FILES[PAGE]}},
        {"is_learned": True},
    ],
    ids=["content", "scope", "rules", "path", "base", "origin"],
)
def test_what_is_kept_does_not_outlive_what_it_rests_on(kept, difference):
    assert findings(kept, **difference) == findings(FileFindings(), **difference) != findings(FileFindings())


def test_what_is_kept_does_not_outlive_the_home_folder_or_the_mode_of_a_file(kept, monkeypatch):
    monkeypatch.setenv("HOME", "/srv/kim")
    assert [finding.rule for finding in findings(kept, {SCRIPT: "/etc/passwd"})] == ["destructive-command"]
    assert findings(kept, {SCRIPT: File(b"/etc/passwd", SYMLINK)})[-1].rule == "link-leaves-folder"
    monkeypatch.setenv("HOME", "/srv/sam")
    assert findings(kept)[-1].rule == "S1"
    monkeypatch.setenv("HOME", "/srv/kim")
    assert findings(kept)[-1].rule != "S1"


def test_a_large_proposal_has_the_same_report_without_the_memo(hub):
    write_tree("in", {path: text for path, text in FILES.items() if path != PACK})
    report = hub.import_skills("in").report
    shutil.rmtree(hub.path / ".git/hugskill/memo")
    assert hub.check(report.proposal.id).findings == report.findings != []
