"""How long importing the public skills and approving them takes, beside the first release."""

import compileall
import resource
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.skills import rows, write_out
from benchmarks.support import ROOT, Figure, NoData, timed
from hugskill.git.repository import Repo

RELEASE = "b802801"
_SHARE = 0.2
_FROM_SOURCE = "import runpy, sys; sys.path.insert(0, sys.argv.pop(1)); runpy.run_module('hugskill', None, '__main__')"


class Cost(NamedTuple):
    """What one whole process took. Its CPU time includes that of its workers and of git."""

    seconds: float
    cpu_seconds: float
    output: str


def release_in(folder: Path) -> Path:
    """Unpack and compile the release's source in a folder, and return that folder."""
    archive = subprocess.run(["git", "-C", ROOT, "archive", RELEASE, "hugskill"], capture_output=True, check=False)
    if archive.returncode:
        raise NoData(f"this checkout lacks the release's commit, {RELEASE}")
    folder.mkdir()
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    compileall.compile_dir(folder, quiet=1)
    return folder


def cost_of(source: Path, *args: object) -> Cost:
    """Run a command with the hugskill that lies in `source`."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run = timed("-c", _FROM_SOURCE, source, *args)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Cost(run.seconds, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, run.output)


def compared(name: str, now: Cost, then: Cost) -> Figure:
    """Make the figure for one command, from its cost today and in the release."""
    value = (
        f"{now.seconds:.1f} s, {now.seconds / then.seconds:.2f} of the release's {then.seconds:.1f} s;"
        f" CPU {now.cpu_seconds:.1f} s, {now.cpu_seconds / then.cpu_seconds:.2f} of {then.cpu_seconds:.1f} s"
    )
    return Figure(name, value, f"at most {_SHARE} of the release's time", now.seconds <= _SHARE * then.seconds)


def measure() -> Iterator[Figure]:
    corpus = rows("corpus.jsonl.gz")
    with tempfile.TemporaryDirectory() as folder:
        skills, old, new, cold = (Path(folder, name) for name in ("skills", "old", "new", "cold"))
        sides = {old: release_in(Path(folder, "release")), new: ROOT}
        write_out(corpus, skills)
        for hub, source in sides.items():
            cost_of(source, "init", hub)
        imports = {hub: cost_of(source, "--hub", hub, "import", skills) for hub, source in sides.items()}
        yield compared(f"import of {len(corpus):,} skills", imports[new], imports[old])
        shutil.copytree(new, cold, ignore=lambda parent, _: ["memo"] if parent.endswith("/.git/hugskill") else [])
        # The last line of `import` names the Proposal.
        names = {hub: cost.output.split()[-1] for hub, cost in imports.items()}
        then, now = (cost_of(source, "--hub", hub, "approve", names[hub], "--yes") for hub, source in sides.items())
        yield compared("approve --yes", now, then)
        now = cost_of(ROOT, "--hub", cold, "approve", names[new], "--yes")
        yield compared("approve --yes with no memo, as in a teammate's clone", now, then)
        was, merged, merged_anew = (Repo(hub).entries("main", "library/skills/") for hub in (old, new, cold))
        is_same = was == merged == merged_anew
        yield Figure("Skills merged", f"{len(merged):,}", "the same files as in the release", is_same)
