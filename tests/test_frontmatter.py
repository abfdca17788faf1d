import pytest

from hugskill.library.frontmatter import split, with_key
from tests.support import commit


def test_each_reading_of_the_same_frontmatter_is_a_copy_with_its_own_path_and_lines():
    text = "---\nname: a\nmetadata:\n  project: shop\n---\nBody\n"
    split(text, "first").document.value["metadata"].clear()
    document = split(text, "second").document
    assert (document.path, document.value["metadata"], document.line(["name"])) == ("second", {"project": "shop"}, 2)
    assert split(f"\n{text}", "third").document.line(["name"]) == 3


CR_PAGE = "---\rname: brew\rdescription: Use when brewing green tea.\r---\r\r## Steps\r\rBoil the water.\r"


def test_a_page_with_cr_line_ends_is_read_as_one_with_lf():
    assert split(CR_PAGE, "SKILL.md") == split(CR_PAGE.replace("\r", "\n"), "SKILL.md")


def test_a_page_keeps_its_cr_line_ends_when_a_key_changes():
    assert with_key(CR_PAGE, "name", "steep") == CR_PAGE.replace("name: brew", "name: steep")


@pytest.mark.parametrize("text", [CR_PAGE, CR_PAGE + "\n", CR_PAGE.replace("\r", "\r\n", 2)])
def test_a_skill_with_cr_line_ends_that_was_committed_by_hand_is_recalled(hub, text):
    commit(hub, {"library/skills/brew/SKILL.md": text})
    assert [hit["name"] for hit in hub.recall("brewing green tea").to_json()["results"]] == ["brew"]
