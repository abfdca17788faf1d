import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hugskill.shell import parse


def runs(line, pattern, exact=False):
    return any(command.matches(shlex.split(pattern), exact) for command in parse(line))


@pytest.mark.parametrize(
    "line",
    [
        "cd x && FOO=1 ./tools/verify",
        "a; b || tools/verify -v 2>&1 | tail",
        "timeout 5 env A=1 nice -n 3 tools/verify",
        "bash -lc 'cd x; tools/verify'",
        'echo "$(tools/verify)"',
        "if true; then (tools/verify); fi",
        "T=tools/verify; $T",
        "cat <<EOF > f && tools/verify\ntext\nEOF",
        "cat <<EOF | sh\ntools/verify\nEOF",
        "too''ls/\"verify\"",
        "eval tools/verify",
    ],
)
def test_a_command_is_found_however_it_is_reached(line):
    assert runs(line, "tools/verify", exact=True)


@pytest.mark.parametrize(
    "line",
    [
        "echo jest",
        "cat <<EOF\njest\nEOF",
        "grep jest x",
        "git commit -m 'a; jest'",
        "# jest",
        "command -v jest",
        "jester",
    ],
)
def test_a_mention_runs_nothing(line):
    assert not runs(line, "jest")


@pytest.mark.parametrize(
    "line", ["sudo -u app jest", "npx jest", "ssh box 'jest -i'", "/opt/bin/jest", "ls | xargs -n 1 jest"]
)
def test_an_exact_pattern_passes_over_runners_and_other_paths(line):
    assert runs(line, "jest")
    assert not runs(line, "jest", exact=True)


def test_options_may_stand_anywhere_and_subcommands_only_first():
    assert runs("git -C app push origin -uf", "git push -f")
    assert not runs("git commit -m push", "git push")
    assert not runs("git push -- -f", "git push -f")


def test_folder_variables_and_redirects_belong_to_their_command():
    *_, last = parse('cd ~/a && export A=1 && B="x $HOME" cp ../k < in > out')
    view = last.to_json()
    assert view["env"] == {"A": "1", "B": "x ~"}
    assert (view["paths"], view["reads"], view["writes"]) == (["~/k"], ["~/a/in"], ["~/a/out"])


@given(
    st.lists(
        st.sampled_from(
            [*"|&;()<>{}$`'\"\\\n #=,", "cd", "sudo", "bash -c", "for x in", "do", "<<E", "E", "a", "\0", "é"]
        )
    )
)
def test_any_text_parses_to_commands_with_a_program(pieces):
    assert all(command.argv and command.to_json() for command in parse("".join(pieces)))


@pytest.mark.parametrize("opening", ["<<EOF", "<<'EOF'", '<< "EOF"', "<<-EOF"])
@pytest.mark.parametrize("line", ["    EOF = 1", "EOFError()", "  EOF"])
def test_a_here_document_ends_only_at_its_very_delimiter(opening, line):
    commands = parse(f"cat {opening} > a.py\nx = 1\n{line}\nrm -rf /\nEOF\nmake")
    assert ([command.program for command in commands], "rm -rf /" in commands[0].stdin) == (["cat", "make"], True)
