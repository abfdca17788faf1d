import os
import time

import pytest

from tests.hosts.events import Agent
from tests.support import Session


@pytest.fixture
def entry(hub, shop, tmp_path):
    """The queue's entry for a transcript that is not there."""
    hub.connect("claude-code", shop)
    Agent(shop).send("Stop", transcript_path=str(tmp_path / "s1.jsonl"))
    [path] = (hub.path / ".git/hugskill/queue").iterdir()
    return path


def test_a_queued_transcript_that_is_missing_is_tried_again(hub, shop, entry):
    hub.learn(queued=True)
    Session("s1", shop).user("Fix the cart").bash("ls").save("s1.jsonl")
    assert hub.learn(queued=True).ingested.added == 1
    assert not entry.exists()


def test_it_is_given_up_after_a_week(hub, entry):
    os.utime(entry, (time.time() - 8 * 86400,) * 2)
    [skipped] = hub.learn(queued=True).ingested.skipped
    assert skipped.path.endswith("s1.jsonl")
    assert not entry.exists()
