"""The error that users see."""

import signal
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class UserError(Exception):
    """A fault that the user can mend, shown as its message alone."""


class WrongCall(UserError):
    """Options that cannot be followed, which give the exit status 2."""


def some(names: Iterable[str], most: int = 3) -> str:
    """The first few names, for a message."""
    ordered = sorted(names)
    rest = f" and {len(ordered) - most} more" if len(ordered) > most else ""
    return ", ".join(ordered[:most]) + rest


def describe_error(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)


def show_warnings_plainly() -> None:
    """For a command, whose user has no use for the line of code that warned."""
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"


@contextmanager
def as_exit_status(
    *also: type[Exception], wrong_call: type[UserError] = WrongCall
) -> Iterator[None]:
    """For a command: a fault that the user can mend ends it with one line."""
    faults: tuple[type[Exception], ...] = UserError, OSError, *also
    try:
        yield
    except faults as error:
        print(f"error: {describe_error(error)}", file=sys.stderr)
        sys.exit(2 if isinstance(error, wrong_call) else 1)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
