"""What several Runs' texts have in common: a command, a query, a prompt or an outline, with gaps for what varies."""

import re
from collections import Counter
from collections.abc import Sequence
from shlex import quote

from hugskill.lessons.playbooks.jobs import SHARED
from hugskill.shell.command import is_option
from hugskill.text import one_line

GAP, TOPIC, DATE = "…", "<topic>", "<date>"
Argv = tuple[str, ...]

_WORD = re.compile(r"<date>|[^\W_]+(?:['’]\w+)?")
_DATE = re.compile(r"(?<!\d)20\d\d(?:[-_./]?W?\d\d){0,2}(?!\d)")
_HEADING = re.compile(r"(?m)^\+?(#{1,3}) +(.+?)\s*$")
_READ = 2000
_NEARLY_ALL = 0.85


def shared_text(texts: Sequence[tuple[str, str]]) -> str:
    """Return the most typical of some texts, with a gap for the words that few of the others have.

    Each text comes from one Run, with that Run's request. A gap that the request filled is written as `<topic>`.
    """
    dated = [(_DATE.sub(DATE, text[:_READ]), request) for text, request in texts]
    words = [set(_WORD.findall(text.lower())) for text, _ in dated]
    uses = Counter(word for each in words for word in each)
    usual = {word for word, runs in uses.items() if runs >= SHARED * len(texts)} | {DATE}
    _, (best, request) = max(
        zip(words, dated, strict=True), key=lambda one: (len(one[0] & usual), -len(one[0] - usual))
    )
    asked = set(_WORD.findall(request.lower()))
    text = _WORD.sub(
        lambda word: word[0] if word[0].lower() in usual else TOPIC if word[0].lower() in asked else GAP, best
    )
    return re.sub(rf"({GAP}|{TOPIC})(?:[\s.,:_-]*\1)+", r"\1", " ".join(text.split()))


def shared_command(runs: Sequence[Sequence[Argv]]) -> str:
    """Return a command as most Runs gave it. Options that few gave are left out, and values that vary get a name."""
    uses = Counter(key for lines in runs for key in {_key(word) for argv in lines for word in argv})
    usual = {key for key, times in uses.items() if times >= SHARED * len(runs)}

    def merit(argv: Argv) -> tuple[int, int]:
        keys = set(map(_key, argv))
        return len(keys & usual), -len(keys - usual)

    typical = [max(lines, key=merit) for lines in runs]
    best, words = max(typical, key=lambda argv: (merit(argv), typical.count(argv))), list[str]()
    for before, word in zip(("", *best), best, strict=False):
        option = word if is_option(word) else before if is_option(before) and "=" not in before else ""
        if not option or _key(option) in usual or _key(word) in usual:
            words.append(_spelled(word, option, typical))
    return " ".join(word for at, word in enumerate(words) if not (at and word == words[at - 1] and word[0] == "<"))


def _key(word: str) -> str:
    return re.sub(r"\d+", "0", word.partition("=")[0] if is_option(word) else word)


def _spelled(word: str, option: str, typical: list[Argv]) -> str:
    """Return one word of a command as it is, if the Runs agree on it, and else with a name for what varies."""
    is_a_file = bool(re.fullmatch(r"[\w./~-]+\.\w{1,5}", word)) and ".." not in word
    share = sum(word in argv for argv in typical) / len(typical)
    is_a_list = bool(option) and bool(re.fullmatch(r"[A-Za-z]+(?:,[A-Za-z]+)+", word))
    if share >= (_NEARLY_ALL if is_a_file else SHARED) or is_a_list or re.fullmatch(r"-\d+", word):
        return word if re.fullmatch(r"[\w@%+=:,./~^*{}$-]+", word) else quote(word) if len(word) < 120 else "<text>"
    if is_option(word):
        name, equals, _ = word.partition("=")
        return f"{name}=<value>" if equals else word
    alike = sum(any(_key(other) == _key(word) for other in argv) for argv in typical)
    if alike >= SHARED * len(typical) and re.search(r"\d", word) and " " not in word:
        versions = re.sub(r"\d+(?:\.\d+)+", "<version>", _DATE.sub(DATE, word))
        return re.sub(r"\d+", "<number>", versions)
    if option.startswith("--") and all(argv[-1] != option for argv in typical):
        return f"<{option.lstrip('-')}>"
    return "<path>" if is_a_file else "<text>" if " " in word else "<name>"


def shared_outline(documents: Sequence[tuple[str, str]]) -> list[str]:
    """Return the headings that most of the documents have, in the order of the latest. Each comes with its request."""
    headings = [
        [one_line(f"{marks} {_DATE.sub(DATE, title)}", 80) for marks, title in _HEADING.findall(text)]
        for text, _ in documents
    ]
    uses = Counter(key for each in headings for key in {_key(heading).lower() for heading in each})
    shared = [[one for one in each if uses[_key(one).lower()] >= SHARED * len(documents)] for each in headings]
    outline = list(dict.fromkeys(max(reversed(shared), key=lambda each: len(set(each)))))
    titles = [(each[0], request) for each, (_, request) in zip(headings, documents, strict=True) if each]
    if outline and not outline[0].startswith("# ") and all(title.startswith("# ") for title, _ in titles):
        return [shared_text(titles), *outline]
    return outline
