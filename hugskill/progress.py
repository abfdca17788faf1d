"""How long work lets its caller show how far it has come."""

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

T = TypeVar("T")


class Progress(Protocol):
    """A function that wraps the items of a long step, to show how many are done."""

    def __call__(self, items: Sequence[T], label: str) -> Iterable[T]:
        """Return the items to go through. `label` says what is done with them."""


def no_progress(items: Sequence[T], label: str) -> Iterable[T]:
    """Return the items, and show nothing."""
    return items
