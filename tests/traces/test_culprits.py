import pytest

from hugskill.runs import SHELL, Call
from hugskill.traces.splitting import call_steps

NOISE = "".join(f"Compiling part{number}\n" for number in range(30))
IGNORED = "The following paths are ignored by one of your .gitignore files:\ndist\nhint: Use -f to add them."


def culprits(command, output, ok):
    return [step.head for step in call_steps(Call(SHELL, {"command": command}, output, ok)) if step.error]


@pytest.mark.parametrize(
    ("command", "output", "head"),
    [
        ("bricks build 2>&1 | tail -40", f"{NOISE}error: missing required option --target", ("bricks", "build")),
        ("bricks build || echo failed", "error: missing required option --target\nfailed", ("bricks", "build")),
        ("bricks show --wide; git status", f"{NOISE}unknown flag: --wide\n{NOISE}", ("bricks", "show")),
        ("cat -A notes.txt | head", "cat: illegal option -- A\nusage: cat [-b] [file ...]", ("cat",)),
    ],
)
def test_a_failure_is_seen_behind_a_pipe_a_fallback_or_the_next_command(command, output, head):
    assert culprits(command, output, ok=True) == [head]


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("cat build.log | tail", "error: missing required option --target"),
        ("bricks build && echo done", "error: missing cache, building anew\ndone"),
        ("bricks build; tail old.log", "error: missing required option --target"),
        ("bricks build | tail -40", f"error: missing cache, building anew\n{NOISE}"),
    ],
)
def test_an_error_that_was_only_read_or_got_over_is_no_failure(command, output):
    assert culprits(command, output, ok=True) == []


@pytest.mark.parametrize(
    ("command", "output", "head"),
    [
        ("git add dist/app.js && git commit -m x", IGNORED, ("git", "add")),
        ("bricks show --wide && bricks build", "Error: unknown flag: --wide", ("bricks", "show")),
        ("git add -A && git commit -m x", "error: the hook failed", ("git", "commit")),
    ],
)
def test_the_one_command_of_a_chain_that_failed_is_blamed(command, output, head):
    assert culprits(command, output, ok=False) == [head]
