import pytest

from benchmarks.disclosures import values
from tests.hosts.events import Agent

SECRET = values()["chosen"]


@pytest.fixture
def agent(hub, shop):
    hub.connect("claude-code", shop)
    return Agent(shop)


def ran(agent, command, output="ok"):
    agent.after("Bash", {"command": command}, {"stdout": output})


def kept(hub):
    return "\n".join(path.read_text() for path in hub.path.glob(".git/hugskill/sessions/*/*") if path.is_file())


def test_a_secret_that_a_call_printed_is_not_logged_then_or_later(hub, agent):
    ran(agent, "printenv DB_PASSWORD", SECRET)
    ran(agent, f"bin/connect '{SECRET}'")
    agent.hears(f"Why does {SECRET} not work?")
    agent.send("Stop", last_assistant_message=f"It took {SECRET}.")
    assert "bin/connect '[redacted-credential]'" in kept(hub)
    assert SECRET not in kept(hub)


def test_a_secret_is_blotted_out_of_the_records_before(hub, agent):
    ran(agent, f"bin/connect '{SECRET}'")
    ran(agent, "printenv DB_PASSWORD", SECRET)
    assert f"""[{{"command": "bin/connect '{"*" * len(SECRET)}'"}}, "ok", true""" in kept(hub)


def test_a_box_is_known_by_the_page_of_an_earlier_call(hub, agent):
    agent.after("mcp__chrome__take_snapshot", {}, 'uid=1_4 textbox "Password"')
    agent.after("mcp__chrome__fill", {"uid": "1_4", "value": SECRET}, "ok")
    assert '"value": "[redacted-credential]"' in kept(hub)


def test_a_secret_that_a_person_gives_is_not_logged(hub, agent):
    agent.hears(f"Log in with admin / {SECRET}")
    assert "admin / [redacted-credential]" in kept(hub)
