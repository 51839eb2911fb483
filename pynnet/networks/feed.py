"""From streams to batches. Sequences are read from their archives when their batch is due."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from pynnet.systems.contract import Arrays, Examples, length_normalised
from pynnet.systems.layer_specs import Conv
from pynnet.systems.specs import MFCC, VAD, NetworkSpec

POOLED_BATCHES = 16  # are sorted by length together: few enough that batches differ by epoch
LENGTH_STEP = 8  # fewer shapes, for each of which torch compiles its kernels
ANSWERING_BATCH, ANSWERING_SEQUENCES = 512, 32


@dataclass(frozen=True)
class Batch:
    rows: np.ndarray  # among the examples
    values: dict[str, Tensor]  # by input
    lengths: Tensor


def speech_frames(examples: Examples, utt: str) -> np.ndarray:
    return np.asarray(examples.streams[MFCC][utt][examples.streams[VAD][utt] > 0])


def receptive_field(spec: NetworkSpec) -> int:
    """The frames that give one step after the convolutions."""
    frames = 1
    for layer in reversed(spec.branches.get("mfcc", [])):
        if isinstance(layer, Conv):
            frames = (frames - 1) * layer.stride + layer.kernel
    return frames


def fit_scalers(spec: NetworkSpec, train: Examples) -> Arrays:
    scalers = {f"{k}.mean": train.vectors([k]).mean(axis=0) for k in spec.inputs if k != MFCC}
    if MFCC in spec.inputs:
        lengths, sums = [], np.zeros((2, 1))
        for utt in train.utts:
            frames = speech_frames(train, utt).astype(np.float64)
            lengths.append(len(frames))
            sums = sums + np.array([frames.sum(axis=0), np.square(frames).sum(axis=0)])
        mean, square = sums / sum(lengths)
        scalers["mfcc.mean"] = mean.astype(np.float32)
        scalers["mfcc.deviation"] = np.sqrt((square - mean**2).clip(1e-8)).astype(np.float32)
        usual = round(np.percentile(lengths, spec.length_percentile))
        scalers["mfcc.longest"] = np.array(max(usual, receptive_field(spec)))
    return scalers


class Feed:
    def __init__(self, spec: NetworkSpec, scalers: Arrays, examples: Examples, device: str) -> None:
        self._scalers, self._examples, self.device = scalers, examples, device
        self._vectors: Arrays = {
            name: length_normalised(examples.vectors([name]) - scalers[f"{name}.mean"])
            for name in spec.inputs
            if name != MFCC
        }
        self._has_sequences = MFCC in spec.inputs
        self._lengths = np.ones(len(examples.utts), int)
        if self._has_sequences:
            whole = np.array([np.count_nonzero(examples.streams[VAD][u]) for u in examples.utts])
            self._lengths = whole.clip(max=spec.max_frames).clip(min=receptive_field(spec))

    def __len__(self) -> int:
        return len(self._lengths)

    def shuffled(self, size: int, rng: np.random.Generator) -> Iterator[Batch]:
        """For training: utterances of like length go together, and long ones are cut at random."""
        lengths = self._lengths.clip(max=self._scalers.get("mfcc.longest", 1))
        order = rng.permutation(len(self))
        pools = np.arange(len(self)) // (size * POOLED_BATCHES)
        order = order[np.lexsort((lengths[order], pools))]
        for start in rng.permutation(np.arange(0, len(self), size)):
            yield self._batch(order[start : start + size], lengths, rng)

    def by_length(self) -> Iterator[Batch]:
        order = np.argsort(self._lengths, kind="stable")
        size = ANSWERING_SEQUENCES if self._has_sequences else ANSWERING_BATCH
        for start in range(0, len(self), size):
            yield self._batch(order[start : start + size], self._lengths, None)

    def _batch(
        self, rows: np.ndarray, lengths: np.ndarray, rng: np.random.Generator | None
    ) -> Batch:
        arrays = {name: vectors[rows] for name, vectors in self._vectors.items()}
        if self._has_sequences:
            arrays[MFCC] = self._sequences(rows, lengths[rows].tolist(), rng)
        values = {
            name: torch.as_tensor(array, dtype=torch.float32, device=self.device)
            for name, array in arrays.items()
        }
        return Batch(rows, values, torch.as_tensor(lengths[rows], device=self.device))

    def _sequences(
        self, rows: np.ndarray, lengths: list[int], rng: np.random.Generator | None
    ) -> np.ndarray:
        mean = self._scalers["mfcc.mean"]
        steps = -(-max(lengths) // LENGTH_STEP) * LENGTH_STEP
        padded = np.zeros((len(rows), steps, len(mean)), np.float32)
        for target, row, length in zip(padded, rows, lengths, strict=True):
            frames = speech_frames(self._examples, self._examples.utts[row])
            start = rng.integers(max(len(frames) - length, 0) + 1) if rng else 0
            # A clip shorter than the receptive field repeats, so that all it shows is speech.
            taken = frames.take(np.arange(start, start + length), axis=0, mode="wrap")
            target[:length] = (taken - mean) / self._scalers["mfcc.deviation"]
        return padded
