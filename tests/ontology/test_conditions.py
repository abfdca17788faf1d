import pytest
from cel_expr_python import cel
from hypothesis import given
from hypothesis import strategies as st

from hugskill.ontology.conditions import BadCondition, Clipped, Condition, Unevaluable
from hugskill.ontology.constraints import cel_text
from hugskill.transcripts.clipping import clip


def holds(source, recorded=False, **args):
    return Condition(source, frozenset({"args"})).holds({"args": args}, recorded)


@pytest.mark.parametrize(
    ("source", "args", "cause"),
    [
        ("args.n > 1", {}, "there is no field n"),
        ("args.n", {"n": "yes"}, "neither true nor false"),
        ("args.n != 1", {"n": "1"}, "string cannot be compared with int"),
        ("args.n == true", {"n": "true"}, "cannot be compared"),
        ("args.n != args.m", {"n": 1, "m": "1"}, "cannot be compared"),
        ("!(args.n in ['1', '2'])", {"n": 1}, "cannot be compared"),
        ("args.n.all(x, x.level != 'high')", {"n": [{"level": ["high"]}]}, "cannot be compared"),
        ("args.n < 10", {"n": 10**40}, "cannot be compared"),
        ("args.n.all(a, args.n.all(b, args.n.all(c, true)))", {"n": list(range(500))}, "budget"),
    ],
)
def test_what_cannot_be_evaluated_is_never_true_or_false(source, args, cause):
    with pytest.raises(Unevaluable, match=cause):
        holds(source, **args)


def test_numbers_null_and_guarded_comparisons_still_work():
    assert holds("args.a == 1.0 && args.a != 2.5 && args.b != 'x' && args.b == null", a=1, b=None)
    assert holds("!(type(args.a) == string && args.a == 'x') && !has(args.c) // args.d", a=1)


def test_nul_surrogates_and_huge_integers_break_nothing():
    assert not holds("args.a == 'safe'", a="safe\0evil")
    assert holds("args.a.endsWith('evil')", a="safe\0evil")
    assert holds("args.items.exists(x, has(x.ok))", items=[{"ok": 1, "n": 10**40, "s": "\ud800"}])
    assert holds("args.a != args.b", a=10**40, b=10**40 + 1)


@pytest.mark.parametrize("source", ["args.", "arg.x", "args.x.matches('(')", "1 + 1", "args.x.matches(r'(a)\\1')"])
def test_a_condition_that_could_never_run_is_refused_at_once(source):
    with pytest.raises(BadCondition):
        Condition(source, frozenset({"args"}))


def test_a_pattern_that_would_backtrack_for_ever_simply_finishes():
    assert not holds("args.a.matches('^(a+)+$')", a="a" * 5000 + "!")


def test_a_clipped_value_decides_nothing_in_a_case_and_is_plain_text_in_life():
    items = [{"text": clip("x" * 900, 100), "n": 1}]
    with pytest.raises(Clipped):
        holds("args.items.all(item, !item.text.contains('bad'))", recorded=True, items=items)
    assert holds("args.items.all(item, item.n == 1)", recorded=True, items=items)
    assert holds("args.items.all(item, !item.text.contains('bad'))", items=items)


@given(st.text(st.characters(exclude_characters="\0", exclude_categories=["Cs"])))
def test_any_text_can_be_written_into_a_condition(text):
    assert holds(f"args.a == {cel_text(text)}", a=text)


NUMBERS = st.sampled_from(
    ["args.a", "args.b", "1", "-1", "args.a + 1", "size(args.c)", "args.c[0]", "(args.a == 1 ? 2 : 3)"]
)
TRUTHS = st.recursive(
    st.builds("{} {} {}".format, NUMBERS, st.sampled_from(["==", "!=", "<"]), NUMBERS)
    | st.builds("{} in [1, 2]".format, NUMBERS),
    lambda inner: st.one_of(
        st.builds("{} {} {}".format, inner, st.sampled_from(["&&", "||"]), inner),
        st.builds("!({})".format, inner),
        st.builds("({}) != ({})".format, inner, inner),
        st.builds("args.c.exists(x, x == 1 || {})".format, inner),
    ),
    max_leaves=4,
)


@given(TRUTHS, st.integers(0, 2), st.integers(0, 2))
def test_strict_comparison_changes_nothing_where_types_agree(source, a, b):
    args = {"a": a, "b": b, "c": [b, 2]}
    plain = cel.NewEnv(variables={"args": cel.Type.DYN}).compile(source).eval(data={"args": args}).value()
    assert holds(source, **args) is plain
