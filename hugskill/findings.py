"""What the gate, the linter and the checks report."""

from typing import Any, NamedTuple


class Finding(NamedTuple):
    rule: str
    message: str
    fix: str = ""
    level: str = "error"
    """`error`, `warning` or `info` about a file; `deny`, `review`, `warn` or `log` about a call."""
    path: str | None = None
    line: int | None = None

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path or ""

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in self._asdict().items() if value is not None}


def errors_in(findings: list[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.level == "error"]


def as_lines(findings: list[Finding]) -> str:
    """To follow the first line of an error."""
    return "".join(
        f"\n  {' '.join(filter(None, [finding.place, f'[{finding.rule}]', finding.message]))}" for finding in findings
    )
