from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from skills_ref.validator import validate

from hugskill import BadInput
from hugskill.library.marked import MARKDOWN, with_block
from hugskill.library.skills import parse_loosely
from tests.support import cli, commit, merge, page, skill, write_tree


def listing(folder):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file())


def test_export_change_and_roll_back_leave_regular_files_and_then_none(hub, learned):
    folder = skill("brew", files={"scripts/go.sh": "echo hi\n"})
    (folder / "scripts/go.sh").chmod(0o755)
    (folder / "go").symlink_to("scripts/go.sh")
    first = merge(hub, folder)
    hub.approve(learned)
    assert cli("--hub", hub.path, "export", "out", "--json")["written"] == ["brew", learned]
    assert listing("out") == [
        ".hugskill-export.json",
        "brew/SKILL.md",
        "brew/go",
        "brew/scripts/go.sh",
        f"{learned}/SKILL.md",
    ]
    assert (Path("out/brew/go").is_symlink(), Path("out/brew/scripts/go.sh").stat().st_mode & 0o100) == (False, 0o100)
    second = merge(hub, skill("brew", "Steep longer."))
    assert (hub.export("out").written, "longer" in Path("out/brew/SKILL.md").read_text()) == (["brew"], True)
    for name in (second, first, learned):
        hub.rollback(name)
    assert (hub.export("out").removed, list(Path("out").iterdir())) == (["brew", learned], [])


def test_files_of_others_and_edited_copies_are_left_alone(hub):
    merges = [merge(hub, skill(name, f"Do {name}.")) for name in ("brew", "pour")]
    write_tree("out", {"pour/SKILL.md": "mine"})
    assert "was not written by hugskill" in hub.export("out").warnings[0]
    write_tree("out", {"brew/SKILL.md": "edited"})
    for name in merges:
        hub.rollback(name)
    assert "has been edited" in hub.export("out").warnings[0]
    assert [Path("out", name, "SKILL.md").read_text() for name in ("brew", "pour")] == ["edited", "mine"]


def test_an_edited_copy_can_be_proposed_and_keeps_its_guards(hub, learned):
    hub.approve(learned)
    hub.export("out")
    with Path("out", learned, "SKILL.md").open("a") as file:
        file.write("\nAsk in the channel if it hangs.\n")
    assert hub.propose(Path("out", learned)).proposal.files == [f"library/skills/{learned}/SKILL.md"]


def test_descriptions_keep_to_the_budget_and_the_largest_are_named(hub):
    sizes = {f"skill-{number}": 1000 if number < 3 else 750 for number in range(15)}
    commit(
        hub,
        {
            f"library/skills/{name}/SKILL.md": page(name, description=("word " * 200)[:size])
            for name, size in sizes.items()
        },
    )
    [warning] = hub.export("out").warnings
    pages = [parse_loosely(str(path), path.read_bytes()) for path in Path("out").glob("*/SKILL.md")]
    assert (len(pages), sum(len(copy.name + copy.description) for copy in pages) <= 8000) == (15, True)
    assert ("skill-0 (999), skill-1 (999), skill-2 (999)" in warning, validate(Path("out/skill-0"))) == (True, [])
    assert "8 Skills left out" in hub.export("out", budget=950).warnings[0]


def test_a_hosts_folder_gets_its_projects_skills_and_an_index_that_follows(hub, shop):
    write_tree(shop, {"CLAUDE.md": "# Shop\r\n"})
    first = merge(hub, skill("brew", project="shop"))
    merge(hub, skill("pour", "Pour it.", project="cafe"))
    hub.connect("claude-code", shop)
    assert (hub.export(shop).skills, b"- brew: Use when doing the thing.\r\n" in (shop / "CLAUDE.md").read_bytes()) == (
        ["brew"],
        True,
    )
    hub.rollback(first)
    assert ((shop / "CLAUDE.md").read_bytes(), listing(shop / ".claude/skills")) == (
        b"# Shop\r\n",
        [".hugskill-export.json", "hugskill-reflect/SKILL.md"],
    )


def test_a_manifest_cannot_reach_out_of_its_folder(hub):
    write_tree("out", {".hugskill-export.json": '{"skills": {"..": {"files": {"a": []}}}}'})
    with pytest.raises(BadInput, match="damaged"):
        hub.export("out")


@given(st.text("ab\n #", max_size=12), st.text("ab\n", min_size=1, max_size=5))
def test_a_block_can_be_put_in_again_and_taken_out_without_a_trace(text, body):
    marked = with_block(text, MARKDOWN, body)
    assert (with_block(marked, MARKDOWN, body), with_block(marked, MARKDOWN, "")) == (marked, text)
