"""The package's own names, and what importing it costs."""

import inspect
import json
import re
import subprocess
import sys
from importlib import import_module

import pytest

import hugskill
from hugskill import Hub, former_names
from tests.support import skill

SLOW = {"git", "frontmatter", "rank_bm25", "numpy", "markdown_it", "typer", "jsonschema", "rich"}


def test_every_type_in_a_signature_of_hub_is_exported():
    methods = [method for name, method in inspect.getmembers(Hub, inspect.isfunction) if not name.startswith("_")]
    named = {name for method in methods for name in re.findall(r"\b[A-Z]\w+", str(method.__annotations__))}
    standard = {"Any", "Callable", "Iterable", "Location", "Locations", "Mapping", "None", "Path", "Sequence"}
    assert named - standard - set(hugskill.__all__) == set()


@pytest.mark.parametrize("name", hugskill.__all__)
def test_every_exported_name_is_a_class_that_says_what_it_is(name):
    assert not getattr(hugskill, name).__doc__.startswith(f"{name}(")


def test_an_unknown_name_is_an_attribute_error():
    assert not hasattr(hugskill, "Nothing")


@pytest.mark.parametrize("former", former_names.MOVED)
def test_a_former_module_has_the_very_types_of_todays(former):
    old, new = (import_module(f"hugskill.{name}") for name in (former, former_names.MOVED[former]))
    own = {name: kind for name, kind in vars(new).items() if inspect.isclass(kind) and not name.startswith("_")}
    assert own
    assert {name: getattr(old, name) for name in own} == own


def imported_by(*words, stdin=""):
    command = [sys.executable, "-X", "importtime", "-m", "hugskill", *map(str, words)]
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=True)
    return set(re.findall(r"(?m)\| +(\w+)$", done.stderr))


@pytest.mark.parametrize("event", ["PreToolUse", "UserPromptSubmit"])
def test_the_hook_loads_no_slow_library(hub, event):
    hub.approve(hub.propose(skill("greet")).proposal.id)
    given = {"hook_event_name": event, "tool_name": "Bash", "tool_input": {"command": "ls"}, "prompt": "greet"}
    for _ in range(2):
        loaded = imported_by("--hub", hub.path, "hook", "claude-code", stdin=json.dumps(given))
    assert "hugskill" in loaded
    assert loaded & SLOW == set()


def test_recall_loads_no_slow_library(hub):
    hub.approve(hub.propose(skill("greet")).proposal.id)
    hub.recall("greet")
    assert imported_by("--hub", hub.path, "recall", "greet") & SLOW == set()
