import random

import pytest

from hugskill.cases.excerpts import Excerpt, excerpt_from_json, joined
from hugskill.learning.cutting import fewest, with_fewest_calls, with_fewest_fields, with_fewest_words
from hugskill.runs import Call, Run, UserMessage
from hugskill.text import as_text


def cut(call, *needed):
    def holds(excerpt):
        return all(text in as_text(excerpt.run.calls[0]) for text in needed)

    return with_fewest_words(Excerpt.of(("x",), Run("", (call,))), holds).run.calls[0]


@pytest.mark.parametrize("seed", range(20))
def test_exactly_the_needed_items_are_left(seed):
    chance = random.Random(seed)
    items = list(range(chance.randrange(1, 90)))
    needed = set(chance.sample(items, chance.randrange(min(5, len(items)))))
    assert fewest(items, needed.issubset) == sorted(needed)


def test_json_keeps_only_the_way_to_what_is_needed():
    result = '{"rows": [{"id": 1, "note": "a"}, {"id": 2, "note": "first\\nwanted"}], "total": 2}'
    assert cut(Call("list", {"page": 1}, result), "wanted") == Call("list", {}, {"rows": [{"note": "wanted"}]})


def test_a_command_loses_its_neighbours_and_can_still_be_read():
    command = "export A=1 && git add . && git commit -F - <<'EOF'\nPrivate words\nand more\nEOF"
    assert cut(Call("shell", {"command": command}), "git commit").command == "git commit -F - <<'EOF'\nEOF"


def test_a_failure_that_a_pipe_hid_does_not_become_a_success():
    call = Call("shell", {"command": "jest | tail"}, "starting\nsh: 1: jest: not found")
    assert cut(call).result == "sh: 1: jest: not found"


def test_a_sentence_is_kept_whole_or_not_at_all():
    run = Run("Hello. Please do not " + "ever " * 50 + "use npm here. Thanks.", ())
    task = with_fewest_words(Excerpt.of(("x",), run), lambda one: "use npm" in one.run.task).run.task
    assert task == run.task.removeprefix("Hello. ").removesuffix(" Thanks.")


def test_a_task_that_a_script_wrote_does_not_pass_for_a_persons():
    run = Run("Never use npm.", (), asked_by="script", model="m")
    kept = with_fewest_fields(Excerpt.of(("x",), run), lambda one: bool(one.run.task)).run
    assert kept == run._replace(model=None)


def test_excerpts_keep_the_places_of_calls_and_messages_when_stored_and_joined():
    run = Run("", tuple(Call(f"t{at}", {}) for at in range(9)), user_messages=(UserMessage(5, "No."),))
    first = with_fewest_calls(Excerpt.of(("a",), run), [], lambda one: {4, 8} <= set(one.numbers))
    second = Excerpt.of(("b",), run._replace(user_messages=())).with_calls([1, 8])
    both = joined([excerpt_from_json(first.to_json()), second])
    assert [call.tool for call in both.run.calls] == ["t1", "t4", "t8"]
    assert both.run.user_messages == (UserMessage(1, "No."),)
