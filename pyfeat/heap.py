"""Sparing a process needless work by the allocator and the garbage collector."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

LARGEST_KEPT_BYTES = 30 << 20


def keep_freed_memory() -> None:
    """Once it has freed a block this large, glibc reuses smaller ones (see mallopt(3)).

    Otherwise each utterance's arrays are fresh pages, which take a sixth of the front end's time.
    """
    bytes(LARGEST_KEPT_BYTES)


@contextmanager
def kept_for_good() -> Iterator[None]:
    """For a process's imports and tables, which Python would search for garbage again and again."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
