import pytest

from hugskill.recall.context import tokens_in
from tests.support import commit, page, skill


@pytest.fixture
def library(hub):
    pages = {
        "migrations": page("migrations", "Write the down step. " * 200, "Use when migrating a database."),
        "shop-tests": page("shop-tests", "Use tools/verify.", "Use when running tests.", project="shop"),
        "broken": "no frontmatter",
    }
    commit(hub, {f"library/skills/{name}/SKILL.md": text for name, text in pages.items()})
    return hub


def names(recalled):
    return [hit.skill.name for hit in recalled.hits]


def test_stems_match_and_punctuation_is_only_text(library):
    assert names(library.recall('migrate "the" databases* (NEAR/2) -x:')) == ["migrations"]
    assert names(library.recall("?!")) == names(library.recall("knitting")) == []


def test_another_projects_skill_is_left_out(library):
    assert [names(library.recall("run a test", project=name)) for name in ("shop", "blog", None)] == [
        ["shop-tests"],
        [],
        ["shop-tests"],
    ]


def test_only_merged_skills_are_found(hub):
    hub.propose(skill("knitting"))
    assert names(hub.recall("knitting")) == []


def test_the_context_keeps_to_its_budget_by_shortening_then_dropping(library):
    contexts = {budget: library.recall("database", budget=budget).context for budget in (5, 100, 5000)}
    assert all(tokens_in(context) <= budget for budget, context in contexts.items())
    assert [("migrations" in context, "down step" in context) for context in contexts.values()] == [
        (False, False),
        (True, False),
        (True, True),
    ]
