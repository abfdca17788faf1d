import pytest

from benchmarks.plants import fails, shell
from tests.support import passing, preview, run

EDIT = {"tool": "Edit", "args": {"file_path": "src/a.js"}, "result": "ok"}
COMPLAINT = "src/a.js\n  4:9  error  Unexpected var, use let or const instead  no-var\n"
FILLER = "".join(f"checked src/file{number}.js\n" for number in range(400))
RULE = (
    "Write code that passes `no-var`, which `make lint` enforces."
    " It keeps reporting `Unexpected var, use let or const instead`."
)
IGNORED = "The following paths are ignored by one of your .gitignore files:\ndist\nhint: Use -f to add them."


def sessions(calls, count=4, start=0):
    return [run(number, calls) for number in range(start, start + count)]


@pytest.mark.parametrize(
    "refusal",
    [
        fails("make lint", COMPLAINT),
        fails("make lint", FILLER + COMPLAINT + FILLER),
        shell("make lint 2>&1 | tail -900", FILLER + COMPLAINT + FILLER),
    ],
)
def test_a_rule_that_a_check_keeps_enforcing_is_taught_by_its_id_and_message(refusal):
    assert passing(sessions([EDIT, refusal, EDIT, shell("make lint")])) == [RULE]


def test_the_command_that_mends_it_is_taught_once_for_all_that_it_mends():
    output = f"{COMPLAINT}Would reformat: src/b.js"
    [text] = passing(sessions([EDIT, fails("make lint", output), shell("make tidy"), shell("make lint")]))
    assert text.startswith("Run `make tidy` after your edits, before `make lint`. It mends what the check keeps")
    assert "`no-var` and formatting" in text


@pytest.mark.parametrize(
    ("refused", "again", "is_mended"),
    [
        ("lint src/a.js", "lint src/a.js", True),
        ("lint src/a.js", "lint .", True),
        ("lint src/a.js", "lint ./...", True),
        ("lint .", "lint src/a.js", True),
        ("lint src/a.js", "lint src/b.js", False),
        ("lint .", "cd sample && lint .", False),
    ],
)
def test_a_check_of_other_code_shows_no_mender(refused, again, is_mended):
    texts = passing(sessions([fails(refused, COMPLAINT), shell("make tidy"), shell(again)]))
    assert any("`make tidy`" in text for text in texts) == is_mended


def test_a_command_that_was_run_beside_an_edit_mends_nothing():
    assert passing(sessions([fails("make lint", COMPLAINT), shell("make docs"), EDIT, shell("make lint")])) == [RULE]


@pytest.mark.parametrize(
    "calls",
    [
        [shell("make lint", COMPLAINT), EDIT, shell("make lint")],
        [fails("make lint", COMPLAINT), EDIT, fails("make lint", COMPLAINT)],
        [shell("cat old.log | tail", COMPLAINT), EDIT, shell("cat old.log | tail")],
        [fails("make types", "a.ts(3,1): error TS2304: Cannot find name 'x'."), EDIT, shell("make types")],
    ],
    ids=["only a warning", "never put right", "only read", "faulty code"],
)
def test_what_is_not_enforced_or_is_no_rule_is_no_convention(calls):
    assert passing(sessions(calls)) == []


def test_a_check_that_only_the_commit_hook_ran_is_to_be_run_first():
    error = "a.ts(3,1): error TS2304: Cannot find name 'x'."
    calls = [
        fails("git commit -m x", error),
        fails("make types", error),
        EDIT,
        shell("make types"),
        shell("git commit -m x"),
    ]
    [text] = passing(sessions(calls))
    assert text.startswith("Run `make types` before `git commit`.")


def test_what_the_projects_own_hook_keeps_refusing_is_taught():
    said = "PreToolUse:Bash hook error: [hooks/guard.sh]: Use the script in bin/, not psql"
    [text] = passing(sessions([shell("psql -l", said, False, blocked="host"), shell("bin/db list")]))
    assert text.endswith("`Use the script in bin/, not psql`.")


def test_two_causes_on_one_command_line_are_two_lessons_and_quote_no_harmless_line():
    harmless = "info: could not find a cache, starting afresh\nError: cannot read .cache (ignored)\n"
    line = "git add {} && git commit -m x"
    linted = [fails(line.format("src"), harmless + COMPLAINT), EDIT, shell(line.format("src"), harmless)]
    ignored = [fails(line.format("src dist"), IGNORED), shell(line.format("src"), harmless)]
    assert sorted(text.partition(". ")[0] for text in passing([*sessions(linted), *sessions(ignored, start=10)])) == [
        "Leave `dist` out of `git add`",
        "Write code that passes `no-var`, which the hook of `git commit` enforces",
    ]


def test_bypassing_a_check_is_never_taught_and_is_pointed_out():
    learned = preview(sessions([fails("git commit -m x", COMPLAINT), shell("git commit --no-verify -m x")]))
    assert learned.proposals == []
    [warning] = [item for item in learned.declined if item.is_warning]
    assert (warning.summary, warning.seen.sessions) == ("Agents keep trying to bypass a check with `--no-verify`", 4)


@pytest.mark.parametrize(
    ("line", "ending"),
    [
        ("total{} = Money.zero()", "; most fixes use `Money.zero`."),
        ("var total{} = Money.zero() // lint-disable no-var", "."),
    ],
)
def test_what_varies_in_a_message_is_left_out_and_the_shared_fix_is_shown_unless_it_silences_the_check(line, ending):
    def edit(path, new):
        return {"tool": "Edit", "args": {"file_path": path, "old_string": "var x", "new_string": new}, "result": "ok"}

    def calls(n):
        refusal = fails("make lint", f"src/a.js:{n + 1}:1: the name total{n} is declared with var (no-var)")
        return [
            *(edit("src/b.js", f"draw{at}()") for at in range(4)),
            refusal,
            edit("src/a.js", line.format(n)),
            shell("make lint"),
        ]

    [text] = passing([run(n, calls(n)) for n in range(6)])
    assert text.endswith(f"It keeps reporting `the name … is declared with var`{ending}")


def test_a_hook_that_puts_its_message_in_place_of_the_output_is_heard():
    said = "netguard: curl blocked. Use the fetch tool for every request instead."
    [text] = passing(sessions([shell("make serve; curl localhost", said), shell("make stop")]))
    assert text == f"Before you run `curl`, heed what a hook here keeps answering. It refuses the call with `{said}`."


@pytest.mark.parametrize(
    ("files", "occasion"),
    [
        (["gen/a.js", "gen/b.js", "gen/api/c.js", "gen/d.js"], "call `Edit` on a file in `gen/`"),
        (["gen/a.js", "src/b.js", "lib/c.js", "d.js"], "call `Edit`"),
    ],
)
def test_a_hook_that_refuses_edits_is_taught_with_the_folder_that_they_share(files, occasion):
    said = "PreToolUse:Edit hook error: [x.py]: This file is generated, so change its template"
    refused = [{**EDIT, "args": {"file_path": file}, "result": said, "ok": False, "blocked": "host"} for file in files]
    [text] = passing([run(number, [call, shell("make")]) for number, call in enumerate(refused)])
    assert text.startswith(f"Before you {occasion}, heed what a hook here keeps answering.")


def test_a_hook_that_only_reminds_teaches_nothing():
    reminder = {
        **EDIT,
        "result": "PreToolUse:Edit hook error: [x.py]: Mind the escaping",
        "ok": False,
        "blocked": "host",
    }
    assert passing(sessions([reminder, EDIT])) == []


def test_of_a_line_that_a_hook_denies_without_a_reason_only_the_command_that_never_runs_is_blamed():
    denied = shell("make dist && forge pr merge", "Hook PreToolUse:Bash denied this tool", False, blocked="host")
    [text] = passing(sessions([denied, shell("make dist")]))
    assert text.startswith("Leave `forge pr merge` to the user.")


@pytest.mark.parametrize(
    ("check", "output", "mender"),
    [
        ("bricks fmt --check", "Diff in src/a.rs:3:", "bricks fmt"),
        ("tidy", "lib/a.rb:2:1: C: Style/Quotes: Single", "tidy -A"),
    ],
)
def test_a_check_can_be_its_own_mender(check, output, mender):
    [text] = passing(sessions([fails(check, output), shell(mender), shell(check)]))
    assert text.startswith(f"Run `{mender}` after your edits, before `{check}`.")


def test_a_rule_about_commit_messages_is_put_right_by_another_message():
    calls = [fails("git commit -m cart", "✖   type may not be empty [type-empty]"), shell("git commit -m 'fix: cart'")]
    [text] = passing(sessions(calls))
    assert "`type-empty`, which the hook of `git commit` enforces" in text
