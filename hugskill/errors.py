"""The errors that a user is meant to see: a cause, a next step and an exit code."""

from typing import Any


class HugskillError(Exception):
    """An error for the user: a `message` with the cause, and a `hint` with the next step.

    `details` are extra keys for the JSON object that a command prints with `--json`.
    """

    exit_code = 2

    def __init__(self, message: str, hint: str = "", details: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.details = details or {}


class BadInput(HugskillError):
    """Bad usage, or input that cannot be read."""


class Refused(HugskillError):
    """The request was understood, and a check or a promise forbids it."""

    exit_code = 1


class Inconclusive(HugskillError):
    """There is not yet enough evidence to go on."""

    exit_code = 3


class HubIsBusy(Refused):
    """Raised when another hugskill command holds the hub's lock."""
