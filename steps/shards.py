"""A step's sums and streams as a cluster's job array.

The step's own job runs up to the first total that is not ready, asks the runner for its shards,
and ends. Each shard's job runs up to the same place, from the same checkpoint, and writes its part.
The step's job then starts again and adds them, so nothing holds a node while it waits.
"""

import json
import logging
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np

from job import Context
from pyfeat.corpus.tables import join_tables
from pyfeat.files import atomic_write, write_text
from pyfeat.progress import log
from pyfeat.sharing import ALONE, Sharing, Sums
from runner.files import refresh, remove
from runner.run import SHARDS_FILE, WANTS_SHARDS


class Shards(Sharing):
    def __init__(self, context: Context) -> None:
        self._scratch, self._jobs, self._job = context.scratch, context.jobs, context.job
        if self._job:  # the step's own job has said all that comes before
            log.setLevel(logging.ERROR)

    def spans(self, count: int) -> list[slice]:
        shards = max(1, min(self._jobs, count))
        return [slice(count * k // shards, count * (k + 1) // shards) for k in range(shards)]

    def total(self, name: str, count: int, sums: Callable[[slice], Sums]) -> Sums:
        spans = self.spans(count)
        parts = [self._scratch / f"{name}.{span.start}-{span.stop}.part" for span in spans]
        if self._job:
            with atomic_write(parts[self._job - 1]) as file:
                np.savez(file, allow_pickle=False, **sums(spans[self._job - 1]))
            sys.exit()
        refresh(self._scratch)
        if missing := [number for number, part in enumerate(parts, 1) if not part.exists()]:
            for old in set(self._scratch.glob("*.part")) - set(parts):
                old.unlink()
            request = {"name": name, "shards": len(parts), "missing": missing}
            write_text(self._scratch / SHARDS_FILE, json.dumps(request))
            sys.exit(WANTS_SHARDS)
        total: Sums = {}
        for part in parts:
            with np.load(part, allow_pickle=False) as arrays:
                for key, array in arrays.items():
                    total[key] = np.add(total[key], array, out=array) if key in total else array
        return total


def sharing_of(context: Context) -> Sharing:
    return Shards(context) if context.jobs > 1 else ALONE


def write_streams(
    context: Context,
    stream: str,
    blocks: Mapping[str, Sequence[Sequence[str]]],
    write: Callable[[Mapping[str, tuple[Sequence[str], Path]]], None],
    combine: Callable[[str, Sequence[Path]], None] = lambda name, folders: None,
) -> None:
    """`blocks` has each set's utterances; `write` is given, per set, some and their scp file.

    Shards write into folders of their own, which `combine` sees before their tables are joined.
    """
    scps = {name: context.work.scp(stream, name) for name in blocks}
    if not isinstance(sharing := sharing_of(context), Shards):
        left = (name for name in blocks if not scps[name].exists())
        return write({k: ([utt for block in blocks[k] for utt in block], scps[k]) for k in left})
    in_order = [(name, block) for name, own in blocks.items() for block in own]

    def share_of(span: slice) -> dict[str, tuple[list[str], Path]]:
        return {
            name: (utts, scp.parent / f"{span.start}-{span.stop}" / scp.name)
            for name, scp in scps.items()
            if (utts := [utt for k, block in in_order[span] if k == name for utt in block])
        }

    def write_share(span: slice) -> Sums:
        log.setLevel(logging.INFO)
        write(share_of(span))
        return {}

    sharing.total(stream, len(in_order), write_share)
    shares = list(map(share_of, sharing.spans(len(in_order))))
    for name, scp in scps.items():
        parts = [share[name][1] for share in shares if name in share]
        combine(name, folders := [part.parent for part in parts])
        join_tables(parts, scp)
        for other in set(scp.parent.glob("*-*/")) - set(folders):  # of an attempt with another --nj
            remove(other)
