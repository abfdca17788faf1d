"""A stand-in for GitHub: a bare repository, and the part of the REST API that hugskill asks `gh` for."""

import json
import re
import tempfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from hugskill import Hub
from tests.support import git, write_tree

HOST = "github.localhost"
URL = f"https://{HOST}/team/hub.git"
PROTECTION = """#!/bin/sh
grep -q ' refs/heads/main$' && echo 'error: GH006: Protected branch update failed for refs/heads/main.' && exit 1
exit 0
"""


class GitHub(ThreadingHTTPServer):
    def __init__(self, bare):
        super().__init__(("127.0.0.1", 0), Api)
        self.bare, self.pulls, self.fault, self.methods = bare, [], None, {"merge", "squash", "rebase"}

    def protect(self):
        write_tree(self.bare, {"hooks/pre-receive": PROTECTION}).joinpath("hooks/pre-receive").chmod(0o755)

    def clone(self, name):
        git(".", "clone", "-q", URL, name)
        git(name, "config", "user.name", name)
        git(name, "config", "user.email", f"{name}@example.com")
        return Hub(name)

    def open(self, title, body, head, base="main", repository=1):
        number = len(self.pulls) + 1
        self.pulls.append(
            {
                "number": number,
                "html_url": f"https://{HOST}/team/hub/pull/{number}",
                "title": title,
                "body": body,
                "head": {"ref": head, "repo": {"id": repository}},
                "base": {"ref": base, "repo": {"id": 1}},
                "state": "open",
                "merged_at": None,
                "talk": [],
                "reviews": [],
                "updated_at": "2026-03-01T00:00:00Z",
            }
        )
        return self.pull(number)

    def pull(self, number):
        pull = self.pulls[int(number) - 1]
        if pull["state"] == "open":
            pull["head"]["sha"] = git(self.bare, "rev-parse", pull["head"]["ref"])
            git(self.bare, "update-ref", f"refs/pull/{number}/head", pull["head"]["sha"])
        return pull

    def close(self, number, comment=None, delete=True):
        pull = self.pull(number)
        pull["talk"] += [{"user": {"login": "maintainer"}, "body": comment}] * bool(comment)
        pull |= {"state": "closed", "closed_at": "2026-03-02T00:00:00Z", "updated_at": "2026-03-02T00:00:00Z"}
        if delete:
            git(self.bare, "branch", "-D", pull["head"]["ref"])

    def merge(self, number, method, message=None):
        """With GitHub's default messages, unless one is given."""
        pull, work = self.pull(number), tempfile.mkdtemp(dir=".")
        head, title = pull["head"]["sha"], pull["title"]
        git(".", "clone", "-q", self.bare, work)
        if method == "merge":
            default = f"Merge pull request #{number} from team/{pull['head']['ref']}\n\n{title}"
            git(work, "merge", "-q", "--no-ff", "-m", message or default, head)
        elif method == "squash":
            listing = git(work, "log", "--reverse", "--format=* %B", f"main..{head}")
            git(work, "merge", "-q", "--squash", head)
            git(
                work,
                "commit",
                "-qm",
                message or f"{title} (#{number})\n\n{listing}\n\n---------\n\nCo-authored-by: a <a@b>",
            )
        else:
            git(work, "config", "user.name", "GitHub")
            git(work, "cherry-pick", f"main..{head}")
        git(self.bare, "fetch", "-q", Path(work).absolute(), "main:main")
        self.close(number)
        pull["merged_at"] = pull["closed_at"]
        return git(self.bare, "rev-parse", "main")

    def answer(self, method, path, query, body):
        number, _, rest = path.partition("/")[2].partition("/")
        match method, path.partition("/")[0], bool(number), rest:
            case "GET", "", _, _:
                keys = {"merge": "allow_merge_commit", "squash": "allow_squash_merge", "rebase": "allow_rebase_merge"}
                return 200, {key: name in self.methods for name, key in keys.items()}
            case "GET", "pulls", False, _:
                pulls = (self.pull(pull["number"]) for pull in self.pulls)
                found = (pull for pull in pulls if query["state"] in ("all", pull["state"]))
                found = [pull for pull in found if query.get("head") in (None, f"team:{pull['head']['ref']}")]
                return 200, sorted(found, key=lambda pull: pull["updated_at"], reverse=True)
            case "POST", "pulls", False, _:
                return (201, self.open(**body)) if len(body["body"]) <= 65536 else (422, {"message": "Too long"})
            case "PATCH", "pulls", True, "":
                self.close(number, delete=False) if body.get("state") == "closed" else self.pull(number).update(body)
                return 200, self.pull(number)
            case "POST", "pulls", True, "reviews":
                self.pull(number)["reviews"].append(body["event"])
                return 200, {}
            case "PUT", "pulls", True, "merge":
                if body["sha"] != self.pull(number)["head"]["sha"] or body["merge_method"] not in self.methods:
                    return 405, {"message": "Not mergeable"}
                return 200, {"sha": self.merge(number, body["merge_method"])}
            case "GET", "issues", True, "":
                return 200, {"closed_by": {"login": "maintainer"}, "comments": len(self.pull(number)["talk"])}
            case _, "issues", True, "comments":
                self.pull(number)["talk"] += [{"user": {"login": "maintainer"}, **body}] * (method == "POST")
                return 200, self.pull(number)["talk"]
        return 404, {"message": "Not Found"}


class Api(BaseHTTPRequestHandler):
    def serve(self):
        url, headers = urlsplit(self.path), {}
        body = json.loads(self.rfile.read(int(self.headers.get("content-length") or 0)) or self.chunks() or "{}")
        if url.hostname != f"api.{HOST}" or self.headers["authorization"] != "token made-up":
            status, reply = 401, {"message": "Bad credentials"}
        elif self.server.fault and self.server.fault[0] == self.command:
            _, status, reply, headers = self.server.fault
        else:
            path = re.sub("^/repos/team/hub/?", "", url.path)
            status, reply = self.server.answer(self.command, path, dict(parse_qsl(url.query)), body)
        self.send_response(status)
        for name, value in {"content-type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST = do_PATCH = do_PUT = serve

    def chunks(self):
        data = b""
        while self.headers.get("transfer-encoding") and (size := int(self.rfile.readline(), 16)):
            data += self.rfile.read(size + 2)[:-2]
        return data

    def log_message(self, *_):
        pass
