"""What typer makes of each command, which has changed with its versions, and the commands that no other test starts."""

import pytest
import typer
from typer.testing import CliRunner

from hugskill.cli.app import app_for
from hugskill.cli.overview import COMMANDS
from tests.support import cli, git, merge, skill

NAMES = [name for names in COMMANDS.values() for name in names]


def arguments_of(name):
    parameters = typer.main.get_command(app_for([name])).commands[name].params
    return [parameter for parameter in parameters if parameter.param_type_name == "argument"]


@pytest.mark.parametrize("name", NAMES)
def test_a_command_has_help(name):
    result = CliRunner().invoke(app_for([name]), [name, "--help"], prog_name="hugskill")
    assert result.exit_code == 0
    assert f"Usage: hugskill {name}" in result.output


@pytest.mark.parametrize("name", [name for name in NAMES if any(one.required for one in arguments_of(name))])
def test_a_command_does_not_run_without_an_argument_that_it_needs(name):
    result = CliRunner().invoke(app_for([name]), [name])
    assert result.exit_code == 2
    assert "Missing argument" in result.output


def test_a_skill_is_retired_and_sync_sends_the_decision(hub, tmp_path):
    merge(hub, skill("brew"))
    git(".", "clone", "-q", "--bare", hub.path, "team.git")
    git(hub, "remote", "add", "origin", tmp_path / "team.git")
    proposal = cli("--hub", hub.path, "retire", "brew", "--json")["proposal"]["id"]
    hub.approve(proposal)
    assert f"Pushed the decisions on {proposal}" in cli("--hub", hub.path, "sync", "--push", "--yes")
    assert "skills/brew" not in git("team.git", "ls-tree", "-r", "main")
