"""The GitHub workflows that `init` writes."""

import json
import re
from collections.abc import Iterable
from importlib import metadata, resources
from pathlib import Path
from urllib.parse import unquote, urlsplit

from hugskill.errors import BadInput
from hugskill.git.repository import File, Repo
from hugskill.github.api import Repository

NAMES = ("check", "learn", "drift", "replay")
UNKNOWN = "your_org/hugskill@main"


def action_in_use() -> str:
    """Return the repository and commit that this hugskill was installed from, if that is on GitHub."""
    try:
        source = json.loads(metadata.distribution("hugskill").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return UNKNOWN
    url, commit = source.get("url", ""), source.get("vcs_info", {}).get("commit_id")
    folder = Path(unquote(urlsplit(url).path))
    if url.startswith("file:") and (folder / "action.yml").is_file() and (clone := Repo.around(folder)):
        url, commit = clone.remote_url() or "", clone.resolve("@{upstream}")
    found = Repository.at(url)
    return f"{found.owner}/{found.name}@{commit}" if found and found.host == "github.com" and commit else UNKNOWN


def workflow_files(names: Iterable[str], action: str) -> dict[str, File]:
    """Return these workflows by their paths, each using this action."""
    if not re.fullmatch(r"[\w.-]+/[\w./-]+@[\w./-]+|\./[\w./-]*", action):
        raise BadInput(f"{action} does not name an action.", "Write it as OWNER/REPO@REF.")
    files = {}
    for name in names:
        if name not in NAMES:
            raise BadInput(f"There is no workflow called {name}.", f"Use one of: {', '.join(NAMES)}.")
        text = (resources.files("hugskill.github") / "templates" / f"{name}.yml").read_text("utf-8")
        files[f".github/workflows/hugskill-{name}.yml"] = File(text.replace(UNKNOWN, action).encode())
    return files
