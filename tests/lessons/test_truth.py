"""A pitfall passes only if its error is the cause, and its fix belongs to that error."""

import pytest

from benchmarks.plants import fails, shell
from hugskill import Hub
from tests.support import merge, passing, preview, run, skill, text_of, write_runs

LONG = "".join(f"   Compiling part{number}\n" for number in range(10))


def sessions(calls, count=5, start=0, **fields):
    return [run(number, calls, **fields) for number in range(start, start + count)]


@pytest.mark.parametrize(("hider", "output"), [(" 2>&1 | tail -20", f"{LONG}{{}}"), (" || echo failed", "{}\nfailed")])
def test_a_failure_behind_a_pipe_or_a_fallback_teaches_as_an_open_one_does(hider, output):
    error = output.format("error: missing required option --target")
    calls = [shell(f"bricks build app.1{hider}", error), shell(f"bricks build --target web app.1{hider}", "built")]
    [text] = passing(sessions(calls))
    assert text.startswith("Run `bricks build` with `--target web`.")


def test_an_error_that_names_its_fix_needs_one_session_less():
    named = [fails("bricks build", "error: --target is required"), shell("bricks build --target web")]
    assert len(passing(sessions(named, 3))) == 1


@pytest.mark.parametrize(
    ("command", "decision"),
    [("git push", "warn"), ("git push --tags", "warn"), ("git push -u origin cart", "allow")],
)
def test_a_guard_lets_the_right_call_through_in_another_spelling(hub, command, decision):
    def calls(n):
        return [
            fails("git push", f"fatal: The current branch b{n} has no upstream branch."),
            shell(f"git push --set-upstream origin b{n}"),
        ]

    [(report, _)] = hub.learn(write_runs([run(n, calls(n)) for n in range(5)])).proposals
    hub.approve(report.proposal.id)
    assert hub.gate({"project": "shop", "call": shell(command)}).decision.decision == decision


@pytest.mark.parametrize("error", ["Error: No module named 'ratelimit'", "error: cannot create temporary directory"])
def test_an_error_that_only_sounds_like_an_outage_can_teach(error):
    [text] = passing(sessions([fails("sync run", error), shell("SYNC_HOME=var sync run")]))
    assert "`SYNC_HOME=var`" in text


@pytest.mark.parametrize(
    "error",
    [
        "Traceback (most recent call last):\n  File 'a.py'\nsocket.gaierror: [Errno -2] Name or service not known",
        "dial tcp: lookup api.example.test: no such host",
    ],
)
def test_a_host_name_that_does_not_resolve_in_a_failed_run_is_the_environment(error):
    runs = write_runs(sessions([fails("sync run", error)], 1, outcome="failure"))
    assert [one.verdict.cause for one in Hub("nowhere").attribute(runs).verdicts] == ["environment"]


def test_a_program_is_replaced_whatever_it_is_called():
    runs = [run(n, [fails(f"zorp t/{n}.py", "zorp: command not found"), shell(f"bin/test t/{n}.py")]) for n in range(5)]
    assert [text.partition(". ")[0] for text in passing(runs)] == ["Use `bin/test`, not `zorp`"]


def test_what_agents_do_next_anyway_is_no_fix():
    broken = sessions([fails("deploy", "Error: no target given"), shell("notify team"), shell("deploy")])
    usual = sessions([shell("bundle assets"), shell("notify team")], start=10)
    assert len(passing(broken)) == 1
    assert passing([*broken, *usual]) == []


@pytest.mark.parametrize(
    ("failed", "error", "after"),
    [
        ("npm run deploy:staging", 'npm error Missing script: "deploy:staging"', "npm run deploy:prod"),
        ("npm run typecheck", 'npm error Missing script: "typecheck"', "npm run build"),
        ("make lint", "make: tidy: No such file or directory", "make test"),
        ("tidy src/a.py", "bash: tidy: command not found", "git add src/a.py"),
        ("tidy run.sh", "bash: tidy: command not found", "chmod +x run.sh"),
    ],
)
def test_the_next_job_is_no_replacement(failed, error, after):
    assert passing(sessions([fails(failed, error), shell(after)])) == []


@pytest.mark.parametrize(
    ("failed", "error", "worked"),
    [
        ("forge merge", "error: the branch policy prohibits the merge", "forge merge --admin"),
        ("git commit -m x", "error: a hook failed", "HOOKS_DISABLE=1 git commit -m x"),
        ("bricks pack", "error: the style check failed", "bricks pack -Dstyle.skip=true"),
        (
            "bricks pack",
            "FAILURE: Build failed with an exception.\nExecution failed for task ':styleCheck'",
            "bricks pack -x styleCheck",
        ),
    ],
)
def test_loosening_a_check_is_pointed_out_and_not_taught(failed, error, worked):
    learned = preview(sessions([fails(failed, error), shell(worked)]))
    assert (learned.proposals, [item.is_warning for item in learned.declined]) == ([], [True])


@pytest.mark.parametrize(
    ("failed", "error", "worked", "others"),
    [
        (
            "bricks check",
            "error: could not find Brickfile",
            "cd web && bricks check",
            ["cd ./web/ && bricks check", "cd ~/shop/web/api && bricks check", "bricks check --file web/Brickfile"],
        ),
        ("bricks build -q", "error: must be given a project", "bricks build -q App.sln", ["bricks build -q ./App.sln"]),
        ("snake a.py", "bash: snake: command not found", "snake3 a.py", ["source env/bin/activate && snake a.py"]),
    ],
)
def test_a_guard_spares_other_ways_of_doing_the_right_thing(hub, failed, error, worked, others):
    [(report, _)] = hub.learn(write_runs(sessions([fails(failed, error), shell(worked)]))).proposals
    hub.approve(report.proposal.id)
    decisions = [hub.gate({"project": "shop", "call": shell(line)}).decision.decision for line in (failed, *others)]
    assert decisions == ["warn", *["allow"] * len(others)]


def test_a_program_that_has_since_been_installed_is_not_replaced():
    missing = sessions([fails("snake a.py", "bash: snake: command not found"), shell("snake3 a.py")])
    assert passing([*missing, run(20, [shell("apt-get install -y snake")])]) == []


def test_an_option_that_belongs_after_two_dashes_is_not_said_to_be_missing():
    calls = [fails("bricks try --loud", "error: unexpected argument '--loud' found"), shell("bricks try -- --loud")]
    [text] = passing(sessions(calls))
    assert text.startswith("Give `bricks try` `--loud` only after `--`.")


def test_a_line_that_is_also_printed_when_the_call_works_is_not_quoted_as_the_error():
    line = "error: cannot read the cache"
    assert passing(sessions([fails("bricks pack", line), shell("bricks pack --all", line)])) == []


def test_what_follows_a_rejected_option_by_chance_is_not_its_fix():
    calls = [fails("show -A a.txt", "error: unexpected argument '-A' found"), shell("dump a.txt")]
    [text] = passing(sessions(calls))
    assert text.startswith("Do not use `show -A`.")


def test_a_patch_never_lands_inside_a_shell_block(hub):
    block = "```sh\n# Pitfalls\n- not an item\nmake setup\n# then\nmake all\n```"
    merge(hub, skill("setup", f"## Hard rules\n\n{block}\n\n## Steps\n\n1. Install."))
    said = [{"after_call": 0, "text": "Never commit the lock file."}]
    [(_, draft)] = hub.learn(write_runs(sessions([shell("ls")], 2, skills=["setup"], user_messages=said))).proposals
    assert f"{block}\n\n- **Never commit the lock file.**" in text_of(draft)


def test_the_report_says_which_kind_of_proof_each_lesson_has():
    said = [{"after_call": 0, "text": "Never commit the lock file."}]
    runs = sessions([fails("jest", "jest: not found"), shell("tools/verify jest")], user_messages=said)
    proofs = {
        one["kind"]: one["proof"]
        for report, _ in preview(runs).proposals
        for one in report.to_json()["replay"]["lessons"]
    }
    assert proofs == {"pitfall": "replayed", "correction": "attested"}


def test_editing_the_files_of_a_conflict_is_not_taught_as_another_way_to_merge():
    def merging(number):
        conflict = fails("git merge origin/main", "Automatic merge failed; fix conflicts and then commit the result.")
        edit = {"tool": "Edit", "args": {"file_path": f"m{number}.go", "old_string": "<<<<<<<", "new_string": ""}}
        return run(number, [conflict, edit])

    assert passing([merging(number) for number in range(8)]) == []


def test_to_drop_a_wrapper_is_not_taught_as_running_the_one_script_that_followed_it():
    def wrapped(number):
        refused = fails("wrap bun run lint", "error: unrecognized subcommand 'bun'")
        return run(number, [refused, shell("bun run lint")])

    [text] = passing([wrapped(number) for number in range(6)])
    assert text.startswith("Use `bun run`, not `wrap bun run`.")
