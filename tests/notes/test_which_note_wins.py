"""A newer Note takes an older one's place only if both cannot be true."""

import pytest

from hugskill.traces.preferences import relation


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("My favorite code editor is Vim.", "My current favorite code editor is Helix."),
        ("My current favorite code editor is Vim.", "My new favorite code editor is Helix."),
        ("I use Vim for editing", "These days I use Helix for editing"),
        ("Our CI is GitHub Actions", "Our CI is currently Buildkite"),
        ("Our database is Postgres", "Our database is MySQL"),
        ("Our API is at https://a.example", "Our API is at https://b.example"),
    ],
)
def test_the_newer_of_two_values_wins_also_when_a_word_marks_it_as_newer(older, newer):
    assert relation(newer, older) == "replaces"


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("Our database is Postgres", "Our database is slow"),
        ("Our database is slow", "Our database is huge"),
        ("Our database is Postgres", "Our database is 40 GB"),
        ("Our database is Postgres", "Our database is now backed up nightly"),
        ("Our database is encrypted at rest", "Our database is now backed up nightly"),
        ("Our API is at https://a.example", "Our API is written in Go"),
        ("Our staging server is at 10.0.0.1", "Our staging server is in Frankfurt"),
    ],
)
def test_two_facts_about_one_thing_both_stay(older, newer):
    assert relation(newer, older) in (None, "doubt")


def test_an_updated_preference_is_the_only_one_recalled(hub):
    hub.remember("My favorite code editor is Vim.")
    hub.remember("My current favorite code editor is Helix.")
    context = hub.recall("favorite code editor").context
    assert "Helix" in context
    assert "Vim" not in context


def test_a_second_fact_about_the_database_drops_nothing_and_casts_no_doubt(hub):
    hub.remember("Our database is Postgres")
    second = hub.remember("Our database is backed up nightly")
    assert [note.text for note in hub.notes()] == ["Our database is Postgres", "Our database is backed up nightly"]
    assert not second.doubts


def test_of_two_notes_in_doubt_the_agent_is_told_which_is_older(hub):
    hub.remember("My editor is vim")
    hub.remember("My editor is emacs")
    context = hub.recall("my editor").context
    assert "[note, in doubt, the older] My editor is vim" in context
    assert "[note, in doubt] My editor is emacs" in context
