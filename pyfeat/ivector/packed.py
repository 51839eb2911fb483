"""Batches of symmetric positive definite matrices, packed, and solved by matrix products.

A matrix is kept as panels: 48 rows at a time, from the diagonal block to the last column. That
takes little more than half the square, and each panel is a plain matrix that BLAS can use in
place. Factoring and inverting by panels is nearly all matrix products, which is faster than
LAPACK at these sizes and runs unchanged on a GPU.
"""

from collections.abc import Iterator

from pyfeat.device import Array, Device, slices

PANEL_ROWS = 48
SMALL_INVERSE = 16
TILE_MATRICES = 6  # factored together; more of them fall out of the cache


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

    def unpack(self, packed: Array, out: Array) -> None:
        for rows, panel in self.panels(packed):
            out[:, rows.start :, rows] = panel.mT
            out[:, rows, rows.start :] = panel


class Factors:
    """A = U' D U, with U unit upper triangular by blocks and D block diagonal."""

    def __init__(self, packed: Array, packing: Packing, device: Device) -> None:
        xp = device.xp
        self._device, self._rows = device, packing.rows
        shape = len(packed), packing.dim, packing.dim
        self._negated_u = negated_u = device.empty(*shape)
        self._du = du = device.empty(*shape)
        self._d_inverses = []
        for rows, panel in packing.panels(packed):
            above, onward = slice(0, rows.start), slice(rows.start, None)
            row = du[:, rows, onward]
            xp.add(negated_u[:, above, rows].mT @ du[:, above, onward], panel, out=row)
            self._d_inverses.append(self._block_inverse(du[:, rows, rows]))
            right = slice(rows.stop, None)
            xp.matmul(-self._d_inverses[-1], du[:, rows, right], out=negated_u[:, rows, right])

    def _block_inverse(self, block: Array) -> Array:
        xp, size = self._device.xp, block.shape[-1]
        if size <= SMALL_INVERSE:
            return xp.linalg.inv(block)
        head, tail = slice(0, size // 2), slice(size // 2, size)
        head_inverse = self._block_inverse(block[:, head, head])
        slope = head_inverse @ block[:, head, tail]
        inverse = self._device.empty(*block.shape)
        schur = block[:, tail, tail] - block[:, head, tail].mT @ slope
        inverse[:, tail, tail] = self._block_inverse(schur)
        inverse[:, head, tail] = corner = -slope @ inverse[:, tail, tail]
        inverse[:, tail, head] = corner.mT
        inverse[:, head, head] = head_inverse - corner @ slope.mT
        return inverse

    def log_determinant(self) -> float:
        """Summed over the batch."""
        xp = self._device.xp
        roots = (xp.linalg.cholesky(self._du[:, rows, rows]) for rows in self._rows)
        return 2 * float(sum(xp.log(root.diagonal(0, 1, 2)).sum() for root in roots))

    def solve(self, right_sides: Array) -> Array:
        """X with X A = `right_sides`, which has one row per right-hand side."""
        x = self._device.empty(*right_sides.shape)
        for rows in self._rows:
            above = slice(0, rows.start)
            x[..., rows] = right_sides[..., rows] + x[..., above] @ self._negated_u[:, above, rows]
        for rows, d_inverse in zip(self._rows[::-1], self._d_inverses[::-1], strict=True):
            right = slice(rows.stop, None)
            x[..., rows] = (
                x[..., rows] @ d_inverse + x[..., right] @ self._negated_u[:, rows, right].mT
            )
        return x

    def inverse(self) -> Array:
        """The whole inverse, built from its last rows up. It overwrites the factors."""
        inverse = self._du
        for rows, d_inverse in zip(self._rows[::-1], self._d_inverses[::-1], strict=True):
            right = slice(rows.stop, None)
            negated_u = self._negated_u[:, rows, right]
            row = negated_u @ inverse[:, right, right]
            inverse[:, rows, right] = row
            inverse[:, right, rows] = row.mT
            inverse[:, rows, rows] = d_inverse + negated_u @ row.mT
        return inverse
