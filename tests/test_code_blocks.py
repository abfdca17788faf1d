import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from hugskill.library import code_blocks
from hugskill.library.code_blocks import code_blocks_of
from hugskill.library.markdown import CodeBlock, outline_of

MARGINS = ["", "", "", "", " ", "  ", "   ", "    ", "\t", "- ", "1. ", "> ", ">", "-\t", "> - ", "-     "]
FENCES = ["```", "```", "````", "~~~", "```SH x", "``` a|b", "~~~ `x`", "```a`", "```  ", "```\r", "```\0"]
TEXTS = ["", "", "", "text", "a|b", "-|-", "---", "===", "# title", "[a]:", "'t", "t'", "-", "\r", "<div>", "\xa0"]
LINES = st.tuples(st.sampled_from(MARGINS), st.sampled_from(FENCES + TEXTS)).map("".join)


@settings(max_examples=2000)
@given(st.lists(LINES, max_size=12).map("\n".join))
@example(" ```\nopened off the margin\n```\ntext\n```\ncode\n```")
@example("- ```\n  ended by its list\n\n```\ncode\n```")
@example("``` a|b\n-|-\n```\ncode\n```")
@example("1. step\n\n    not code\n\ntext\n\n    code\n```\nnever closed")
def test_the_blocks_are_those_that_the_parser_finds(page):
    assert code_blocks_of(page) == outline_of(page).code_blocks


def test_a_page_with_its_fences_at_the_margin_is_not_parsed(monkeypatch):
    monkeypatch.setattr(code_blocks, "outline_of", pytest.fail)
    page = "# Title\n\n- Run:\n```bash\nmake\n    indented\n```\n\n| a    | b |\n|---|---|\n"
    assert code_blocks_of(page) == [CodeBlock(range(3, 7), range(4, 6), "bash")]


def test_a_list_that_is_too_deep_for_the_parser_hides_no_block_after_it():
    assert code_blocks_of("- " * 30 + "deep\n\n```\nmake\n```\n") == [CodeBlock(range(2, 5), range(3, 4), "")]
