import pytest

from hugskill.traces.complaints import COMPILING, FORMATTING, complaints_in


@pytest.mark.parametrize(
    ("output", "rule", "message"),
    [
        ("src/a.py:3:80: E501 Line too long", "E501", "Line too long"),
        ("F401 [*] `os` imported but unused\n --> src/a.py:1:8", "F401", "`os` imported but unused"),
        ("[lint] pkg/a.go:7:2: error is dropped (dropcheck)", "dropcheck", "error is dropped"),
        ("pkg/a.go:7:2: S101: File is world-readable (safety)", "safety/S101", "File is world-readable"),
        ("web/a.js\n  \x1b[2m4:9\x1b[22m  error  Unexpected var  style/no-var", "style/no-var", "Unexpected var"),
        ("docs/a.md:9 error MD040/fence-language Name it [Context: x]", "MD040/fence-language", "Name it"),
        (
            "a.ts:1:2 lint/style/useConst  FIXABLE  ━━━━━━\n\n  × Never reassigned.",
            "lint/style/useConst",
            "Never reassigned.",
        ),
        ("lib/a.rb:2:1: C: [Correctable] Style/Quotes: Prefer single quotes", "Style/Quotes", "Prefer single quotes"),
        (
            "error: needless return\n --> src/a.rs:2:5\n = note: `-D tidy::needless-return` is set",
            "needless_return",
            "needless return",
        ),
        ("✖   subject may not be empty [subject-empty]", "subject-empty", "subject may not be empty"),
        ("Would reformat: src/a.py", FORMATTING, "Would reformat: src/a.py"),
        ("src/a.ts(3,1): error TS2304: Cannot find name 'x'.", COMPILING, "TS2304: Cannot find name 'x'."),
    ],
)
def test_each_layout_gives_the_rule_and_its_message(output, rule, message):
    assert [(one.rule, one.message) for one in complaints_in(output)] == [(rule, message)]


@pytest.mark.parametrize(
    "output", ["src/a.py:3:def total(items)", "10:22:01 started [worker]", "    at run (lib/a.js:10:5)", "12 passed"]
)
def test_code_logs_and_stack_traces_are_no_complaints(output):
    assert complaints_in(output) == []
