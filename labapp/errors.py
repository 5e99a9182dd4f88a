"""The one kind of error that users are meant to read."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from labapp.background import Cancelled


class LabError(Exception):
    """Something is wrong with the user's input. The message is one line that names the cause."""


@contextmanager
def failing_as(message: str) -> Iterator[None]:
    """For a library call on a user's file. A damaged file fails in too many ways to list."""
    try:
        yield
    except (LabError, Cancelled, MemoryError):
        raise
    except Exception as error:
        raise LabError(message) from error


def unless_damaged(name: str) -> AbstractContextManager[None]:
    return failing_as(f"{name} is damaged or incomplete. Download it again.")
