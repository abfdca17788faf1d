"""Where in a Skill a lesson is put, and which Skill or passage is most like it."""

from hugskill.learning.patching import with_lines_under
from hugskill.learning.relevance import closest, ranked
from hugskill.library.markdown import passages_of


def test_a_heading_inside_a_fence_is_no_heading():
    body = "# Templates\n\n````markdown\n## Pitfalls\n\n- an example\n```\n````\n"
    assert with_lines_under("Pitfalls", body, "- new") == f"{body}\n## Pitfalls\n\n- new\n"


def test_an_item_goes_after_the_fence_of_the_last_item():
    item = "- Build first:\n\n  ```sh\n  # all of it\n  make\n  ```\n"
    patched = with_lines_under("Pitfalls", f"## Pitfalls\n\n{item}\n## Notes\n", "- new")
    assert patched == f"## Pitfalls\n\n{item}- new\n\n## Notes\n"


def test_a_wrapped_item_is_one_passage():
    assert passages_of("- Run the formatter\n  before you commit.\n- Push.") == [
        "- Run the formatter before you commit.",
        "- Push.",
    ]


def test_the_closest_of_two_texts_wins_whichever_comes_first():
    texts = {"deploying": "Run the deploy script for staging.", "testing": "Run the jest specs with coverage."}
    assert closest("Run jest specs in band", texts) == "testing"
    assert closest("Run the deploy from a clean tree", dict(reversed(texts.items()))) == "deploying"


def test_a_text_that_shares_no_word_is_not_ranked():
    assert ranked("format the code", ["Deploy on Fridays.", "Formatting is checked."]) == [1]
