"""The addresses that a command fetches, or sends to."""

import re

from hugskill.shell.arguments import Arguments
from hugskill.shell.command import Command
from hugskill.shell.inline_code import code_of

CURL = (
    "-A -b -c -C -d -D -e -E -F -H -K -m -o -r -T -u -U -w -x -X -y -Y -z --cacert --capath --cert --config"
    " --connect-timeout --connect-to --continue-at --cookie --cookie-jar --data --data-ascii --data-binary --data-raw"
    " --data-urlencode --dump-header --form --form-string --header --interface --json --key --limit-rate --max-filesize"
    " --max-redirs --max-time --netrc-file --noproxy --oauth2-bearer --output --output-dir --proto --proxy --range"
    " --referer --request --resolve --retry --retry-delay --retry-max-time --stderr --trace --unix-socket"
    " --upload-file --url --user --user-agent --write-out"
)
WGET = (
    "-a -A -D -e -i -l -o -O -P -R -t -T -U -w --accept --body-data --body-file --directory-prefix --header"
    " --input-file --level --method --output-document --output-file --password --post-data --post-file --referer"
    " --timeout --tries --user --user-agent"
)
"""The options of each that take a value."""
_ONE_ADDRESS = frozenset("aria2c axel curlie http https httpie links lynx nc ncat telnet w3m xh xhs".split())
_INSTALLERS = frozenset("bun cargo deno gem npm npx pip pip3 pipx pnpm uv uvx yarn".split())
_URL = r"[A-Za-z][\w+.-]*://[^\s'\"`<>]+"
_REQUEST = r"""\b(?:fetch|get|post|put|Request|urlopen|urlretrieve)\(\s*f?['"`](https?://[^'"`\s]+)"""


def addresses_of(command: Command) -> list[str]:
    """Return the addresses that a command goes to, as written. One that the line does not show is `$`."""
    program = command.program
    if program in ("curl", "wget"):
        args = Arguments(command.args, CURL if program == "curl" else WGET)
        # A number is the value of an option that is not listed.
        named = [word for word in args.operands if not word.replace(".", "", 1).isdigit()]
        named += args.values("--url --proxy -x" if program == "curl" else "")
        is_hidden = args.has("-K --config" if program == "curl" else "-i --input-file")
        return [*named, *(["$"] if is_hidden or (not named and "xargs" in command.via) else [])]
    urls = [word for word in (word.rpartition("=")[2] if word[:1] == "-" else word for word in command.args) if word]
    urls = [word for word in urls if re.fullmatch(_URL, word)]
    if program in _ONE_ADDRESS:
        bare = [word for word in command.operands if not re.fullmatch(r"[A-Z]+|\d+", word)]
        return urls[:1] or [f"localhost{word}" if word.startswith(":") else word for word in bare[:1]]
    if program == "git":
        is_remote = not {"clone", "fetch", "ls-remote", "pull", "push", "submodule"}.isdisjoint(command.operands[:3])
        return [*urls, *(word for word in command.operands if re.match(r"\w+@[\w.-]+:", word))] if is_remote else []
    if program in _INSTALLERS or command.args[:2] == ("-m", "pip"):
        return urls
    return re.findall(_REQUEST, code) if (code := code_of(command)) else []


def domain_of(address: str) -> str:
    """Return the host of an address in lower case: "" for a local file, and `$` where a variable hides it."""
    scheme = re.match(r"(?:([A-Za-z][\w+.-]*):)?//", address := address.strip())
    if address.lower().startswith(("file:", "about:", "data:")):
        return ""
    authority = re.split(r"[/?#]", address[scheme.end() if scheme else 0 :])[0]
    # Browsers end the host at a backslash and curl does not, so nothing can be said of one.
    if "\\" in authority:
        return "$"
    host = authority.rpartition("@")[2]
    host = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    return "$" if re.search(r"[$`{]", host) else host.lower().rstrip(".")
