import os
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import version
from pathlib import Path

from tests.support import ROOT, cli, git


def files_of(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_an_installed_copy_works_away_from_the_checkout(package_access):
    def run(*command, code=0):
        done = subprocess.run(
            command, env={**os.environ, **package_access}, capture_output=True, text=True, stdin=subprocess.DEVNULL
        )
        assert done.returncode == code, done.stderr
        return done.stdout + done.stderr

    shutil.copytree(ROOT / "hugskill", "source/hugskill", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, "source")
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "Release"]):
        git("source", *step)
    pip = [sys.executable, "-m", "pip"]
    run(*pip, "wheel", "-q", "--no-deps", "./source")
    run(*pip, "wheel", "-q", "--no-deps", "--wheel-dir", "from-git", f"git+{Path('source').absolute().as_uri()}")
    [wheel] = Path().glob("*.whl")
    files = files_of(wheel)
    assert files_of(Path("from-git", wheel)) == files
    assert {f"{path.relative_to('source')}" for path in Path("source/hugskill").rglob("*.*")} <= set(files)
    assert "hugskill/py.typed" in files
    assert any(name.endswith("/LICENSE") for name in files)
    run(sys.executable, "-m", "venv", "--without-pip", "venv")
    run(*pip, "--python", "venv", "install", "-q", "--no-compile", wheel, "pip")
    shutil.rmtree("source")

    assert "Reverted in" in run("env", f"TMPDIR={os.getcwd()}", "venv/bin/hugskill", "demo")
    run("venv/bin/hugskill", "init", "hub", "--workflow", "drift")
    run("venv/bin/hugskill", "--hub", "hub", "report", "--html", "page.html")
    assert "0 errors" in run("venv/bin/hugskill", "--hub", "hub", "lint")
    assert "-m pip install 'mcp>=" in run("venv/bin/hugskill", "--hub", "hub", "mcp", code=2)
    assert "'onnxruntime>=" in run("venv/bin/hugskill", "--hub", "hub", "recall", "x", "--embeddings", "m", code=2)


def test_version():
    assert cli("--version") == f"hugskill {version('hugskill')}\n"


def test_help_lists_every_command_without_importing_any():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "hugskill", "--help"], capture_output=True, text=True
    )
    modules = [path for path in (ROOT / "hugskill/cli").glob("*.py") if "\ndef command(" in path.read_text()]
    assert [path for path in modules if f"\n  {path.stem.rstrip('_').replace('_', '-')} " not in done.stdout] == []
    assert ("typer" in done.stderr, "hugskill.hub" in done.stderr) == (False, False)


def test_bash_completes_commands_options_and_proposals(hub, learned):
    lines = ("hugskill appr", "hugskill learn --dry", "hugskill --hub hub approve sh")
    script = 'eval "$(hugskill --show-completion)"\n' + "".join(
        f'COMP_WORDS=({line}); COMP_CWORD={line.count(" ")}; _hugskill_completion hugskill; echo "$COMPREPLY"\n'
        for line in lines
    )
    assert subprocess.check_output(["bash", "-c", script], text=True).split() == ["approve", "--dry-run", learned]
