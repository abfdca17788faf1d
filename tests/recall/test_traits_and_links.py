"""The traits in SOUL.md tip the ranking, and what a result links to comes with it."""

import pytest

from tests.support import cli, commit, page

CAREFUL = page("deploy-a", "Ship the service.\n\n## Checks\n\nLook.", "Use to deploy the service.")
QUICK = page("deploy-b", "Ship the service. Deploy.", "Use to deploy the service.")


def _soul(traits):
    return f"---\nhexaco:\n  {traits}\n---\nBe brief.\n"


def _library(hub, **more):
    commit(hub, {"library/skills/deploy-a/SKILL.md": CAREFUL, "library/skills/deploy-b/SKILL.md": QUICK, **more})


def _names(hub):
    return [hit.doc.name for hit in hub.recall("deploy the service").hits]


@pytest.mark.parametrize(
    ("traits", "first"),
    [
        ("conscientiousness: 0.5", "deploy-b"),
        ("conscientiousness: 1", "deploy-a"),
        ("C: high", "deploy-a"),
        ("Conscientiousness: low", "deploy-b"),
        ("honesty_humility: 0.9", "deploy-b"),
    ],
)
def test_a_trait_reorders_close_matches(hub, traits, first):
    _library(hub, **{"SOUL.md": _soul(traits)})
    assert _names(hub)[0] == first
    assert len(_names(hub)) == 2


def test_the_explanation_says_how_a_trait_counted_and_the_prompt_has_only_the_text(hub):
    _library(hub, **{"SOUL.md": _soul("conscientiousness: 0.9")})
    found = cli("--hub", hub.path, "recall", "deploy the service", "--explain", "--json")
    why = {result["name"]: result["why"] for result in found["results"]}
    assert why["deploy-a"]["traits"]["conscientiousness 0.9, as it checks its work"] > 0
    assert "traits" not in why["deploy-b"]
    assert found["context"].startswith("Be brief.")


@pytest.mark.parametrize("traits", ["conscientiousness: 4", "bravery: 1", "openness: yes"])
def test_a_trait_that_is_not_understood_is_a_warning_and_changes_nothing(hub, traits):
    _library(hub, **{"SOUL.md": _soul(traits)})
    [finding] = [finding for finding in hub.lint() if finding.rule == "soul-traits"]
    assert finding.line == 3
    assert _names(hub)[0] == "deploy-b"


@pytest.fixture
def linking(hub):
    body = "Follow [the list](../freeze-window/SKILL.md), [[pager]], [[elsewhere]] and [[missing]]."
    files = {
        "library/skills/ship/SKILL.md": page("ship", body, "Use to publish a release."),
        "library/skills/freeze-window/SKILL.md": page("freeze-window", "Not on Fridays. See [[deeper]].", "Dates."),
        "library/skills/deeper/SKILL.md": page("deeper", "Two links away.", "Depth."),
        "library/skills/elsewhere/SKILL.md": page("elsewhere", "Another team's.", "Theirs.", project="blog"),
        "library/notes/pager.md": "Kim carries the beeper.\n",
    }
    commit(hub, files)
    return hub


def test_a_linked_skill_and_note_come_along_but_not_what_is_further_or_for_another_project(linking):
    found = linking.recall("publish a release", project="shop")
    assert "Not on Fridays" in found.context
    assert "[note, linked from ship] Kim carries the beeper." in found.context
    assert "Two links away" not in found.context
    assert "Another team's" not in found.context
    assert found.to_json()["results"][0]["brings"] == ["freeze-window", "pager"]


def test_a_link_never_takes_room_from_the_result_or_breaks_the_budget(linking):
    for budget in range(0, 200, 7):
        found = linking.recall("publish a release", project="shop", budget=budget).to_json()
        assert found["tokens"] <= budget
        assert "linked from" not in found["context"] or "[skill] ship" in found["context"]
