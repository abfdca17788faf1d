"""What the release offered to programs, and what it stored, keeps working. Names may be added, never taken away."""

import json
from pathlib import Path

import pytest

from hugskill import Hub
from tests.release import history, surface
from tests.support import git, mistake, write_runs

HERE = Path(__file__).absolute().parent
RELEASED = json.loads((HERE / "surface.json").read_text())


@pytest.fixture
def stored_hub():
    git(".", "init", "-q", "-b", "unborn", "stored")
    git("stored", "fetch", "-q", str(HERE / "format-1.bundle"), "refs/*:refs/*")
    git("stored", "switch", "-q", "main")
    return Hub("stored")


@pytest.mark.parametrize("name", RELEASED["methods"])
def test_each_method_takes_what_it_took_and_needs_nothing_more(name):
    before, now = RELEASED["methods"][name], surface.methods()[name]
    assert now[: len(before)] == before
    assert [added for added, _, default in now[len(before) :] if default is None] == []


@pytest.mark.parametrize("part", [surface.attributes, surface.commands, surface.json_keys])
def test_no_attribute_flag_or_json_key_is_gone(part):
    now = part()
    gone = {name: sorted(set(names) - set(now[name])) for name, names in RELEASED[part.__name__].items()}
    assert {name: names for name, names in gone.items() if names} == {}


def test_a_stored_hub_opens_whole(stored_hub):
    assert len(stored_hub.cases()) == len(history.runs()) + 3
    assert [report.verdict for report in stored_hub.proposals()] == ["pass"]
    assert stored_hub.gate({"project": history.FATES["merged"], "call": mistake(1)[0]}).decision.decision == "warn"
    assert "short commit subjects" in json.dumps(stored_hub.recall("commit subjects").to_json())


def test_what_was_rejected_stays_rejected_and_the_open_proposal_gets_no_twin(stored_hub):
    waiting = stored_hub.proposal_ids()
    learned = stored_hub.learn(write_runs(history.runs()))
    assert learned.ingested.added == 0
    assert [report.proposal.id for report, _ in learned.proposals] == waiting


def test_a_session_that_the_release_ingested_is_brought_up_to_date_and_counted_once(stored_hub):
    def runs():
        return [(case.run.task, [said.text for said in case.run.user_messages]) for case in stored_hub.cases("diary")]

    assert len(runs()) == 3
    transcript = history.session().save("session.jsonl")
    assert stored_hub.ingest(transcript).added == 1
    assert sorted(runs()) == [
        ("Add a search box", ["Keep it small.", "The box belongs in the header, not the footer"]),
        ("Find the header", []),
        ("Now write the docs", []),
    ]
    again = stored_hub.ingest(transcript)
    assert (again.added, again.updated) == (0, 0)
