"""Sums over many blocks of data, which a cluster can take in shards."""

from collections.abc import Callable
from typing import Any

type Sums = dict[str, Any]  # arrays or numbers, which add up over blocks


class Sharing:
    """Takes all blocks in this process."""

    def total(self, name: str, count: int, sums: Callable[[slice], Sums]) -> Sums:
        """`sums` is of a span of the `count` blocks. No two totals of a step have the same name."""
        return sums(slice(0, count))


ALONE = Sharing()
