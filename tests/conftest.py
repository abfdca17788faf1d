import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from hugskill import Hub
from hugskill.replay.sandbox.jobs import Job
from hugskill.replay.sandbox.runner import NoSandbox, Sandbox
from tests.copies import done_once
from tests.support import ROOT, git, mistaken_runs, write_runs

DATA = os.environ.get("HUGSKILL_DATA") and os.path.abspath(os.environ["HUGSKILL_DATA"])
MODEL_ACCESS = {
    name: value
    for name, value in os.environ.items()
    if re.match(r"(?i)HF_HUB_|HF_ENDPOINT|SSL_CERT|REQUESTS_CA|\w+_proxy", name)
}
"""What it takes to download a public model from here."""
PACKAGE_ACCESS = {
    **{name: value for name, value in os.environ.items() if re.match(r"(?i)PIP_|SSL_CERT|REQUESTS_CA|\w+_proxy", name)},
    "XDG_CONFIG_HOME": os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"),
}
PROGRAMS = Path(os.environ.get("HUGSKILL_PROGRAMS") or ROOT / ".programs").absolute()
IN_CI = bool(os.environ.get("CI"))

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if IN_CI and report.skipped:
        report.outcome, report.longrepr = "failed", f"A skip is a failure in CI: {report.longrepr[2]}"
    return report


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has its own home, a clean environment and an empty working folder."""
    for name in set(os.environ) - {"PATH", "TMPDIR", "SYSTEMROOT", "LD_LIBRARY_PATH", "PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    folder = tmp_path / "home"
    folder.mkdir()
    (folder / ".gitconfig").write_text("[user]\nname = Tester\nemail = tester@example.com\n")
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("HUGSKILL_BACKGROUND", "off")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.chdir(tmp_path)
    return folder


@pytest.fixture
def hub(tmp_path):
    done_once("init", tmp_path / "hub", lambda: Hub(tmp_path / "hub").init())
    return Hub(tmp_path / "hub")


@pytest.fixture
def learned(hub):
    """The id of a passing Proposal, learned from six Runs."""
    runs = write_runs(mistaken_runs(6))
    [(report, _)] = done_once("learn", hub.path, lambda: Hub(hub.path).learn(runs)).proposals
    assert report.verdict == "pass"
    return report.proposal.id


@pytest.fixture
def data():
    if not DATA or not Path(DATA).is_dir():
        pytest.skip("HUGSKILL_DATA does not name the folder of public runs")
    return Path(DATA)


@pytest.fixture
def package_access():
    """The variables with which pip reaches its index from here."""
    probe = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--retries=0", "-d", "probe", "filelock"]
    if subprocess.run(probe, env={**os.environ, **PACKAGE_ACCESS}, capture_output=True).returncode:
        pytest.skip("pip cannot reach a package index")
    return PACKAGE_ACCESS


@pytest.fixture
def shop(tmp_path):
    """A project's repository."""
    (tmp_path / "shop").mkdir()
    git(tmp_path / "shop", "init", "-q")
    return tmp_path / "shop"


@pytest.fixture
def program():
    """Finds what `.ci/programs` has installed. Never an agent of the machine's own."""

    def find(name):
        found = [
            path for folder in ("", "conda/bin", "node_modules/.bin") if (path := PROGRAMS / folder / name).exists()
        ]
        return found[0] if found else pytest.skip(f"{name} is not installed; see .ci/programs")

    return find


@pytest.fixture
def real_hosts(program):
    """The folder with the real `claude` and `codex`. The other hosts are installed beside it."""
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rn", "true"], capture_output=True).returncode:
        pytest.skip("there is no network namespace to run a host in")
    program("hermes/bin/hermes")
    return program("claude").parent


@pytest.fixture
def sandbox():
    try:
        if Sandbox({}).run(Job(["python3", "-V"], {})).code:
            pytest.skip("the sandbox has no python3")
    except NoSandbox as error:
        pytest.skip(error.message)
    return Sandbox({})
