"""Tokens are counted once for each model message, whatever the host repeats."""

import json

from hugskill.cases.intake import TranscriptSource, take_in
from hugskill.runs import Usage, total_of


def _intake(tmp_path, *files):
    paths = [tmp_path / f"{number}.jsonl" for number in range(len(files))]
    for path, records in zip(paths, files, strict=True):
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return take_in(TranscriptSource(paths))


def _claude(session, *messages):
    records = [{"type": "user", "message": {"content": "Fix the cart total"}}]
    for name, output in messages:
        usage = {
            "input_tokens": 3,
            "output_tokens": output,
            "cache_read_input_tokens": 1000,
            "cache_creation_input_tokens": 50,
        }
        records.append({"type": "assistant", "message": {"id": name, "content": "Done.", "usage": usage}})
    return [{**record, "uuid": f"{session}{at}", "sessionId": session} for at, record in enumerate(records)]


def _codex(header, *totals):
    said = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Fix the cart total"}]}
    answer = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    records = [("session_meta", header), ("response_item", said), ("response_item", answer)]
    last = {"input_tokens": 100, "cached_input_tokens": 60, "output_tokens": 20}
    for times in totals:
        total = {name: times * number for name, number in last.items()}
        info = {"last_token_usage": last, "total_token_usage": total}
        records.append(("token_usage_record", {"usage": last, "thread_token_usage": total}))
        records.append(("event_msg", {"type": "token_count", "info": info}))
    return [{"type": kind, "payload": payload} for kind, payload in records]


def test_a_message_that_is_spread_over_records_counts_once_with_its_final_output(tmp_path):
    [arrival] = _intake(tmp_path, _claude("a", ("m1", 1), ("m1", 40), ("m2", 7))).arrivals
    assert arrival.head.usage == Usage(6, 47, 2000, 100, messages=2)


def test_a_message_that_a_resumed_session_copied_counts_once(tmp_path):
    intake = _intake(tmp_path, _claude("a", ("m1", 40)), _claude("b", ("m1", 1), ("m2", 7)))
    assert total_of(intake.usage.values()) == Usage(6, 47, 2000, 100, messages=2)


def test_counts_that_codex_repeats_count_once_and_cached_input_is_not_also_input(tmp_path):
    [arrival] = _intake(tmp_path, _codex({"id": "a"}, 1, 1, 2)).arrivals
    assert arrival.head.usage == Usage(80, 40, 120, 0, messages=2)


def test_a_codex_fork_adds_only_its_own_messages_and_another_session_adds_all(tmp_path):
    files = _codex({"id": "a"}, 1), _codex({"id": "b", "forked_from_id": "a"}, 1, 2), _codex({"id": "c"}, 1)
    assert total_of(_intake(tmp_path, *files).usage.values()).messages == 3


def test_a_case_keeps_what_its_run_cost(hub, tmp_path):
    _intake(tmp_path, _claude("a", ("m1", 40)))
    hub.ingest(tmp_path / "0.jsonl")
    [case] = hub.cases()
    assert case.run.usage == Usage(3, 40, 1000, 50)
