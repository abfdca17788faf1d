import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from benchmarks.plants import shell
from hugskill import Hub
from tests.support import (
    ROOT,
    branch,
    cli,
    commit,
    git,
    merge,
    mistaken_runs,
    page,
    run,
    skill,
    write_runs,
    write_tree,
)

GUARD = "constraints:\n- {id: no-make, command: make, forbid: true, mode: warn, message: No., fix: Use ninja.}\n"
HARMFUL = {"library/skills/build/SKILL.md": page("build"), "library/skills/build/guards.yaml": GUARD}
FORBIDDEN = {"library/skills/ship/SKILL.md": page("ship", "Run `git push --force origin main`.")}


@pytest.fixture
def with_cases(hub):
    """The base has five Cases in which `make` worked. Gives their files."""
    hub.ingest(write_runs([run(number, [shell("make")]) for number in range(5)]))
    git(hub, "checkout", "-q", "refs/hugskill/inbox", "--", "library")
    git(hub, "commit", "-qm", "Share Cases")
    return git(hub, "ls-files", "library/cases").split()


def job(hub, name, title="A change"):
    """What actions/checkout leaves: one commit, detached, with no branch. Gives the variables of the job."""
    head = git(hub, "rev-parse", name)
    git(hub, "update-ref", "refs/pull/7/head", head)
    merged = git(hub, "commit-tree", "-p", "main", "-p", head, "-m", "Merge", f"{head}^{{tree}}")
    git(hub, "update-ref", "refs/pull/7/merge", merged)
    git(".", "init", "-q", "work")
    git("work", "remote", "add", "origin", hub.path.as_uri())
    git("work", "fetch", "-q", "--depth=1", "origin", "+refs/pull/7/merge:refs/remotes/pull/7/merge")
    git("work", "checkout", "-q", "--detach", "refs/remotes/pull/7/merge")
    pull = {"number": 7, "title": title, "base": {"ref": "main"}, "head": {"ref": name, "sha": head}}
    files = {"GITHUB_EVENT_PATH": json.dumps({"pull_request": pull}), "GITHUB_STEP_SUMMARY": "", "GITHUB_OUTPUT": ""}
    write_tree("runner", {**files, "GITHUB_PATH": ""})
    places = {key: os.path.abspath(f"runner/{key}") for key in (*files, "GITHUB_PATH")}
    return {
        **places,
        "GITHUB_ACTIONS": "true",
        "GITHUB_SERVER_URL": "https://github.com",
        "GITHUB_REPOSITORY": "team/hub",
    }


def checked(hub, name, code, *args):
    return cli("--hub", "work", "ci", *args, code=code, **job(hub, name))


def test_the_actions_steps_install_and_check_on_a_shallow_clone(hub, learned, package_access):
    name = "x/$(touch${IFS}owned)`touch${IFS}owned`"
    git(hub, "switch", "-qc", name, f"hugskill/{learned}")
    commit(hub, {f"{module}.py": "open('owned', 'w')" for module in ("venv", "pip", "hugskill", "sitecustomize")})
    git(hub, "switch", "-q", "main")
    env = {**os.environ, **package_access, **job(hub, name, '"; touch owned; "'), "GITHUB_ACTION_PATH": str(ROOT)}
    env["PIP_COMPILE"] = "false"
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    values = {f"inputs.{key}": spec["default"] for key, spec in action["inputs"].items()}
    values |= {"runner.temp": os.path.abspath("runner"), "steps.python.outputs.python-path": sys.executable}
    # The step that needs root is only for GitHub's own runners.
    for step in (
        step for step in action["runs"]["steps"] if "run" in step and "github-hosted" not in step.get("if", "")
    ):
        given = {"cwd": step.get("working-directory", "work"), **step.get("env", {})}
        given = {key: re.sub(r"\$\{\{ (\S+) }}", lambda found: values[found[1]], text) for key, text in given.items()}
        path = os.pathsep.join([*Path(env["GITHUB_PATH"]).read_text().split(), os.defpath])
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        subprocess.run(command, cwd=given.pop("cwd"), env={**env, **given, "PATH": path}, check=True)
    assert (Path(env["GITHUB_OUTPUT"]).read_text(), list(Path().rglob("owned"))) == ("verdict=pass\n", [])
    summary = Path(env["GITHUB_STEP_SUMMARY"]).read_text()
    assert ("Use `tools/verify`, not `jest`." in summary, "https://github.com/team/hub/blob/" in summary) == (
        True,
        True,
    )


def test_actionlint_passes_on_every_workflow_and_none_puts_an_expression_in_a_shell(program):
    Hub("hub").init(["learn", "drift", "replay"], action="team/hugskill@v1")
    assert git("hub", "status", "--porcelain") == ""
    files = [*Path("hub/.github/workflows").iterdir(), *(ROOT / ".github/workflows").iterdir()]
    assert len(files) == 6
    subprocess.run([program("actionlint"), *files], check=True)
    jobs = [job for file in files for job in yaml.safe_load(file.read_text())["jobs"].values()]
    steps = [
        step for one in (*jobs, yaml.safe_load((ROOT / "action.yml").read_text())["runs"]) for step in one["steps"]
    ]
    assert [step for step in steps if "${{" in step.get("run", "")] == []
    check = Path("hub/.github/workflows/hugskill-check.yml").read_text()
    assert ("secrets" in check, yaml.safe_load(check)["permissions"]) == (False, {"contents": "read"})


def test_init_adds_a_workflow_to_a_hub_without_committing_or_overwriting(hub):
    write_tree(hub.path, {".github/workflows/hugskill-learn.yml": "mine"})
    started = hub.init(["learn", "drift"], action="team/hugskill@v1")
    assert (started.commit, started.workflows) == (None, [".github/workflows/hugskill-drift.yml"])
    assert (hub.path / ".github/workflows/hugskill-learn.yml").read_text() == "mine"
    assert not Hub("plain").init(github=False).workflows


def test_a_fault_is_annotated_with_file_and_line(hub):
    output = checked(hub, branch(hub, FORBIDDEN), 1)
    assert "\n::error title=hugskill%3A CS-001,file=library/skills/ship/SKILL.md,line=6::" in output
    assert "**fail**" in Path("runner/GITHUB_STEP_SUMMARY").read_text()


def test_an_inconclusive_proposal_does_not_pass(hub):
    [(report, _)] = hub.learn(write_runs(mistaken_runs(3))).proposals
    assert "\n::error title=hugskill%3A short-of-evidence" in checked(hub, report.proposal.branch, 3)


@pytest.mark.parametrize("trick", ["none", "report", "threshold", "cases", "outcomes", "rollback", "no hub"])
def test_a_branch_cannot_pick_its_judge(hub, with_cases, trick):
    forged = json.dumps({"verdict": "pass", "findings": [], "replay": {}})
    tricks = {
        "report": {"library/skills/build/report.json": forged, ".hugskill/report.json": forged},
        "threshold": {"hugskill.yaml": "format: 1\nevidence: {max_false_flags: 1}\n"},
        "cases": dict.fromkeys(with_cases),
        "outcomes": {
            path.replace("run.json", "outcome.1-a.json"): '{"outcome": "failure"}' for path in with_cases[1::2]
        },
        "no hub": {"hugskill.yaml": None},
    }
    name = f"hugskill/revert--{merge(hub, skill('deploy', 'Deploy.'))}" if trick == "rollback" else "by-hand"
    report = checked(hub, branch(hub, {**HARMFUL, **tricks.get(trick, {})}, name), 1, "--json")
    assert "harm" in [finding["rule"] for finding in report["findings"]]


def test_a_branch_cannot_weaken_the_rule_that_it_breaks(hub):
    report = checked(hub, branch(hub, {**FORBIDDEN, "ontology/coding-safety.yaml": None}), 1, "--json")
    assert {"CS-001", "one-purpose"} <= {finding["rule"] for finding in report["findings"]}


def test_a_pull_request_may_add_cases(hub):
    hub.ingest(write_runs(mistaken_runs(2)))
    git(hub, "switch", "-qc", "cases")
    git(hub, "checkout", "-q", "refs/hugskill/inbox", "--", "library")
    git(hub, "commit", "-qm", "Share Cases")
    assert checked(hub, "cases", 0, "--json")["replay"]["cases_added"] == 2


def test_a_pull_request_may_not_rewrite_a_case(hub, with_cases):
    edited = (hub.path / with_cases[1]).read_text().replace('"make"', '"ninja"')
    assert f"cases-are-kept,file={with_cases[1]}::" in checked(hub, branch(hub, {with_cases[1]: edited}), 1)


def test_a_pull_request_of_code_alone_passes_and_a_push_is_linted(hub):
    assert checked(hub, branch(hub, {"app.c": "1"}), 0, "--json") == {"verdict": "pass", "findings": []}
    write_tree(".", {"push.json": "{}", "work/library/skills/bad/SKILL.md": "no frontmatter"})
    assert "file=library/skills/bad/SKILL.md" in cli("--hub", "work", "ci", code=1, GITHUB_EVENT_PATH="push.json")
    assert "not the root" in cli("--hub", "work/library", "ci", code=2, GITHUB_EVENT_PATH="push.json")
    assert "only in GitHub Actions" in cli("--hub", "work", "ci", code=2)


def test_shards_of_agent_replay_decide_a_required_check(hub, sandbox):
    agent = {"command": ["sh", "-c", "cat .agents/skills/*/SKILL.md >answer; true"], "required": True, "pairs": 6}
    commit(hub, {"hugskill.yaml": json.dumps({"format": 1, "agent": agent})})
    evals = json.dumps({"evals": [{"prompt": "Brew.", "check": "grep -q Steep answer"}]})
    env = job(hub, hub.propose(skill("tea", "Steep it.", {"evals/evals.json": evals})).proposal.branch)
    cli("--hub", "work", "ci", "--results", "shards", code=3, **env)
    for shard in ("1/2", "2/2"):
        cli("--hub", "work", "ci", "--shard", shard, "--results", "shards", **env)
    git(".", "clone", "-q", "hub", "other")
    assert cli("--hub", "other", "ci", "--results", "shards", "--json", **env)["replay"]["kind"] == "agent"


def test_the_pre_commit_hooks_lint_what_they_name(hub):
    path = "library/skills/bad/SKILL.md"
    write_tree(hub.path, {path: page("bad", description="")})
    for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text()):
        command = [*hook["entry"].split(), *[path] * hook.get("pass_filenames", True)]
        done = subprocess.run(command, cwd=hub.path, capture_output=True, text=True)
        assert (bool(re.search(hook["files"], path)), done.returncode, path in done.stdout) == (True, 1, True)


def test_this_repository_is_a_sound_hub(sandbox):
    git(".", "init", "-qb", "main", "own")
    subprocess.run(["cp", "-r", *(ROOT / name for name in ("hugskill.yaml", "ontology")), "own"], check=True)
    git("own", "add", ".")
    git("own", "commit", "-qm", "Start")
    git("own", "switch", "-qc", "library")
    subprocess.run(["cp", "-r", ROOT / "library", "own"], check=True)
    git("own", "add", ".")
    git("own", "commit", "-qm", "Add the library")
    report = Hub("own").check("library")
    assert (report.findings, report.proposal.kind) == ([], "workflow")
    assert [bool(benefit.helped) for benefit in report.replay.benefits] == [True] * 6
