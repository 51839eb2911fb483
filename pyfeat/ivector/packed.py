"""Batches of symmetric positive definite matrices, packed, and solved by matrix products.

A matrix is kept as panels: 48 rows at a time, from the diagonal block to the last column. That
takes little more than half the square, and each panel is a plain matrix that BLAS can use in
place. Factoring and inverting by panels is nearly all matrix products, which is faster than
LAPACK at these sizes and runs unchanged on a GPU.
"""

import contextlib
from collections.abc import Iterator

import numpy as np

from pyfeat.device import Array, Device
from pyfeat.pieces import slices

PANEL_ROWS = 48
SMALL_INVERSE = 24
TILE_MATRICES = 8  # factored together; more of them fall out of the cache
# Where many frames fall on few Gaussians, float32 loses a matrix's small eigenvalues among its
# large terms, and it has no factor. Its diagonal is then raised by these shares, until it has.
ROUNDING_MARGINS = (1e-5, 1e-4, 1e-3, 1e-2)


class Packing:
    def __init__(self, dim: int) -> None:
        self.dim = dim
        self.rows = slices(dim, PANEL_ROWS)
        self.size = sum((rows.stop - rows.start) * (dim - rows.start) for rows in self.rows)

    def panels(self, packed: Array) -> Iterator[tuple[slice, Array]]:
        """The rows of each panel, and a view of it, for a batch of packed matrices."""
        start = 0
        for rows in self.rows:
            height, width = rows.stop - rows.start, self.dim - rows.start
            yield rows, packed[:, start : start + height * width].reshape(-1, height, width)
            start += height * width

    def pack(self, matrices: Array, out: Array) -> None:
        for rows, panel in self.panels(out):
            panel[:] = matrices[:, rows, rows.start :]

    def raise_diagonal(self, packed: Array, share: float, device: Device) -> Array:
        """By this share of itself, in place. Returns what was added."""
        added = device.empty(len(packed), self.dim)
        for rows, panel in self.panels(packed):
            diagonal = device.indices(np.arange(rows.stop - rows.start))
            added[:, rows] = share * panel[:, diagonal, diagonal]
            panel[:, diagonal, diagonal] += added[:, rows]
        return added

    def unpack(self, packed: Array, out: Array) -> None:
        for rows, panel in self.panels(packed):
            out[:, rows.start :, rows] = panel.mT
            out[:, rows, rows.start :] = panel


class Factors:
    """The Cholesky factors A = U' U of a batch, with U's diagonal blocks kept inverted."""

    def __init__(self, packed: Array, packing: Packing, device: Device) -> None:
        self._device, self._rows = device, packing.rows
        self._u = device.empty(len(packed), packing.dim, packing.dim)
        self._diagonal = device.empty(len(packed), packing.dim)
        for margin in ROUNDING_MARGINS:
            with contextlib.suppress(device.xp.linalg.LinAlgError):
                return self._factor(packed, packing)
            packing.raise_diagonal(packed, margin, device)
        self._factor(packed, packing)

    def _factor(self, packed: Array, packing: Packing) -> None:
        xp, u = self._device.xp, self._u
        self._whiteners = []  # per panel, the inverse of its diagonal block of U'
        for rows, panel in packing.panels(packed):
            above, height = slice(0, rows.start), rows.stop - rows.start
            rest = u[:, above, rows].mT @ u[:, above, rows.start :]
            xp.subtract(panel, rest, out=rest)
            root = xp.linalg.cholesky(rest[..., :height])
            self._diagonal[:, rows] = root.diagonal(0, 1, 2)
            self._whiteners.append(self._invert_lower(root))
            xp.matmul(root, rest[..., height:], out=u[:, rows, rows.stop :])

    def _invert_lower(self, lower: Array) -> Array:
        """In place. LAPACK is slow on all but tiny matrices."""
        half = lower.shape[-1] // 2
        if 2 * half <= SMALL_INVERSE:
            lower[:] = self._device.xp.linalg.inv(lower)
        else:
            head = self._invert_lower(lower[:, :half, :half])
            tail = self._invert_lower(lower[:, half:, half:])
            lower[:, half:, :half] = -(tail @ lower[:, half:, :half] @ head)
        return lower

    def log_determinant(self) -> float:
        """Summed over the batch."""
        return 2 * float(self._device.xp.log(self._diagonal).sum())

    def solve(self, right_sides: Array) -> Array:
        """X with X A = `right_sides`, which has one row per right-hand side."""
        u, x = self._u, self._device.empty(*right_sides.shape)
        blocks = list(zip(self._rows, self._whiteners, strict=True))
        for rows, whitener in blocks:
            above = slice(0, rows.start)
            x[..., rows] = (
                right_sides[..., rows] - x[..., above] @ u[:, above, rows]
            ) @ whitener.mT
        for rows, whitener in reversed(blocks):
            right = slice(rows.stop, None)
            x[..., rows] = (x[..., rows] - x[..., right] @ u[:, rows, right].mT) @ whitener
        return x

    def inverse(self) -> Array:
        """The whole inverse, built from its last rows up in the place of the factors."""
        inverse = self._u
        for rows, whitener in zip(self._rows[::-1], self._whiteners[::-1], strict=True):
            right = slice(rows.stop, None)
            slopes = -whitener.mT @ inverse[:, rows, right]
            row = slopes @ inverse[:, right, right]
            inverse[:, rows, right] = row
            inverse[:, right, rows] = row.mT
            inverse[:, rows, rows] = whitener.mT @ whitener + slopes @ row.mT
        return inverse
