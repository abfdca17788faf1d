import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hugskill.git.repository import File
from hugskill.ontology import conditions
from hugskill.ontology.conditions import Clipped, Condition, Unevaluable, matches
from hugskill.ontology.cues import cues_of, with_cues_first
from hugskill.ontology.pack_lint import run_examples
from hugskill.ontology.packs import parse_pack
from hugskill.transcripts.clipping import clip
from tests.support import ROOT

PIECES = [*"aab.^$|()?*+]{}-", "(?:", "(?i)", "[ab]", "[^a]", "[]a]", "[^]a]", "{0}", "{1,2}", r"\.", r"\w", r"\x61"]


@pytest.mark.parametrize(
    ("pattern", "cues"),
    [
        (r"^\.ssh/(config|known_hosts)$", {"config", "known_hosts"}),
        (r"(^|/)id_\w+|[a-z]\.pem", {"id_", ".pem"}),
        ("colou?r", {"colo"}),
        ("(force){0,1}-f", {"-f"}),
        ("main|", set()),
        ("(?i)main", set()),
        (r"\Qmain\E?", set()),
        ("[[:alpha:]]main", set()),
        ("[^]main]", set()),
    ],
)
def test_cues_are_text_that_every_match_holds_and_unknown_syntax_has_none(pattern, cues):
    assert cues_of(pattern) == cues


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), max_size=7).map("".join), st.lists(st.text("aAb.]{", max_size=4), min_size=8))
def test_no_text_without_a_cue_matches(pattern, texts):
    cues = cues_of(pattern)
    for text in texts if cues else ():
        try:
            assert not matches(pattern, text) or any(cue in text for cue in cues)
        except Unevaluable:
            return


def outcome(condition, value):
    try:
        return condition.holds({"args": {} if value == "absent" else {"x": value}}, recorded=True)
    except (Unevaluable, Clipped) as error:
        return type(error), str(error)


@pytest.mark.parametrize(
    "source",
    [
        "args.x.matches('^ma' + r'in\\b')",
        "!args.x.matches('main|\"') == true",
        "args.x.exists(word, word.matches('main'))",
        "args.x.matches('main' + '(')",
        "args['x'].matches('main')",
        "[args][0].x.matches('main')",
        "args.x.matches('ma' + args.x)",
        "matches(args.x, 'main')",
    ],
)
def test_a_condition_that_is_used_often_gives_the_same_values_and_errors(source):
    values = ["main", "remain", "other", '"', "", 1, None, ["main"], ["other", 1], [], "absent", clip("x" * 99999, 100)]
    condition = Condition(source, frozenset({"args"}))
    first = [outcome(condition, value) for value in values]
    for one in (pickle.loads(pickle.dumps(condition)), condition):
        for _ in range(conditions._OFTEN):
            outcome(one, "other")
        assert [outcome(one, value) for value in values] == first


def test_only_a_name_that_is_matched_with_a_constant_is_rewritten():
    def value_of(text):
        return False if "matches" in text else "main"

    assert 'args . x.contains("main")' in with_cues_first("args.x.matches('main')", value_of)
    assert with_cues_first("args['x'].matches('main') || args.x.matches(args.y)", value_of) is None


@pytest.mark.parametrize("path", sorted((ROOT / "ontology").iterdir()), ids=lambda path: path.name)
def test_the_examples_of_the_packs_hold_with_cues_first(path, monkeypatch):
    monkeypatch.setattr(conditions, "_OFTEN", 1)
    pack = parse_pack(f"ontology/{path.name}", File(path.read_bytes()))
    assert [result.finding for result in run_examples(pack) if result.finding] == []
