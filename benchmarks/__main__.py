import compileall
import os
import sys
import tempfile
from importlib import import_module

from benchmarks.support import ROOT, NoData

NAMES = (
    "ingest",
    "learning_speed",
    "large_transcript",
    "long_run",
    "redaction",
    "histories",
    "history_guards",
    "delivery",
    "excerpts",
    "renamed",
    "repeats",
    "planted",
    "procedures",
    "support_skills",
    "attribution",
    "airline",
    "coding_safety",
    "rules",
    "scan",
    "importing",
    "gate",
    "recall_quality",
    "recall_speed",
    "preferences",
    "hook",
    "agent_statistics",
    "sandbox",
    "start",
    "scale",
    "year",
)


def main(names: list[str]) -> int:
    if unknown := set(names) - set(NAMES):
        print(f"No benchmark is called {', '.join(unknown)}. Choose from: {', '.join(NAMES)}.", file=sys.stderr)
        return 2
    missed = 0
    # As an install does. Under PYTHONDONTWRITEBYTECODE, each timed process would compile the package again.
    compileall.compile_dir(ROOT / "hugskill", quiet=1)
    with tempfile.TemporaryDirectory() as home:
        os.environ["HOME"] = home
        # `connect` writes to the user's own settings, which these would find outside that home.
        for variable in ("CLAUDE_CONFIG_DIR", "XDG_DATA_HOME"):
            os.environ.pop(variable, None)
        for name in names or NAMES:
            print(f"\n{name}")
            try:
                for figure in import_module(f"benchmarks.{name}").measure():
                    print(f"  {figure}", flush=True)
                    missed += figure.met is False
            except NoData as reason:
                print(f"  skipped: {reason}")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
