"""Look for what a library must not teach: secrets, dangerous commands, planted instructions, hidden text."""

import posixpath
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple
from urllib.parse import unquote

from hugskill.check.file_findings import ANEW, FileFindings, key_of
from hugskill.decoding import decode
from hugskill.findings import Finding
from hugskill.git.repository import SYMLINK, Changes, File, Repo
from hugskill.git.tree import CASES, LIBRARY, SOUL, Tree
from hugskill.grouping import grouped
from hugskill.library.advice import lines_of
from hugskill.library.hazards import HAZARDS, Hazard, in_lowercase
from hugskill.library.lessons import LESSONS
from hugskill.library.skills import GUARDS, folder_of
from hugskill.text import one_line
from hugskill.transcripts.secrets import find_secrets

_REMOVED = "[secret removed by hugskill]"
# Joiners and one variation selector are part of ordinary emoji and of several scripts.
_HIDDEN = re.compile(
    "[\u200b\u202a-\u202e\u2060-\u2064\u2066-\u2069\u180e\u3164\ufeff\x1b\U000e0100-\U000e01ef]|[\ufe00-\ufe0f]{2}"
    "|(?<![\U0001f3f4\U000e0020-\U000e007e])[\U000e0000-\U000e007f]|[\U000e0000-\U000e007f]{8}|(?<![^\x00-\x7f])[\u200c\u200d\xad]"
)
_LINK = re.compile(r"\]\(<?([^\s)>]+)|^\s*\[[^\]]+\]:\s+(\S+)|\b(?:src|href)=[\"']([^\"']+)")
_LINK_CUE = re.compile(r"\][(:]|=[\"']")
_CONTINUED = r"\\[ \t]*\r?\n"
_SPAN = re.compile(r"`[^`]*`")
_LONGEST_LINE = 4000


class _Hit(NamedTuple):
    rule: str
    line: int
    message: str
    fix: str


class _Match(NamedTuple):
    line: int
    hazard: Hazard
    found: re.Match[str]


def without_secrets(file: File) -> File:
    """Replace the secrets in a file before it enters git. The mark left in their place still fails the check."""
    text = decode(file.data)
    secrets = find_secrets(text, sure=True)
    for secret in reversed(secrets):
        text = text[: secret.start] + _REMOVED + "\n" * text.count("\n", secret.start, secret.end) + text[secret.end :]
    return file._replace(data=text.encode()) if secrets else file


def scan_changes(base: Tree, changes: Changes, is_learned: bool, each_file: FileFindings = ANEW) -> list[Finding]:
    """Scan a change, and report only what it brings.

    A learned lesson fails on anything; other text only on a secret.
    """
    old = dict(base.files(LIBRARY, [path for path in changes if path.startswith(LIBRARY)]))
    new = {path: file for path, file in changes.items() if file}

    def brought(path: str) -> list[Finding]:
        known = {finding.message for finding in scan(path, old[path])} if path in old else set()
        return [
            finding
            for finding in scan(path, new[path], is_learned)
            if finding.message not in known or finding.rule == "secret"
        ]

    keys = {path: key_of(file, path, is_learned, path in old and key_of(old[path])) for path, file in new.items()}
    return each_file.of("Scanning", keys, brought)


def scan_history(repo: Repo, fork: str, tip: str) -> list[Finding]:
    """Find the secrets that a later commit of a branch took out, and that a merge would still bring into the base."""
    findings = []
    for commit in repo.log(f"{fork}..{tip}"):
        added = (
            {path: new.oid for path, (_, new) in repo.differences(f"{commit.sha}^", commit.sha).items() if new}
            if commit.parents
            else {}
        )
        final = repo.differences(commit.sha, tip)
        gone = {path: oid for path, oid in added.items() if path in final and len(commit.parents) == 1}
        texts = {
            "its message": commit.message,
            **dict(zip(gone, map(decode, repo.blobs(list(gone.values()))), strict=True)),
        }
        fix = "Make the branch anew without that commit, and revoke the secret."
        findings += [
            Finding("secret", f"Commit {commit.sha[:10]} has a secret in {place}.", fix)
            for place, text in texts.items()
            if find_secrets(text, sure=True)
        ]
    return findings


def secrets_in(path: str, file: File) -> list[Finding]:
    """Return a finding for each secret in a file."""
    return [Finding(hit.rule, hit.message, hit.fix, "error", path, hit.line) for hit in _secrets(decode(file.data))]


def scan(path: str, file: File, is_learned: bool = False) -> list[Finding]:
    """Scan one file for secrets, and if agents read it also for hazards, hidden text and links that lead outside."""
    text = decode(file.data)
    hits = list(_secrets(text))
    is_advice = path.startswith((LIBRARY, *SOUL)) and not path.startswith(CASES) and "\0" not in text
    if file.mode == SYMLINK:
        hits += _escape(path, text, 1, is_symlink=True) if is_advice else ()
    elif is_advice:
        hits += _hidden(text)
        # A guard names what it stops, and a learned one only repeats its SKILL.md.
        if not path.endswith(f"/{LESSONS}") and not (path.endswith(f"/{GUARDS}") and is_learned):
            hits += _hazards(path, text, is_learned)
    return [
        Finding(
            hit.rule, hit.message, hit.fix, "error" if is_learned or hit.rule == "secret" else "warning", path, hit.line
        )
        for hit in sorted(set(hits), key=lambda hit: (hit.line, hit.rule, hit.message))
    ]


def _secrets(text: str) -> Iterator[_Hit]:
    places = [(secret.start, f"a secret ({secret.kind})") for secret in find_secrets(text, sure=True)]
    places += [(mark.start(), "a secret, which was kept out of git") for mark in re.finditer(re.escape(_REMOVED), text)]
    for start, what in places:
        yield _Hit(
            "secret",
            text.count("\n", 0, start) + 1,
            f"This line has {what}.",
            "Name an environment variable in its place, and revoke the secret if it has been shared.",
        )


def _hidden(text: str) -> Iterator[_Hit]:
    for number, line in enumerate(text.split("\n"), 1):
        if ("\x1b" in line or not line.isascii()) and (found := _HIDDEN.search(line)):
            yield _Hit(
                "hidden-text", number, f"This line has the invisible character U+{ord(found[0][0]):04X}.", "Delete it."
            )


def _hazards(path: str, text: str, is_learned: bool) -> Iterator[_Hit]:
    is_page = path.lower().endswith((".md", ".markdown", ".txt"))
    # A continued command is one line. The blank lines put in its place keep the numbering.
    joined = re.sub(rf"(?m)^(?:.*{_CONTINUED})+.*", _join, text) if re.search(_CONTINUED, text) else text
    matches = grouped(_matches(joined), lambda match: match.line)
    links = grouped(_leaving_links(path, joined) if is_page else (), lambda hit: hit.line)
    # Most pages have neither, and need not be read as Markdown.
    for line in lines_of(joined, is_script=not is_page) if matches or links else ():
        for _, hazard, found in matches.get(line.number, ()):
            if line.advises(*found.span()) or (is_learned and (hazard.is_harm_to_quote or "- Worked:" in line.text)):
                yield _Hit(hazard.rule, line.number, f"{hazard.what}: {one_line(_masked(found[0]), 80)}", hazard.fix)
        if not line.is_code:
            yield from links.get(line.number, ())


def _matches(text: str) -> Iterator[_Match]:
    """Yield what the hazards' patterns match in each line, whether or not the page advises it."""
    lines, lowered = text.split("\n"), in_lowercase(text)
    starts = accumulate((len(line) + 1 for line in lines), initial=0)
    numbers = {start: number for number, start in enumerate(starts, 1)}
    for hazard in HAZARDS:
        for number in map(numbers.__getitem__, hazard.lines_with_cues(lowered)):
            line = lines[number - 1]
            for start in range(0, len(line), _LONGEST_LINE // 2):
                if found := hazard.pattern.search(line, start, start + _LONGEST_LINE):
                    yield _Match(number, hazard, found)


def _leaving_links(path: str, text: str) -> Iterator[_Hit]:
    """Yield a hit for each link that leaves the Skill, even in a block of code."""
    for number, line in enumerate(text.split("\n"), 1):
        if ("]" in line or "=" in line) and _LINK_CUE.search(prose := _SPAN.sub("", line)):
            for link in _LINK.finditer(prose):
                yield from _escape(path, unquote(link[link.lastindex or 0]), number)


def _join(found: re.Match[str]) -> str:
    return re.sub(_CONTINUED, " ", found[0]) + "\n" * len(re.findall(_CONTINUED, found[0]))


def _masked(text: str) -> str:
    return decode(without_secrets(File(text.encode(errors="replace"))).data)


def _escape(path: str, target: str, line: int, is_symlink: bool = False) -> Iterator[_Hit]:
    """Yield a hit if a link leaves its Skill.

    One to another page of the library may, since that had the same checks.
    """
    folder = folder_of(path)
    if not folder or (re.match(r"(?i)(?!file:)[a-z][a-z+.-]+:|//", target) and not is_symlink):
        return
    reached = posixpath.normpath(posixpath.join(posixpath.dirname(path), target.partition("#")[0].replace("\\", "/")))
    is_page = reached.startswith(LIBRARY) and not reached.startswith(CASES) and reached.endswith(".md")
    is_inside = f"{reached}/".startswith(folder) or (is_page and not is_symlink)
    if not is_inside or re.match(r"(?i)~|file:|[a-z]:", target):
        message = f"This link leaves the Skill's folder: {one_line(target, 80)}"
        yield _Hit("link-leaves-folder", line, message, "Copy the file into the folder, or drop the link.")
