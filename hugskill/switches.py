"""The switches for what hugskill does unasked. They are in git's config, so no branch and no clone can set them."""

import os

from hugskill.git.repository import GitError, Repo

ALL_OFF = "HUGSKILL_BACKGROUND"
AUTO_LEARN, AUTO_FETCH, NOTIFY = "autoLearn", "autoFetch", "notify"
AUTO_MODEL, AUTO_SHARE = "autoModel", "autoShareCounts"
"""These two send something off the machine, so they are off until a person switches them on."""


def is_on(repo: Repo, switch: str) -> bool:
    """Say whether a switch is on in a hub's clone."""
    if switch != NOTIFY and os.environ.get(ALL_OFF, "").lower() in ("off", "0", "false", "no"):
        return False
    default = f"--default={switch not in (AUTO_MODEL, AUTO_SHARE)}"
    try:
        return repo.run("config", "--type=bool", default, "--get", f"hugskill.{switch}").strip() == b"true"
    except GitError:
        # Whoever set it to something that git cannot read did not want the default.
        return False
