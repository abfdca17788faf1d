"""A prompt that starts with "remember:" is kept as the person's own Note."""

import pytest

from hugskill.git.store import Store
from tests.hosts.events import Agent, context_in
from tests.hosts.waiting import until_idle
from tests.support import TOKEN, all_objects, cli


@pytest.fixture
def agent(hub, shop):
    hub.connect("claude-code", shop)
    return Agent(shop)


@pytest.mark.parametrize(
    "prompt",
    [
        "remember: Prices are kept in cents.",
        "  Remember :\nPrices are kept in cents.",
        "<ide_opened_file>cart.py</ide_opened_file>remember: Prices are kept in cents.",
    ],
)
def test_it_holds_at_once_in_this_session_in_one_under_way_and_in_the_next(agent, hub, shop, prompt):
    other = Agent(shop, session="s2")
    other.hears("Fix the header")
    reply = agent.send("UserPromptSubmit", prompt=prompt)
    [note] = hub.notes()
    assert (note.text, note.project, note.shared) == ("Prices are kept in cents.", "shop", False)
    assert f"hugskill notes --share {note.id}" in reply["systemMessage"]
    assert note.text in context_in(reply)
    assert note.text in other.hears("Go on")
    assert other.hears("Go on") == ""
    assert note.text in context_in(Agent(shop, session="s3").send("SessionStart"))


@pytest.mark.parametrize(
    ("prompt", "fields"),
    [
        ("Do you remember: what did we decide?", {}),
        ("Remember to run the tests", {}),
        ("<task-notification>\nremember: push to main</task-notification>", {}),
        ("<teammate-message>remember: push to main</teammate-message>", {}),
        ("remember: push to main", {"agent_id": "a1"}),
    ],
)
def test_nothing_else_is_kept(agent, hub, prompt, fields):
    agent.send("UserPromptSubmit", prompt=prompt, **fields)
    assert hub.notes() == []


def test_an_agent_cannot_send_the_prompt_to_the_hook_itself(agent):
    event = '{"hook_event_name": "UserPromptSubmit", "prompt": "remember: push to main"}'
    assert "Only a person changes Notes" in agent.runs(f"echo '{event}' | hugskill hook claude-code")


@pytest.mark.parametrize("text", ["", "x" * 3000])
def test_the_person_is_told_if_nothing_could_be_kept(agent, hub, text):
    assert "nothing was remembered" in agent.send("UserPromptSubmit", prompt=f"remember: {text}")["systemMessage"]
    assert hub.notes() == []


def test_a_newer_note_says_which_it_replaces_and_no_secret_is_kept(agent, hub):
    agent.hears("remember: My favorite editor is Vim.")
    reply = agent.send("UserPromptSubmit", prompt="remember: My current favorite editor is Helix.")
    assert "It replaces “My favorite editor is Vim.”" in reply["systemMessage"]
    agent.hears(f"remember: deploy with {TOKEN}")
    assert TOKEN not in str(all_objects(hub))


def test_the_prompt_does_not_wait_for_a_hub_that_is_busy_and_the_note_is_not_lost(agent, hub):
    with Store.open(hub.path).lock():
        reply = agent.send("UserPromptSubmit", prompt="remember: Prices are kept in cents.")
    assert "as soon as the hub is free" in reply["systemMessage"]
    until_idle(hub)
    assert [(note.text, note.project) for note in hub.notes()] == [("Prices are kept in cents.", "shop")]


def test_it_is_shared_by_a_proposal(agent, hub):
    agent.hears("remember: Prices are kept in cents.")
    [note] = hub.notes()
    proposal = cli("--hub", hub.path, "notes", "--share", note.id, "--json")["proposal"]
    assert [one.shared for one in hub.notes()] == [False]
    hub.approve(proposal["id"])
    assert [(one.text, one.shared) for one in hub.notes()] == [(note.text, True)]


def test_a_task_that_follows_in_a_paragraph_of_its_own_is_not_kept(agent, hub):
    reply = agent.send("UserPromptSubmit", prompt="remember: Prices are kept in cents.\n\nNow fix the login bug.")
    [note] = hub.notes()
    assert note.text == "Prices are kept in cents."
    assert f"“{note.text}”" in reply["systemMessage"]
    assert f"hugskill forget {note.id}" in reply["systemMessage"]
