from hugskill.library.frontmatter import split


def test_each_reading_of_the_same_frontmatter_is_a_copy_with_its_own_path_and_lines():
    text = "---\nname: a\nmetadata:\n  project: shop\n---\nBody\n"
    split(text, "first").document.value["metadata"].clear()
    document = split(text, "second").document
    assert (document.path, document.value["metadata"], document.line(["name"])) == ("second", {"project": "shop"}, 2)
    assert split(f"\n{text}", "third").document.line(["name"]) == 3
