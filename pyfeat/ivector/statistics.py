"""What the extractor needs of an utterance: its count and sum of frames per Gaussian.

An utterance's statistics are a matrix with one row [Gaussian, count, sum] for each Gaussian that
it touches. They are computed once and kept on disk as a stream.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from scipy.sparse import csc_array

from pyfeat.device import Device
from pyfeat.gmm.models import Gmm
from pyfeat.gmm.moments import Moments, moment_table
from pyfeat.gmm.scoring import Posteriors, scorer
from pyfeat.pieces import batches, slices

BLOCK_FRAMES = 32768


class Collector:
    def __init__(self, ubm: Gmm, device: Device) -> None:
        self._scorer, self._device, self._gaussians = scorer(ubm, device), device, len(ubm.weights)

    def statistics(
        self, utterances: Iterable[np.ndarray], moments: Moments | None = None
    ) -> Iterator[np.ndarray]:
        """The statistics of each utterance's frames, which are also added to `moments`."""

        def collect(batch: list[np.ndarray]) -> tuple[list[np.ndarray], np.ndarray | None]:
            frames = np.concatenate(batch)
            posteriors = self._posteriors(frames)
            rows = self._by_utterance(frames, posteriors, [len(part) for part in batch])
            if moments is None:
                return rows, None
            return rows, moment_table(frames, posteriors, self._gaussians, self._device)

        for rows, table in self._device.stream(collect, batches(utterances, BLOCK_FRAMES, len)):
            if moments is not None:
                moments.table += table
            yield from rows

    def _posteriors(self, frames: np.ndarray) -> Posteriors:
        blocks = slices(len(frames), 2 * BLOCK_FRAMES)  # several only for a very long recording
        parts = [self._scorer.posteriors(frames[block]) for block in blocks]
        return Posteriors(
            np.concatenate(
                [p.frames + block.start for p, block in zip(parts, blocks, strict=True)]
            ),
            np.concatenate([part.gaussians for part in parts]),
            np.concatenate([part.values for part in parts]),
        )

    def _by_utterance(
        self, frames: np.ndarray, posteriors: Posteriors, lengths: Sequence[int]
    ) -> list[np.ndarray]:
        utterance_of_frame = np.repeat(np.arange(len(lengths)), lengths)
        cells = utterance_of_frame[posteriors.frames] * self._gaussians + posteriors.gaussians
        touched = np.bincount(cells) > 0
        row_of_entry = (np.cumsum(touched) - 1)[cells]
        utterances, gaussians = np.divmod(np.flatnonzero(touched), self._gaussians)
        frame_starts = np.concatenate([[0], np.cumsum(np.bincount(posteriors.frames))])
        rows = np.empty((len(gaussians), 2 + frames.shape[1]), np.float32)
        rows[:, 0] = gaussians
        rows[:, 1] = np.bincount(row_of_entry, posteriors.values)
        rows[:, 2:] = csc_array((posteriors.values, row_of_entry, frame_starts)) @ frames
        return np.split(rows, np.searchsorted(utterances, np.arange(1, len(lengths))))
