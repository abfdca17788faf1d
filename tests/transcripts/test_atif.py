import json

import pytest

from hugskill.cases.intake import TranscriptSource, take_in
from tests.support import read, write_tree
from tests.transcripts.samples import atif_step, summary, trajectory

TASK = {"source": "user", "message": "Fix the cart"}


def runs_of(files):
    folder = write_tree("runs", {name: json.dumps(value) for name, value in files.items()})
    intake = take_in(TranscriptSource([folder]))
    assert intake.skipped == []
    return {arrival.run.id: arrival.run for arrival in intake.arrivals}


@pytest.mark.parametrize(
    ("results", "expected"),
    [
        ([{"source_call_id": "b", "content": "2"}, {"source_call_id": "a", "content": "1"}], ["1", "2"]),
        ([{"content": "1"}, {"content": "2"}], ["1", "2"]),
        ([{"content": "2"}, {"source_call_id": "a", "content": "1"}], ["1", "2"]),
        ([{"content": "screen"}], ["", "screen"]),
        ([{"source_call_id": "b", "content": "2"}], [None, "2"]),
    ],
)
def test_results_are_paired_by_id_or_else_in_order(results, expected):
    [run], _ = read(trajectory("s", TASK, atif_step("ab", results)))
    assert [call.result for call in run.calls] == expected


@pytest.mark.parametrize(("name", "link"), [("other", {"continued_trajectory_ref": "a.json"}), ("s-cont-1", {})])
def test_a_continuation_joins_its_run_without_the_copied_context(name, link):
    first = [TASK, atif_step("a", [{"content": "1"}])]
    copied = [{**step, "is_copied_context": True} for step in first]
    rest = trajectory(name, *copied, atif_step("b", [{"content": "Error: no"}]), {"source": "agent", "message": "Done"})
    [run] = runs_of({"a.json": rest, "b.json": trajectory("s", *first, **link)}).values()
    assert (run.id, run.output, summary(run)) == ("s", "Done", [("a", "1", True), ("b", "Error: no", False)])


def test_sub_agents_belong_to_their_parents_session():
    child = trajectory("filed", TASK, {"source": "agent", "message": "Found"})
    step = atif_step("a", [{"subagent_trajectory_ref": [{"trajectory_path": "sub/x.json"}]}])
    parent = trajectory("s", TASK, step, subagent_trajectories=[{**child, "trajectory_id": "inside"}])
    runs = runs_of({"main.json": parent, "sub/x.json": child})
    assert {name: (run.session, run.parent) for name, run in runs.items()} == {
        "s": ("s", None),
        "inside": ("s", "s"),
        "filed": ("s", "s"),
    }
