"""The recipe in docs/architecture.md works: a host is one file, one line and its reader."""

import json
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from hugskill.hosts.registry import all_hosts
from tests.support import ROOT, git

READER_IMPORTS = "from hugskill.runs import Run\nfrom hugskill.transcripts.conversation import Conversation\n"


@pytest.fixture
def with_acme(monkeypatch):
    """Run a copy of hugskill that has the manual's example host."""
    package = Path("copy/hugskill").absolute()
    shutil.copytree(ROOT / "hugskill", package, ignore=shutil.ignore_patterns("__pycache__"))
    host, reader = re.findall(r"(?s)```python\n(.*?)   ```", (ROOT / "docs/architecture.md").read_text())
    (package / "hosts/acme.py").write_text("from hugskill.hosts.host import *\n" + textwrap.dedent(host))
    registry = package / "hosts/registry.py"
    registry.write_text(registry.read_text().replace("NAMES = [", 'NAMES = ["acme", '))
    (package / "transcripts/readers/acme.py").write_text(READER_IMPORTS + textwrap.dedent(reader))
    monkeypatch.setenv("PYTHONPATH", str(package.parent))
    monkeypatch.setenv("HUGSKILL_HUB", str(Path("hub").absolute()))
    git(".", "init", "-q", "shop")

    def run(*words, stdin=""):
        command = [sys.executable, "-m", "hugskill", *words]
        return json.loads(subprocess.check_output(command, input=stdin, cwd="shop", text=True))

    run("init", "--json")
    return run


def test_a_new_host_is_connected_and_held_to_the_rules(with_acme):
    assert with_acme("connect", "acme", "--json")["todo"] == ["Restart Acme."]
    assert "hugskill hook acme" in Path("shop/.acme/hooks.json").read_text()
    event = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "rm -rf /"}}
    assert with_acme("hook", "acme", stdin=json.dumps(event))["hookSpecificOutput"]["permissionDecision"] == "deny"
    with_acme("disconnect", "acme", "--json")
    assert not Path("shop/.acme").exists()


def test_learn_finds_and_reads_a_new_hosts_transcripts(with_acme, home):
    (home / ".acme").mkdir()
    for name, folder in (("ours", Path("shop").absolute()), ("other", home)):
        records = [
            {"acme": "prompt", "text": name, "cwd": str(folder)},
            {"acme": "call", "id": 1, "tool": "Bash", "input": {"command": "make"}},
            {"acme": "result", "id": 1, "output": "done", "exit": 0},
        ]
        (home / f".acme/{name}.jsonl").write_text("\n".join(map(json.dumps, records)))
    with_acme("learn", "--json")
    assert [case["task"] for case in with_acme("cases", "--json")["cases"]] == ["ours"]


def test_the_config_allows_just_the_presets_that_hosts_have():
    schema = json.loads((ROOT / "hugskill/schemas/config.schema.json").read_text())
    allowed = schema["properties"]["agent"]["properties"]["preset"]["enum"]
    assert allowed == [host.name for host in all_hosts() if host.replay_preset]
