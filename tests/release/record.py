"""Store the surface of a release, and a hub that it wrote. Run it once, with that release installed."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from hugskill import Hub
from tests.release import history, surface
from tests.support import write_runs

HERE = Path(__file__).absolute().parent


def write_hub():
    hub = Hub("stored")
    hub.init()
    hub.ingest([write_runs(history.runs()), history.session().save("session.jsonl")])
    hub.remember("I prefer short commit subjects")
    while undecided := [one for one in hub.learn().proposals if one[1].lessons[0].project != history.FATES["open"]]:
        for report, draft in undecided:
            if draft.lessons[0].project == history.FATES["merged"]:
                hub.approve(report.proposal.id)
            else:
                hub.reject(report.proposal.id, "Not wanted")
    subprocess.run(["git", "-C", "stored", "bundle", "create", "-q", HERE / "format-1.bundle", "--all"], check=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HOME"] = folder
        os.chdir(folder)
        Path(".gitconfig").write_text("[user]\nname = Tester\nemail = tester@example.com\n")
        parts = (surface.methods, surface.attributes, surface.commands, surface.json_keys)
        rows = [
            f' "{part.__name__}": {{\n'
            + ",\n".join(f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in part().items())
            + "\n }"
            for part in parts
        ]
        (HERE / "surface.json").write_text("{\n" + ",\n".join(rows) + "\n}\n")
        write_hub()
