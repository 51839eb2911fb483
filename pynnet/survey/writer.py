"""Writes that are on disk before anyone is told so."""

import asyncio
from collections.abc import Callable

from pynnet.survey.store import Store

type Change = Callable[[Store], None]


class Writer:
    """Changes that arrive during one commit share the next, so that many wait for one sync."""

    def __init__(self, store: Store) -> None:
        self._store, self._turn = store, asyncio.Lock()
        self._waiting: list[Change] = []
        self._next: asyncio.Task[None] | None = None

    async def write(self, change: Change) -> None:
        self._waiting.append(change)
        self._next = self._next or asyncio.create_task(self._commit())
        await asyncio.shield(self._next)  # one listener's lost connection must not cancel the rest

    async def _commit(self) -> None:
        async with self._turn:
            changes, self._waiting, self._next = self._waiting, [], None
            # Only the commit gets a thread: each statement there would queue for the GIL.
            with self._store.transaction():
                for change in changes:
                    change(self._store)
                await asyncio.to_thread(self._store.commit)
