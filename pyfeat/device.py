"""Where matrix products run: numpy on the CPU, torch on a GPU.

Numerical code uses only what the two libraries share, through `Device.xp`, and so is written
once. On the CPU, work is cut into cache-sized tiles that threads take in turn, each on a
single-threaded BLAS: the steps between products then run in parallel too, and results do not
depend on the number of threads.
"""

import importlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from types import ModuleType
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from pyfeat.allocation import free_host_bytes, usable_cores
from pyfeat.errors import UserError
from pyfeat.heap import keep_freed_memory
from pyfeat.pieces import slices

type Array = Any  # a numpy array or a torch tensor

GPU_TILE_FACTOR = 32
# A GPU's batches and tiles grow with its free memory, and with that of the host, which feeds it.
GPU_BATCH_BYTES, HOST_BATCH_BYTES, MAX_BATCH_FACTOR = 8 * 10**9, 10**9, 8


def require_device(name: str) -> str:
    if name != "cpu" and not importlib.import_module("torch").cuda.is_available():
        raise UserError(f"device={name}, but torch finds no GPU here; use --set device=cpu")
    return name


class Device:
    def __init__(self, name: str = "cpu", threads: int | None = None, xp: ModuleType = np) -> None:
        self.name, self.xp = name, xp
        self.threads = threads or usable_cores()
        self._pool = ThreadPoolExecutor(self.threads)
        self._blas = ThreadpoolController()
        self.batch_factor = 1
        if name != "cpu":
            fitting = self.free_bytes() // GPU_BATCH_BYTES, free_host_bytes() // HOST_BATCH_BYTES
            self.batch_factor = max(1, min(*fitting, MAX_BATCH_FACTOR))
        keep_freed_memory()

    @classmethod
    def named(cls, name: str, threads: int | None = None) -> "Device":
        if name == "cpu":
            return cls(name, threads)
        return cls(require_device(name), 1, importlib.import_module("torch"))

    def put(self, array: np.ndarray) -> Array:
        """`array` on this device, in float32; on the CPU, without a copy where possible."""
        return self.xp.asarray(np.asarray(array, np.float32), device=self.name)

    def indices(self, array: np.ndarray) -> Array:
        return self.xp.asarray(array, device=self.name)

    def get(self, array: Array) -> np.ndarray:
        return np.asarray(array if self.xp is np else array.cpu().numpy())

    def empty(self, *shape: int) -> Array:
        return self.xp.empty(shape, dtype=self.xp.float32, device=self.name)

    def zeros(self, *shape: int) -> Array:
        return self.xp.zeros(shape, dtype=self.xp.float32, device=self.name)

    def largest(self, rows: Array, count: int) -> np.ndarray:
        """Where each row's `count` largest values are, in no order."""
        if self.xp is np:
            return np.argpartition(rows, -count, axis=1)[:, -count:].copy()
        return self.get(rows.topk(count, sorted=False).indices)

    def sparse(self, rows: Array, columns: Array, values: Array, *, shape: Sequence[int]) -> Array:
        """A matrix of these entries, which are in the order of their rows. A GPU's is dense."""
        if self.xp is np:
            from scipy.sparse import csr_array  # slow to import, and prediction may not need it

            return csr_array((values, columns, rows.searchsorted(np.arange(shape[0] + 1))), shape)
        matrix = self.zeros(*shape)
        matrix[rows, columns] = values
        return matrix

    def tiles(self, total: int, cpu_size: int) -> list[slice]:
        factor = self.batch_factor * (1 if self.name == "cpu" else GPU_TILE_FACTOR)
        return slices(total, cpu_size * factor)

    def stream[Item, Result](
        self, work: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        """`work` on every item, in parallel and in order, with few items in memory at once.

        `work` must not use this device's threads itself.
        """
        with self._blas.limit(limits=1, user_api="blas"):
            running: deque[Future[Result]] = deque()
            for item in items:
                running.append(self._pool.submit(work, item))
                if len(running) > self.threads:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()

    def map[Item, Result](
        self, work: Callable[[Item], Result], items: Iterable[Item]
    ) -> list[Result]:
        """As `stream`, for items and results that are small."""
        with self._blas.limit(limits=1, user_api="blas"):
            return list(self._pool.map(work, items))

    def free_bytes(self) -> int:
        if self.name != "cpu":
            return int(self.xp.cuda.mem_get_info(self.name)[0])
        return free_host_bytes()
