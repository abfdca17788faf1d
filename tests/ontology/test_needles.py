"""Replay passes over calls that lack a Rule's needles, and must flag just what the gate would flag among them all."""

import pytest

from hugskill.cases.case import Case
from hugskill.lessons.pitfalls.guards import rules_of
from hugskill.ontology.gate import gate
from hugskill.ontology.history import History
from hugskill.ontology.needles import needles_of
from hugskill.ontology.recorded_runs import flags_in
from hugskill.ontology.rules import RuleSet
from hugskill.replay.evidence import try_guard
from hugskill.runs import Call, Run

_OF_TOOLS = '["path", "glob"].exists(k, k in args && type(args[k]) == string && args[k].matches(%s))'
_OF_COMMANDS = "(cmd.paths + [cmd.path]).exists(p, p.matches(%s))"
_OLD = "'(^|/)src/old[.]py(/|$)'"
_SHELL, _READ, _BOTH = {"command": "*"}, {"tool": "Read"}, {"command": "*", "tool": "Read"}
_LINES = (
    "cat src/old.py",
    "cd src && cat old.py",
    "cat sr'c/ol'd.py",
    "D=src; cat $D/old.py",
    "cat src/x/../old.py",
    "sudo cat src/old.py",
    "cat src/new.py",
    "rm -rf build",
    "ls",
    "",
    "$(" * 2000,
)
CALLS = [
    *(Call("shell", {"command": line}) for line in _LINES),
    Call("shell", {"command": "cat old.py", "workdir": "src"}),
    Call("shell", {"command": "cat src/a.py"})._replace(cwd="src/deep"),
    *(Call("Read", args) for args in ({"path": "/a/src/old.py"}, {"path": "b.py"}, {"path": 3}, {"glob": []}, {})),
]


@pytest.mark.parametrize(
    ("about", "when", "needles"),
    [
        (_SHELL, _OF_COMMANDS % _OLD, {"src/old.py"}),
        (_READ, _OF_TOOLS % _OLD, {"src/old.py"}),
        (_BOTH, f'tool == "shell" ? {_OF_COMMANDS % _OLD} : {_OF_TOOLS % _OLD}', {"src/old.py"}),
        (_SHELL, f"args.missing == 1 && ({_OF_COMMANDS % _OLD})", {"src/old.py"}),
        (_SHELL, "'-f' in cmd.flags || 'build' in cmd.operands", {"-f", "build"}),
        (_SHELL, "cwd.matches('^src(/|$)') && cmd.operands.exists(v, v.matches('^([.]/)?src'))", {"\0src"}),
        (_SHELL, _OF_COMMANDS % "'src/olds?[.]py'", {"src/old"}),
        # These can be true, or an error, for a call with none of their texts.
        (_BOTH, _OF_COMMANDS % _OLD, None),
        (_READ, f'["path"].exists(k, args[k].matches({_OLD}))', None),
        (_SHELL, "!" + _OF_COMMANDS % _OLD, None),
        (_SHELL, "!cmd.operands.exists(v, v.matches('build'))", None),
        (_SHELL, _OF_COMMANDS % _OLD + " || cmd.program == 'ls'", None),
        (_SHELL, _OF_COMMANDS % _OLD + " == false", None),
        (_SHELL, "cmd.paths.exists(p, p.matches('never') && true || p != '')", None),
        (_SHELL, "cmd.paths.all(p, p.matches('never'))", None),
        (_SHELL, "'-f' in cmd.flags ? false : true", None),
        *((_SHELL, _OF_COMMANDS % pattern, None) for pattern in ("'never|new'", "'(?i)OLD'", "'x{0}'", r"'\\w'")),
    ],
)
def test_replay_flags_what_the_gate_flags(about, when, needles):
    [rule] = rules_of({**about, "when": when, "forbid": True})
    rules, cases = RuleSet([rule]), [Case(f"case-{at}", Run("", (call,))) for at, call in enumerate(CALLS)]
    flagged = [at for at, call in enumerate(CALLS) if gate(rules, History(recorded=True), call).findings]
    assert needles_of(rule) == needles
    assert [flag.run for flag in flags_in(rules, cases)] == flagged
    readable = [call for call in CALLS if call.command not in _LINES[-1:] and call.args.get("command") != ""]
    together = {flag.call.command or str(flag.call) for flag in flags_in(rules, [Case("all", Run("", (*readable,)))])}
    assert together == {CALLS[at].command or str(CALLS[at]) for at in flagged if CALLS[at] in readable}


def test_a_case_keeps_what_a_guard_flags_apart_for_each_logic_and_project():
    cases = [Case(name, Run("", (Call("shell", {"command": "make it"}, ok=False),), project=name)) for name in "ab"]

    def flagged(projects=None, **spec):
        rules = [rule._replace(projects=projects) for rule in rules_of({"command": "make", **spec})]
        return "".join(name for name, _ in try_guard(rules, cases).failed)

    assert flagged(forbid=True) == flagged(forbid=True, message="In other words.") == "ab"
    assert flagged(frozenset("b"), forbid=True) == "b"
    assert flagged(forbid=True, when="project == 'a'") == "a"
    assert (flagged(require="'it' in cmd.operands"), flagged(require="'so' in cmd.operands")) == ("", "ab")


def test_a_guard_on_order_sees_the_earlier_tasks_of_a_session():
    def task(name, line):
        return Case(name, Run("", (Call("shell", {"command": line}, "done"),), session="s", time=name))

    rules, setup, build = (
        rules_of({"command": "make", "after": {"command": "setup"}}),
        task("1", "setup"),
        task("2", "make"),
    )
    assert (try_guard(rules, [build]).worked, try_guard(rules, [setup, build]).worked) == ((("2", 0),), ())
