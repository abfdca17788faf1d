"""Builders for Runs, files and branches. Paths are relative to the test's own working folder."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

from benchmarks import support
from benchmarks.plants import fails, shell
from hugskill import Hub
from hugskill.cli.overview import COMMANDS
from hugskill.git.repository import File
from hugskill.ontology.gate import gate
from hugskill.ontology.packs import parse_pack
from hugskill.ontology.request import read_request
from hugskill.ontology.rules import RuleSet
from hugskill.transcripts.files import read_file
from tests.warm_start import LONGEST_INPUT, run_warm

ROOT = support.ROOT
TOKEN = "ghp_" + "Qm7Zt4Lk9Xw2Vb8Nc5Rd1Yh6Js3Fp0GaEuTi"
_STARTED_COLD = set()


def run(number, calls, **fields):
    time = f"2026-03-01T{number // 60:02}:{number % 60:02}:00Z"
    return {"id": f"r{number}", "project": "shop", "time": time, "task": f"Fix bug {number}", "calls": calls, **fields}


def mistake(number):
    return [fails(f"jest spec/m{number}.js", "sh: 1: jest: not found"), shell(f"tools/verify spec/m{number}.js")]


def mistaken_runs(count, start=0, **fields):
    return [run(number, mistake(number), **fields) for number in range(start, start + count)]


def write_runs(runs, name="runs.jsonl"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    return support.write_runs(Path(name).absolute(), runs)


def preview(runs):
    return Hub("nowhere").learn(write_runs(runs), dry_run=True)


def passing(runs):
    """The text of each lesson that these Runs give, in a Proposal that passes."""
    proposals = preview(runs).to_json()["proposals"]
    return [lesson["text"] for one in proposals if one["verdict"] == "pass" for lesson in one["lessons"]]


def text_of(draft, name="SKILL.md"):
    return next(file.data.decode() for path, file in draft.changes.items() if path.endswith(f"/{name}"))


def read(content, name="transcript"):
    """The Runs in a file with this content, and the reasons for what was skipped."""
    data = (
        content
        if isinstance(content, bytes)
        else (content if isinstance(content, str) else json.dumps(content)).encode()
    )
    Path(name).write_bytes(data)
    skipped = []
    return read_file(Path(name), skipped), [item.reason for item in skipped]


def write_tree(root, files):
    """None deletes."""
    for name, text in files.items():
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink() if text is None else path.write_text(text, encoding="utf-8")
    return Path(root)


def page(name, body="Do the thing.", description="Use when doing the thing.", **metadata):
    extra = "metadata:\n" + "".join(f"  {key}: {value}\n" for key, value in metadata.items()) if metadata else ""
    return f"---\nname: {name}\ndescription: {description}\n{extra}---\n\n{body}\n"


def skill(name, body="Do the thing.", files=None, **fields):
    return write_tree(Path("drafts", name), {"SKILL.md": page(name, body, **fields), **(files or {})})


def git(folder, *args):
    folder = getattr(folder, "path", folder)
    return subprocess.run(["git", "-C", str(folder), *args], check=True, capture_output=True, text=True).stdout.strip()


def commit(hub, files):
    write_tree(hub.path, files)
    git(hub, "add", "--", *files)
    git(hub, "commit", "-qm", "Edit by hand")


def branch(hub, files, name="by-hand", start="main"):
    """A branch that a person made with plain git."""
    git(hub, "switch", "-qc", name, start)
    commit(hub, files)
    git(hub, "switch", "-q", "main")
    return name


def merge(hub, path):
    report = hub.propose(path)
    assert report.verdict == "pass", report.findings
    hub.approve(report.proposal.id)
    return report.proposal.id


def all_objects(hub):
    """The bytes of every git object, reachable or not."""
    return subprocess.run(
        ["git", "-C", str(hub.path), "cat-file", "--batch-all-objects", "--batch"], capture_output=True, check=True
    ).stdout


def problems(report, level="error"):
    return [finding.rule for finding in report.findings if finding.level == level]


def pack(text):
    return parse_pack("ontology/test.yaml", File(text.encode()))


def decide(text, call=None, history=(), **request):
    """The decision of a pack on a call, with its findings."""
    fields = {"call": call} if call else {}
    return gate(RuleSet(pack(text).rules), *read_request({**fields, "history": list(history), **request}))


def start(*args, **env):
    command = [sys.executable, "-m", "hugskill", *map(str, args)]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(command, env={**os.environ, **env}, encoding="utf-8", **pipes)


def cli(*args, stdin="", code=0, **env):
    """Run the real program. Gives its JSON with --json, and else all that it printed."""
    words, variables = list(map(str, args)), {**os.environ, **env}
    if len(stdin) > LONGEST_INPUT or _needs_a_cold_start(words, variables):
        process = start(*args, **env)
        out, err = process.communicate(stdin)
        exit_code = process.returncode
    else:
        exit_code, out, err = run_warm(words, variables, stdin)
    assert (exit_code, "Traceback" in err) == (code, False), out + err
    return json.loads(out) if "--json" in args else out + err


def _needs_a_cold_start(words, variables):
    """Say whether a command must start in a new interpreter, as each one does the first time, to test its imports."""
    command = next((word for word in words if any(word in names for names in COMMANDS.values())), None)
    is_first = command not in _STARTED_COLD
    _STARTED_COLD.add(command)
    is_read_at_start = any(name.startswith(("PYTHON", "LC_ALL", "LANG", "TZ", "LD_PRELOAD")) for name in variables)
    return is_first or is_read_at_start or threading.current_thread() is not threading.main_thread()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(port):
    for _ in range(300):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)


class Session:
    """Writes a Claude Code transcript, a turn at a time."""

    def __init__(self, name="s1", cwd="/home/sam/shop", day=1):
        self.records, self.fields, self.day = [], {"sessionId": name, "cwd": str(cwd), "version": "2.1.0"}, day

    def add(self, kind, content, **more):
        at = len(self.records)
        message = {"role": kind, "content": content, **({"model": "scripted"} if kind == "assistant" else {})}
        time = f"2026-03-{self.day:02}T10:{at // 60:02}:{at % 60:02}.000Z"
        self.records.append(
            {
                "type": kind,
                "uuid": f"u{at}",
                "parentUuid": f"u{at - 1}",
                "timestamp": time,
                "message": message,
                **self.fields,
                **more,
            }
        )
        return self

    def user(self, text, **more):
        return self.add("user", text, **more)

    def says(self, text, **more):
        return self.add("assistant", [{"type": "text", "text": text}], **more)

    def calls(self, name, args, result, error=False, **more):
        call_id = f"t{len(self.records)}"
        self.add("assistant", [{"type": "tool_use", "id": call_id, "name": name, "input": args}], **more)
        return self.add(
            "user", [{"type": "tool_result", "tool_use_id": call_id, "content": result, "is_error": error}], **more
        )

    def bash(self, command, result="ok", error=False, **more):
        return self.calls("Bash", {"command": command}, result, error, **more)

    def sub_agent(self, turns, name="a1"):
        """Adds another Session's turns as a sub-agent's, inside `progress` records."""
        for record in turns.records:
            inner = {key: record[key] for key in ("type", "message", "timestamp")} | {"uuid": name + record["uuid"]}
            data = {"type": "agent_progress", "agentId": name, "message": inner}
            self.records.append({"type": "progress", "uuid": f"p{len(self.records)}", "data": data, **self.fields})
        return self

    def errs(self, number):
        for call in mistake(number):
            self.bash(call["args"]["command"], call["result"], not call["ok"])
        return self

    @property
    def text(self):
        return "".join(json.dumps(record) + "\n" for record in self.records)

    def save(self, path):
        return write_tree(".", {path: self.text}) / path
