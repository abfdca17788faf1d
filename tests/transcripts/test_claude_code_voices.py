"""Who said what in a Claude Code session, and what each call cost."""

import pytest

from hugskill import Hub
from tests.support import Session, merge, read, write_tree

RULE = "No, use pnpm here, never npm."


def at_work(name="s1", day=1):
    return Session(name, day=day).user(f"Add paging to list {day}").bash("npm install")


def said_in(session):
    [run], _ = read(session.says("Done.").text)
    return [said.text for said in run.user_messages]


def queued(session, text):
    session.records.append({"type": "attachment", "attachment": {"type": "queued_command", "prompt": text}})
    session.records[-1] |= {"uuid": f"q{len(session.records)}", **session.fields}
    return session


def queue(session, *operations):
    session.records += [{"type": "queue-operation", "operation": name, "content": text} for name, text in operations]
    return session


def test_what_is_typed_mid_turn_teaches_the_same_rule_as_a_turn_of_its_own():
    paths = [queued(at_work(f"s{day}", day), RULE).says("Done.").save(f"{day}.jsonl") for day in (1, 2)]
    [(_, draft)] = Hub("nowhere").learn(paths, dry_run=True).proposals
    assert [lesson.text for lesson in draft.lessons] == ["Use pnpm here, never npm."]


@pytest.mark.parametrize(("ending", "heard"), [("remove", [RULE]), ("popAll", []), ("dequeue", [])])
def test_an_early_version_shows_it_only_by_its_queue(ending, heard):
    assert said_in(queue(at_work(), ("enqueue", RULE), (ending, None))) == heard


def test_a_version_that_records_it_both_ways_is_heard_once():
    assert said_in(queued(queue(at_work(), ("enqueue", RULE), ("remove", None)), RULE)) == [RULE]


@pytest.mark.parametrize(
    ("text", "more"),
    [
        ('<teammate-message teammate_id="a">\nYou should split the handler.\n</teammate-message>', {}),
        ('Another session wrote:\n<cross-session-message from="b">\nI prefer tabs.\n</cross-session-message>', {}),
        ("I prefer tabs for indentation.", {"origin": {"kind": "peer"}}),
        ("<task-notification>\n<summary>Done</summary>\n</task-notification>\nYou must read the output file.", {}),
    ],
)
def test_the_words_of_other_agents_and_of_the_host_give_no_rule_and_no_note(text, more):
    sessions = [at_work(f"s{day}", day).says("Waiting.").user(text, **more).bash("ls") for day in (1, 2, 3)]
    learned = Hub("nowhere").learn([one.save(f"{one.day}.jsonl") for one in sessions], dry_run=True)
    assert (learned.cases, learned.proposals) == (3, [])


@pytest.mark.parametrize(
    ("text", "more", "author"),
    [
        ("Fix the cart", {}, None),
        ("Fix the cart", {"entrypoint": "sdk-cli"}, "script"),
        ("Implement the following plan:\n\nNever touch the schema.", {}, "host"),
    ],
)
def test_a_run_knows_who_asked_for_it(text, more, author):
    [run], _ = read(Session().user(text, **more).bash("ls").text)
    assert run.asked_by == author


def test_a_typed_answer_is_the_persons_and_a_picked_option_is_not():
    asked = {"questions": [{"question": "Which?", "options": [{"label": "Use npm"}]}, {"question": "Where?"}]}
    result = 'User has answered your questions: "Which?"="Use npm", "Where?"="never in dist". You can now continue.'
    assert said_in(at_work().calls("AskUserQuestion", asked, result)) == ["never in dist"]


@pytest.mark.parametrize(
    ("reason", "heard"), [(RULE, [RULE]), ("The user wants to clarify these questions.\nAsk them first.", [])]
)
def test_the_reason_for_a_rejection_is_the_persons_unless_the_host_wrote_it(reason, heard):
    result = f"The user doesn't want to proceed with this tool use. To tell you how, the user said:\n{reason}"
    assert said_in(at_work().bash("npm ci", result, True)) == heard


def test_a_follow_up_that_objects_is_part_of_its_run():
    objection = "The pager belongs under the list, not above it"
    assert said_in(at_work().says("Added.").user(objection).bash("make")) == [objection]


def test_a_sub_agent_inside_progress_records_is_a_run_of_the_same_session():
    [_, helper], _ = read(at_work().sub_agent(Session().user("Find the list").bash("ls src", "gone", True)).text)
    assert (helper.id, helper.parent, helper.task) == ("s1/agent-a1", "s1", "Find the list")
    assert [(call.command, call.ok) for call in helper.calls] == [("ls src", False)]


def test_a_case_keeps_each_calls_folder_tokens_and_seconds(hub):
    session = at_work().bash("ls", cwd="/home/sam/shop/web")
    usage = {
        "input_tokens": 3,
        "cache_creation_input_tokens": 100,
        "cache_read_input_tokens": 9000,
        "output_tokens": 17,
    }
    for record in (record for record in session.records if record["type"] == "assistant"):
        record["message"] |= {"id": "one message", "usage": usage}
    hub.ingest(session.save("s.jsonl"))
    [case] = hub.cases()
    assert (case.run.root, case.run.platform) == ("~/shop", "linux")
    assert [(call.cwd, call.tokens, call.seconds) for call in case.run.calls] == [(None, 60, 1), ("web", 60, 1)]


@pytest.mark.parametrize("arrive", [Session.user, queued])
@pytest.mark.parametrize(("code", "rules"), [(3, ["tested"]), (0, [])])
def test_a_background_check_ends_as_its_notification_says_in_the_case_and_for_rules(hub, arrive, code, rules):
    rule = "{id: tested, command: git commit, after: {command: make check}, mode: warn, message: Check., fix: Check.}"
    merge(hub, write_tree(".", {"checks.yaml": f"constraints:\n  - {rule}\n"}) / "checks.yaml")
    session = Session().user("Ship it").bash("make check", "Command running in background with ID: b7. Output is in x")
    summary = f'<summary>Background command "Check" ended with exit code {code}</summary>'
    arrive(session, f"<task-notification>\n<task-id>b7</task-id>\n{summary}\n</task-notification>")
    transcript = session.bash("git commit -m done").save("s.jsonl")
    hub.ingest(transcript)
    assert [card.failed_calls for card in hub.cards()] == [len(rules)]
    assert [flag.finding.rule for flag in hub.audit(transcript).flags if flag.finding.rule == "tested"] == rules
