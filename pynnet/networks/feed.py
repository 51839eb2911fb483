"""From streams to batches. Sequences are read from their archives when their batch is due."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pynnet.networks.windows import windows
from pynnet.systems.arrays import length_normalised
from pynnet.systems.contract import Arrays, Examples
from pynnet.systems.layer_specs import Conv, Whisper
from pynnet.systems.scaling import fit_scaler, fit_standardiser, standardised
from pynnet.systems.specs import NetworkSpec
from pynnet.systems.stream_names import IVECTOR, MFCC, VAD

POOLED_BATCHES = 16  # are sorted by length together: few enough that batches differ by epoch
LENGTH_STEP = 8  # fewer shapes, for each of which torch compiles its kernels
ANSWERING_BATCH, ANSWERING_SEQUENCES = 512, 32


@dataclass(frozen=True)
class Batch:
    rows: np.ndarray  # among the examples
    values: Arrays  # by input
    lengths: np.ndarray


def speech_frames(examples: Examples, stream: str, utt: str) -> np.ndarray:
    frames = examples.frames(stream, utt)
    if stream != MFCC:
        return frames
    voiced = examples.streams[VAD][utt] > 0
    return frames[voiced]


def receptive_field(spec: NetworkSpec) -> int:
    """The frames that give one step after the convolutions."""
    frames = 1
    for layer in reversed(spec.branches.get(spec.sequence or "mfcc", [])):
        if isinstance(layer, Conv | Whisper):
            frames = (frames - 1) * layer.stride + (layer.kernel if isinstance(layer, Conv) else 1)
    return frames


def fit_scalers(spec: NetworkSpec, train: Examples) -> Arrays:
    scalers: Arrays = {}
    for name in spec.inputs:
        if name == IVECTOR:
            scalers[f"{name}.mean"] = train.vectors([name]).mean(axis=0)
        elif spec.windows:
            scalers |= fit_standardiser(name, (train.frames(name, utt) for utt in train.utts))
        elif name != spec.sequence:
            scalers |= fit_scaler(name, train.vectors([name]), spec.scaling)
    if stream := spec.sequence:
        usual = round(np.percentile(_lengths(train, stream), spec.length_percentile))
        scalers[f"{stream}.longest"] = np.array(max(usual, receptive_field(spec)))
        if isinstance(spec.branches[stream][0], Whisper):  # it takes spectra as they are
            bands = train.streams[stream][train.utts[0]].shape[1]
            scalers[f"{stream}.mean"] = np.zeros(bands, np.float32)
            scalers[f"{stream}.deviation"] = np.ones(bands, np.float32)
        else:
            scalers |= fit_standardiser(
                stream, (speech_frames(train, stream, u) for u in train.utts)
            )
    return scalers


def input_widths(spec: NetworkSpec, scalers: Arrays) -> dict[str, int]:
    context = spec.windows.context if spec.windows else 1
    return {name: context * len(scalers[f"{name}.mean"]) for name in spec.inputs}


def _lengths(examples: Examples, stream: str) -> np.ndarray:
    if stream == MFCC:
        return np.array([np.count_nonzero(examples.streams[VAD][utt]) for utt in examples.utts])
    return np.array([len(examples.frames(stream, utt)) for utt in examples.utts])


class Feed:
    """With `copies`, each epoch takes an utterance as it is or as one of its distorted copies."""

    def __init__(
        self, spec: NetworkSpec, scalers: Arrays, examples: Examples, copies: int = 0
    ) -> None:
        self._scalers, self._sequence, self._spec = scalers, spec.sequence, spec
        self._versions = [examples.distorted(copy) for copy in range(copies + 1)]
        self._vectors: Arrays = {
            name: np.array(
                [self._scaled(name, each.vectors([name])) for each in self._versions], "f"
            )
            for name in spec.inputs
            if name != spec.sequence and not spec.windows
        }
        self._lengths = np.ones(len(examples.utts), np.int64)
        if spec.sequence:
            whole = _lengths(examples, spec.sequence)
            self._lengths = whole.clip(max=spec.max_frames).clip(min=receptive_field(spec))

    def __len__(self) -> int:
        return len(self._lengths)

    def shuffled(
        self, size: int, rng: np.random.Generator, pooled: int = POOLED_BATCHES
    ) -> Iterator[Batch]:
        """For training: utterances of like length go together, and long ones are cut at random."""
        lengths = self._lengths.clip(max=self._scalers.get(f"{self._sequence}.longest", 1))
        order = rng.permutation(len(self))
        pools = np.arange(len(self)) // (size * pooled)
        order = order[np.lexsort((lengths[order], pools))]
        for start in rng.permutation(np.arange(0, len(self), size)):
            yield self._batch(order[start : start + size], lengths, rng)

    def by_length(self) -> Iterator[Batch]:
        order = np.argsort(self._lengths, kind="stable")
        size = ANSWERING_SEQUENCES if self._sequence or self._spec.windows else ANSWERING_BATCH
        for start in range(0, len(self), size):
            yield self._batch(order[start : start + size], self._lengths, None)

    def _scaled(self, name: str, vectors: np.ndarray) -> np.ndarray:
        if name == IVECTOR:
            return length_normalised(vectors - self._scalers[f"{name}.mean"])
        return standardised(name, vectors, self._scalers)

    def _batch(
        self, rows: np.ndarray, lengths: np.ndarray, rng: np.random.Generator | None
    ) -> Batch:
        count = len(self._versions)
        copies = rng.integers(count, size=len(rows)) if rng and count > 1 else np.zeros_like(rows)
        values = {name: vectors[copies, rows] for name, vectors in self._vectors.items()}
        versions = [self._versions[copy] for copy in copies]
        if plan := self._spec.windows:
            parts = [
                windows(
                    {k: v.frames(k, v.utts[row]) for k in self._spec.inputs},
                    plan,
                    self._scalers,
                    rng,
                )
                for v, row in zip(versions, rows, strict=True)
            ]
            values = {name: np.stack([part[name] for part in parts]) for name in self._spec.inputs}
        if stream := self._sequence:
            whole = [
                speech_frames(v, stream, v.utts[k]) for v, k in zip(versions, rows, strict=True)
            ]
            values[stream] = self._padded(whole, lengths[rows].tolist(), rng)
        return Batch(rows, values, lengths[rows])

    def _padded(
        self, whole: list[np.ndarray], lengths: list[int], rng: np.random.Generator | None
    ) -> np.ndarray:
        mean, deviation = (self._scalers[f"{self._sequence}.{k}"] for k in ("mean", "deviation"))
        steps = -(-max(lengths) // LENGTH_STEP) * LENGTH_STEP
        padded = np.zeros((len(whole), steps, len(mean)), np.float32)
        for target, frames, length in zip(padded, whole, lengths, strict=True):
            start = rng.integers(max(len(frames) - length, 0) + 1) if rng else 0
            # A clip shorter than the receptive field repeats, so that all it shows is speech.
            taken = frames.take(np.arange(start, start + length), axis=0, mode="wrap")
            target[:length] = (taken - mean) / deviation
        return padded
