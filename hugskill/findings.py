"""What the gate, the linter and the checks report."""

from typing import Any, Literal, NamedTuple

Verdict = Literal["pass", "fail", "inconclusive"]
"""The result of checking a Proposal. Only one that passes can be approved."""
Level = Literal["error", "pending", "warning", "info", "deny", "review", "warn", "log"]
"""How grave a finding is. The first four are about a file or a Proposal, and the last four about a call."""


class Finding(NamedTuple):
    """One thing that a check found: the `rule` that it breaks, what is wrong, and how to `fix` it."""

    rule: str
    message: str
    fix: str = ""
    level: Level = "error"
    path: str | None = None
    line: int | None = None

    @property
    def place(self) -> str:
        """The file and line, as far as they are known."""
        return f"{self.path}:{self.line}" if self.line else self.path or ""

    def to_json(self) -> dict[str, Any]:
        """Return it as a JSON object, in the form that the commands print."""
        return {key: value for key, value in self._asdict().items() if value is not None}


def errors_in(findings: list[Finding]) -> list[Finding]:
    """Return the findings whose level is `error`."""
    return [finding for finding in findings if finding.level == "error"]


def as_lines(findings: list[Finding]) -> str:
    """Return the findings as indented lines, to follow the first line of an error."""
    return "".join(
        f"\n  {' '.join(filter(None, [finding.place, f'[{finding.rule}]', finding.message]))}" for finding in findings
    )
