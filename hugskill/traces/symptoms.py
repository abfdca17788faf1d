"""What a failed call said went wrong, in a form that is the same each time it happens."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from typing import Any

from hugskill.runs import CLIPPED
from hugskill.text import as_text, parsed, printable

_ERROR_KEYS = ("error", "errors", "message", "msg", "detail", "reason", "stderr", "stdout", "output", "text", "content")
_CAUSE = re.compile(
    r"(?i)\b(?:not found|no such|no \w+ named|no rule to|not (?:set|installed|recognized|defined|allowed|supported)"
    r"|can(?:not|'t)|could(?: not|n't)|unable to|does(?: not|n't) exist|denied|refused|invalid|unknown|unrecognized"
    r"|unsupported|missing|required|requires|must|already|timed out)\b"
)
_ERROR = re.compile(r"(?i)(?:error|exception)\b|\b(?:fatal|panic|err!|failed|failure)")
_EXCEPTION = re.compile(r"(?:E +)?[A-Za-z_][\w.]*(?:: .*)?")
_FILLER = re.compile(
    r"(?i)(?:error:? *)?(?:exit (?:code|status):? *-?\d+|command (?:failed|exited) with .*|error)\.?$|usage:|\W*$"
    r"|(?:\w+ )?warn|(?:hint|note|help|info)\b|.*warning:|at \S.*:\d+|make(?:\[\d+\])?: \*\*\* \[|> |\$ |\+ "
)
_TEST_REPORT = re.compile(
    r"\b[1-9]\d* (?:tests? |specs? )?(?:failed|failing|failures?)\b|^\W*FAIL(?:ED|URES)?\b|\[FAIL\]|^not ok \d"
    r"|Assertion(?:Error|Failed)|assertion .{0,20}failed|Failures: [1-9]|\bfailures=\d|\d+ passed, [1-9]",
    re.MULTILINE,
)
_BROKEN_CODE = re.compile(
    r"\b(?:Syntax|Indentation|Name|Reference)Error\b|^\S+[:(]\d+[:,]\d+\)?:? (?:.{0,12}error|[A-Z]+\d+\b)|^error\[",
    re.MULTILINE,
)
_LINE_AND_COLUMN = re.compile(r"[:(]\d+[:,]\d")
_OUTAGE = re.compile(
    r"(?i)rate[ _-]limit|ratelimit(?:ed|error|exceeded)"
    r"|rate exceeded|request rate|slow ?down|throttl|too many (?:requests|clients|connections)"
    r"|service unavailable|code = unavailable|bad gateway|gateway time|internal server error|overloaded"
    r"|temporarily|temporary (?:failure|error|problem|issue|outage)"
    r"|(?:try again|retry) (?:later|shortly|in \d|after \d)|connection reset|econnreset|etimedout|hung up unexpectedly"
    r"|(?:http|status|code|error)\W{0,3}(?:429|50[0234])\b|no healthy|circuit breaker|(?:an|ongoing)"
    r" (?:incident|outage)"
    r"|status page|(?:for|under|scheduled) maintenance|is (?:starting up|shutting down|restarting)|election in progress"
    r"|certificate (?:has )?expired|\bdns (?:error|failure)|out of credits|quota exceeded|exceeded .{0,30}quota"
)
_MISUSE = re.compile(
    r"(?i)\b(?:usage|deprecated|removed|renamed|no longer|unexpected|expected|ambiguous|illegal|not a|did you mean)\b"
)
_ABSENT = re.compile(r"(?i)no such file|not found|does(?: not|n't) exist|cannot (?:access|find|stat)")
_NO_RESULTS = re.compile(
    r"(?i)\bno (?:\w+ )?(?:results?|match(?:es)?|hits|files|items|records)\b(?: found|\W*$| for)|\b0 results"
)
_NO_PROGRAM = (
    r"(?:^|[\s:/'\"]){0}['\"]?:? (?:command not found|not found(?! \()|no such file|is not recognized)"
    r"|(?:command not found|no such file or directory): (?:\./)?{0}$"
)
_REJECTION = re.compile(
    r"(?i)(?:[\w./ -]{1,40}: ){0,3}(?:(?:unknown|unrecogni[sz]ed|unexpected|illegal|invalid|unsupported|no such)"
    r"(?: \w+)? (?:option|flag|switch|argument|command|field|subcommand)s?|flag provided but not defined)\b"
    r"[:\s]*(?P<letter>-- )?[`'\"‘]?(?P<word>[^\s`'\"’,=]+)"
)
_AT_THE_MARGIN = re.compile(r"(?m)^(?:\x1b|[\w./()+-][^\n:]{0,60}:|[UuIiNnf]\w+ \w+ ).{0,240}$")
"""A line that opens with a colour, a name and a colon, or the first words of a rejection."""
_SHELL_PREFIX = re.compile(r"^(?:\S*/)?(?:\w{0,2}sh|\(eval\)): ?(?:-c: )?(?:(?:line )?\d+: )?")
_VARIABLE = re.compile(r"[\w.~@+-]*/[\w.~@+/-]+|\b[\w.-]*\d[\w.:-]*")
_BANNER = re.compile(r"^[=_*#-]{3,} | [=_*#-]{3,}$")
_LINES_READ = 2500
_SHORT = 8
"""The most lines that a short message has."""


def error_text(result: Any) -> str:
    """Return the words of a result. Structured results keep them under a few usual keys."""
    value = parsed(result)
    if isinstance(value, dict):
        parts = [error_text(value[key]) for key in _ERROR_KEYS if value.get(key) and value[key] is not True]
        return "\n".join(parts) if any(key in value for key in _ERROR_KEYS) else as_text(value)
    if isinstance(value, list):
        return "\n".join(map(error_text, value))
    return "" if value is None else as_text(value)


def error_line(text: str) -> str:
    """Return the one line that best names the cause, or "" if nothing was said."""
    raw = printable(text).split("\n")
    raw = raw if len(raw) <= 2 * _LINES_READ else raw[:_LINES_READ] + raw[-_LINES_READ:]
    lines = [
        _BANNER.sub("", line.rstrip()[:300])
        for line in raw
        if CLIPPED not in line and not _FILLER.match(line.strip()[:300])
    ]
    for at in range(len(lines) - 1, -1, -1):
        # A stack trace that starts with this line ends with its cause.
        if lines[at].startswith("Traceback (most recent"):
            if cause := next(filter(_EXCEPTION.fullmatch, lines[at + 1 :]), None):
                return cause
            break
    causes = list(filter(_names_a_cause, lines))
    # In a short message that only lists things, the line that leads up to them says what is wrong with them.
    leads = [line for line in lines[:1] if line.endswith(":") and " " in line and len(lines) <= _SHORT]
    ranked = chain(filter(_ERROR.search, causes), causes, filter(_ERROR.search, lines), leads, lines[-1:])
    return next(ranked, "").strip()


@lru_cache(maxsize=1 << 12)
def _names_a_cause(line: str) -> bool:
    return bool(_CAUSE.search(line))


def rejected_word(line: str) -> str | None:
    """Return the option, subcommand or field that a program says it does not know."""
    if not (found := _REJECTION.match(line)):
        return None
    return f"-{found['word']}" if found["letter"] else found["word"].rstrip(".")


def cause_in_report(text: str) -> str | None:
    """Return the one line of a short test report that is no verdict, such as why nothing could be built."""
    lines = [line.strip()[:300] for line in printable(text).split("\n") if not _FILLER.match(line.strip()[:300])]
    causes = {line for line in lines if not blames_the_code(line) and not line.startswith("#")}
    return causes.pop() if len(causes) == 1 and len(lines) <= _SHORT else None


def telling_lines(text: str) -> list[str]:
    """Return the lines at the margin in which some program, by name, speaks of a fault, or which reject a word."""
    return list(filter(None, map(_if_telling, _AT_THE_MARGIN.findall(text))))


@lru_cache(maxsize=1 << 12)
def _if_telling(raw: str) -> str | None:
    line = printable(raw.rstrip())
    return line if _CAUSE.search(line) or _MISUSE.search(line) or _NO_RESULTS.search(line) else None


def is_from_the_shell(line: str) -> bool:
    """Say whether the shell itself printed this line, and not a program that it ran."""
    return bool(_SHELL_PREFIX.match(line))


def without_shell_prefix(line: str) -> str:
    """Remove a prefix such as `bash: line 1:` from a line."""
    return _SHELL_PREFIX.sub("", line)


def signature(line: str, values: Iterable[str] = ()) -> str:
    """Return an error line with `*` for what varies: paths, numbers, ids and the call's own values."""
    line = without_shell_prefix(line)
    line = re.sub(r"^command not found: (\S+)$", r"\1: command not found", line)
    line = re.sub(r"^(\S+): not found$", r"\1: command not found", line)
    for value in sorted((value for value in values if len(value) > 1 and value in line), key=len, reverse=True):
        line = re.sub(rf"(?<![\w-]){re.escape(value)}(?![\w-])", "*", line)
    return re.sub(r"\*(?:\W{0,2}\*)+", "*", " ".join(_VARIABLE.sub("*", line).lower().split()))[:160]


def lacks_program(line: str, program: str) -> bool:
    """Say whether the shell could not start the program at all."""
    return program in line and bool(re.search(_NO_PROGRAM.format(re.escape(program)), line, re.IGNORECASE))


@lru_cache(maxsize=256)
def blames_the_code(text: str) -> bool:
    """Say whether this is a report of failing tests, or of source that does not compile."""
    # The patterns are slow, and each of their forms has one of these words.
    is_report = any(word in text for word in ("fail", "FAIL", "Fail", "not ok", "Assertion", "passed, "))
    is_fault = "rror" in text or _LINE_AND_COLUMN.search(text)
    return bool((is_report and _TEST_REPORT.search(text)) or (is_fault and _BROKEN_CODE.search(text)))


def is_outage(line: str) -> bool:
    """Say whether an error says that a service is down or busy. A name that it only quotes says nothing of the kind."""
    return bool(_OUTAGE.search(re.sub(r"'[\w.]+'", "", line) if is_about_a_name(line) else line))


def is_about_a_name(line: str) -> bool:
    """Say whether an error says that nothing has some name."""
    return bool(re.search(r"(?i)no \w+ named|cannot find|not found|not defined", line))


def blames_the_call(line: str) -> bool:
    """Say whether an error says that what was asked for is wrong, rather than that something broke."""
    return bool(_CAUSE.search(line) or _MISUSE.search(line))


def is_absence(line: str) -> bool:
    """Say whether an error says that a file or a name is not there."""
    return bool(_ABSENT.search(line))


@lru_cache(maxsize=1 << 12)
def is_empty_search(line: str) -> bool:
    """Say whether a result says that a search found nothing."""
    return bool(_NO_RESULTS.search(line))


def is_plain_error(line: str) -> bool:
    """Say whether a line is an error message beyond doubt, with no exit status to say so."""
    return bool(_CAUSE.search(line)) and bool(_ERROR.search(line) or re.match(r"\S+: ", line))


def names_a_fault(line: str) -> bool:
    """Say whether a line speaks of a fault, and was not merely the last thing printed."""
    return bool(_CAUSE.search(line) or _ERROR.search(line))


def without_paths(line: str) -> str:
    """Return an error line with `…` for each path, so that it can be quoted on any machine."""
    return re.sub(r"[\w.~@+-]*/[\w.~@+/-]+", "…", line)
