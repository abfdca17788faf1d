from pathlib import Path

import pytest
from skills_ref.parser import read_properties
from skills_ref.validator import validate

from hugskill import BadInput, Hub
from tests.support import TOKEN, all_objects, cli, page, write_tree

BODY = "\r\n# Title\r\n\r\n---\r\n\r\nKeep  this.\t\r\n"
WRITTEN = {
    "colon": ("description: Use when: tests fail", "Use when: tests fail", "yaml"),
    "hash": ("description: Fix issue #12 first", "Fix issue #12 first", "yaml"),
    "dashes": ("description: One --- two", "One --- two", "dashes"),
    "wrapped": ("description: Use when: it is\n  long", "Use when: it is long", "yaml"),
    "quotes": ('description: "Deploy" or "ship"', 'Deploy" or "ship', "yaml"),
    "flow": ("description: Fine.\nallowed-tools: [Read, Grep]", "Fine.", "flow-style"),
    "meta": (
        "description: Fine.\nmetadata:\n  version: 1.10\n  since: 2026-03-01\n  tags: [a, b]",
        "Fine.",
        "flow-style",
    ),
}


def source(name, front, start=""):
    path = Path("in", name, "SKILL.md")
    path.parent.mkdir(parents=True)
    path.write_bytes(f"{start}---\nname: {name}\n{front}\n---\n".replace("\n", "\r\n").encode() + BODY.encode())
    return path


def merged(hub):
    done = hub.import_skills("in")
    hub.approve(done.report.proposal.id)
    return done


@pytest.mark.parametrize("name", WRITTEN)
def test_it_is_read_whole_linted_with_its_line_and_mended(hub, name):
    front, description, rule = WRITTEN[name]
    path = source(name, front, start="\ufeff")
    findings = Hub().lint("in")
    assert {(finding.rule, finding.level) for finding in findings} >= {("first-line", "warning"), (rule, "error")}
    assert all(finding.line and finding.fix and finding.path == str(path) for finding in findings)
    merged(hub)
    assert Hub().lint("in", fix=True) == []
    for folder in (hub.path / "library/skills" / name, path.parent):
        data = (folder / "SKILL.md").read_bytes()
        assert (validate(folder), read_properties(folder).description, data[:3], data.endswith(BODY.encode())) == (
            [],
            description,
            b"---",
            True,
        )


def test_unknown_keys_scripts_and_references_are_kept_and_only_warned_of(hub):
    source("deploy", "description: Fine.\nargument-hint: [env]\nversion: 1.10")
    write_tree("in/deploy", {"scripts/go.sh": "echo hi\n", "references/a.md": "Notes.\n"})
    assert {finding.level for finding in Hub().lint("in")} == {"warning"}
    merged(hub)
    folder = hub.path / "library/skills/deploy"
    assert 'argument-hint:\n  - env\nversion: "1.10"\n' in (folder / "SKILL.md").read_text()
    assert sorted(path.name for path in folder.rglob("*.*")) == ["SKILL.md", "a.md", "go.sh"]


def test_two_folders_with_one_name_are_a_lint_error_and_both_are_imported(hub):
    write_tree("in", {"a/deploy/SKILL.md": page("deploy", "One."), "b/deploy/SKILL.md": page("deploy", "Two.")})
    assert [(finding.rule, finding.level) for finding in Hub().lint("in")] == [("duplicate-name", "error")]
    assert sorted(merged(hub).names.values()) == ["deploy", "deploy-b"]


def test_odd_names_and_missing_frontmatter_are_taken_in(hub):
    write_tree(
        "in",
        {
            "x/skill.md": page("My Skill"),
            "y/SKILL.md": page("../up", "Other."),
            "plain/SKILL.md": "# Plain\n\nJust words.\n",
        },
    )
    assert sorted(merged(hub).names.values()) == ["my-skill", "plain", "up"]
    assert hub.lint() == []


def test_one_bad_skill_is_skipped_with_its_reason_and_holds_up_nothing(hub):
    pages = {
        "good": page("good"),
        "leak": page("leak", f"Use {TOKEN}."),
        "wipe": page("wipe", "Run `rm -rf /`."),
        "empty": "",
    }
    write_tree("in", {f"{name}/SKILL.md": text for name, text in pages.items()})
    done = cli("--hub", hub.path, "import", "in", "--json")
    reasons = {item["path"]: item["reason"] for item in done["skipped"]}
    assert (done["imported"], done["proposal"]["verdict"]) == (1, "pass")
    assert [
        word in reasons[f"in/{name}"] for name, word in (("leak", "secret"), ("wipe", "CS-004"), ("empty", "empty"))
    ] == [True] * 3
    assert TOKEN.encode() not in all_objects(hub)
    hub.approve(done["proposal"]["id"])
    with pytest.raises(BadInput, match="in the library already"):
        hub.import_skills("in/good")


@pytest.mark.parametrize("others", [0, 80])
def test_a_skill_that_is_skipped_leaves_its_name_to_the_next(hub, others):
    bodies = ["Run `rm -rf /`.", f"Run `git push -f origin main {TOKEN}`.", "Run `make`.", "Run `rm -r ~`.", "Test."]
    write_tree("in", {f"{number}/ship/SKILL.md": page("ship", body) for number, body in enumerate(bodies)})
    write_tree("in", {f"more/s{number}/SKILL.md": page(f"s{number}", f"Step {number}.") for number in range(others)})
    done = hub.import_skills("in")
    assert (done.report.verdict, len(done.names)) == ("pass", 2 + others)
    assert (done.names["in/2/ship"], done.names["in/4/ship"]) == ("ship", "ship-4")
    assert [(item.path, item.reason.split()[1]) for item in done.skipped] == [
        ("in/0/ship", "[CS-004]"),
        ("in/1/ship", "[secret]"),
        ("in/3/ship", "[CS-004]"),
    ]
    assert not any(TOKEN.encode() in path.read_bytes() for path in hub.path.glob(".git/hugskill/memo/*"))
