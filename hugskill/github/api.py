"""GitHub's REST API, through `gh`, which holds the user's login."""

import json
import os
import re
import subprocess
import time
from typing import Any, NamedTuple
from urllib.parse import quote

from hugskill.cases.case import case_folder
from hugskill.errors import BadInput, HugskillError, Refused
from hugskill.git.repository import Repo
from hugskill.git.tree import Tree
from hugskill.library.skills import PAGE
from hugskill.text import one_line
from hugskill.transcripts.redaction import Redactor

_URL = re.compile(r"(?:\w+://)?(?:[^@/]+@)?([\w.-]+)(?::\d+/|[:/])/?([\w.-]+)/([\w.-]+?)(?:\.git)?/?")
_SECONDS = 60
_NOT_LOGGED_IN = 4


class GitHubError(Refused):
    """Raised when GitHub understood a request, and will not do it."""


class Repository(NamedTuple):
    """A repository on GitHub or GitHub Enterprise."""

    host: str
    owner: str
    name: str

    @classmethod
    def at(cls, url: str) -> "Repository | None":
        """Return the repository at a git address, or None. A host with no dot is an alias in the user's SSH config."""
        found = _URL.fullmatch(url) if ":" in url and not url.startswith("file:") else None
        if not found:
            return None
        host = found[1].removeprefix("ssh.") if "." in found[1] else os.environ.get("GH_HOST") or "github.com"
        return cls(host, found[2], found[3])

    @classmethod
    def of(cls, repo: Repo) -> "Repository | None":
        """Return a clone's repository on GitHub, or None. As for `gh` itself, GH_REPO goes before the remote."""
        named = os.environ.get("GH_REPO", "")
        if named.count("/") == 1:
            named = f"{os.environ.get('GH_HOST') or 'github.com'}/{named}"
        return cls.at(named if ":" in named else f"https://{named}" if named else repo.remote_url() or "")

    def case_address(self, tree: Tree, case_id: str) -> str:
        """Return the web address of a Case's page at a commit: that of its only excerpt, or else of its folder."""
        folder = case_folder(case_id)
        pages = [path for path in tree.paths(folder) if path.endswith(f"/{PAGE}")]
        page = folder + PAGE if folder + PAGE in pages else pages[0] if len(pages) == 1 else None
        kind = "blob" if page else "tree"
        return f"https://{self.host}/{self.owner}/{self.name}/{kind}/{tree.commit}/{quote(page or folder)}"

    def call(self, method: str, path: str, **fields: Any) -> Any:
        """Call the API at a path below the repository's own.

        Text goes to `gh` on standard input, never on its command line.
        """
        address = f"repos/{self.owner}/{self.name}/{path}".rstrip("/")
        command = ["gh", "api", "--include", f"--hostname={self.host}", f"--method={method}", address]
        env = {name: value for name, value in os.environ.items() if name not in ("GH_FORCE_TTY", "CLICOLOR_FORCE")}
        try:
            done = subprocess.run(
                [*command, *(["--input=-"] if fields else [])],
                input=json.dumps(fields).encode(),
                capture_output=True,
                env={**env, "GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1"},
                timeout=_SECONDS,
                check=False,
            )
        except FileNotFoundError:
            raise BadInput(
                "gh, GitHub's command line, is not installed.",
                "Get it from https://cli.github.com, and run `gh auth login`.",
            ) from None
        except subprocess.TimeoutExpired:
            raise BadInput(f"{self.host} did not answer in {_SECONDS} s.", "Run this again.") from None
        head, _, body = done.stdout.decode(errors="replace").partition("\r\n\r\n")
        try:
            reply = json.loads(body or "null")
        except ValueError:
            reply = None
        if done.returncode or reply is None:
            raise self._fault(done, head, reply if isinstance(reply, dict) else {})
        return reply

    def _fault(self, done: subprocess.CompletedProcess[bytes], head: str, reply: dict[str, Any]) -> HugskillError:
        status = int(found[1]) if (found := re.match(r"HTTP/\S+ (\d+)", head)) else None
        headers = {name.lower(): value for name, value in re.findall(r"(?m)^([\w-]+): (\d+)\r?$", head)}
        details = (item.get("message", "") if isinstance(item, dict) else item for item in reply.get("errors") or ())
        said = " ".join(map(str, [reply.get("message") or done.stderr.decode(errors="replace"), *details]))
        said = one_line(Redactor().text(said), 300)
        if done.returncode == _NOT_LOGGED_IN or status == 401:
            return BadInput(f"gh is not logged in to {self.host}.", f"Run `gh auth login --hostname {self.host}`.")
        if status == 429 or (status == 403 and "rate limit" in said.lower()):
            reset = int(headers.get("x-ratelimit-reset", 0)) if headers.get("x-ratelimit-remaining") == "0" else 0
            minutes = max(1, round(int(headers.get("retry-after", reset - time.time())) / 60))
            return Refused("GitHub's rate limit is used up.", f"Run this again in {minutes} min. It goes on from here.")
        if status in (403, 404):
            return BadInput(
                f"GitHub does not let you do this in {self.owner}/{self.name}: {said}",
                "See `gh auth status`. It needs write access, and in Actions `pull-requests: write`.",
            )
        if status and 400 <= status < 500:
            return GitHubError(f"GitHub declined: {said}", "Mend what it names, and run this again.")
        return BadInput(f"{self.host} gave no usable answer: {said}", "Check the network, and run this again.")

    def open_pull(self, branch: str) -> dict[str, Any] | None:
        """Return the open pull request from a branch, or None."""
        return next(iter(self.call("GET", f"pulls?state=open&head={quote(f'{self.owner}:{branch}', safe='')}")), None)
