"""The Python class: answers for files or arrays, singly, pooled or over time."""

import os
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import batched
from pathlib import Path

import numpy as np

from pyfeat.audio import Clip, read_array, read_clip, read_windows, windows_of
from pyfeat.channels import parse_channel
from pyfeat.errors import UserError, WrongCall
from pyfeat.frontend.streams import ERROR, NO_SPEECH, OK
from pynnet.prediction.model import Heard, Model, Source, stacked_estimates
from pynnet.prediction.rows import Row, RowMaker
from pynnet.recipe.locations import SHIPPED_MODEL
from pynnet.systems.agreement import in_agreement
from pynnet.systems.arrays import pooled
from pynnet.systems.system import NUMBER_DECIMALS

type Recording = str | os.PathLike[str] | np.ndarray | Clip

WINDOW_SECONDS = 4.0
WINDOW_LIMITS = 1, 600
ROWS_AT_ONCE = 256


class Predictor:
    """`Predictor().predict(paths)` gives one row per path, from the shipped model or another.

    Each age in `over` adds a column with the probability of being at least that old. `channel` is
    a number from 1, `mix` or `loudest`, for recordings whose channels carry different speech.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        threads: int | None = None,
        over: float | Sequence[float] = (),
        channel: int | str = "",
    ) -> None:
        try:
            self._channel = parse_channel(str(channel))
        except ValueError as error:
            raise WrongCall(str(error)) from None
        self._model = Model(SHIPPED_MODEL if model is None else Path(model), threads)
        self.manifest = self._model.manifest
        self._maker = RowMaker(self.manifest, np.atleast_1d(over).tolist())
        self.columns = ["path", *self._maker.columns]

    def predict(
        self, recordings: Recording | Iterable[Recording], rate: int | None = None
    ) -> list[Row]:
        """Arrays need their `rate`. What cannot be read gets the status `error`; the rest go on."""
        return list(self.rows(_listed(recordings), rate))

    def rows(self, recordings: Iterable[Recording], rate: int | None = None) -> Iterator[Row]:
        """As `predict`, one row at a time."""
        for batch in batched(recordings, ROWS_AT_ONCE):
            rows = self._maker.rows(self._hear(batch, rate))
            yield from ({"path": _path(each), **row} for each, row in zip(batch, rows, strict=True))

    def pool(
        self, recordings: Iterable[Recording], by: Iterable[Hashable], rate: int | None = None
    ) -> dict[Hashable, Row]:
        """One row for all recordings with the same key in `by`: the mean of their answers."""
        keys, listed = list(by), _listed(recordings)
        if isinstance(by, str) or len(keys) != len(listed):
            raise UserError(f"by is a list with a key for each of the {len(listed)} recordings")
        groups: dict[Hashable, list[tuple[Recording, Heard]]] = {}
        for key, recording, heard in zip(keys, listed, self._hear(listed, rate), strict=True):
            groups.setdefault(key, []).append((recording, heard))
        rows = self._maker.rows([self._pooled([h for _, h in each]) for each in groups.values()])
        for row, group in zip(rows, groups.values(), strict=True):
            failed = [
                f"{_path(r) or 'an array'}: {h.reason}" for r, h in group if h.status == ERROR
            ]
            row["reason"] = "; ".join(failed) or row["reason"]
        return {
            key: {"files": len(group), "errors": sum(h.status == ERROR for _, h in group), **row}
            for (key, group), row in zip(groups.items(), rows, strict=True)
        }

    def timeline(
        self, recording: Recording, rate: int | None = None, window: float = WINDOW_SECONDS
    ) -> list[Row]:
        """A row per `window` seconds, with `start` and `end`. Memory does not grow with length."""
        if not WINDOW_LIMITS[0] <= window <= WINDOW_LIMITS[1]:
            raise WrongCall("a window is from {} to {} seconds".format(*WINDOW_LIMITS))
        frontend, spans = self.manifest.frontend, []
        size = round(window * frontend.sample_rate)

        def windows() -> Iterator[np.ndarray]:
            if isinstance(recording, np.ndarray):
                whole = self._source(recording, rate)()
                return iter(windows_of(whole, size))
            return read_windows(self._clip(recording), frontend.sample_rate, frontend.high_hz, size)

        def sources() -> Iterator[Source]:
            end = 0
            try:
                for samples in windows():
                    spans.append((end, end := end + len(samples)))
                    yield partial(np.asarray, samples)
            except UserError as error:  # what was read before it keeps its answers
                spans.append((end, end))
                yield partial(_fail, error)

        if isinstance(recording, np.ndarray):
            _require_rate(rate)
        rows = self._maker.rows(list(self._model.hear(sources())))
        offset = recording.start if isinstance(recording, Clip) else 0
        seconds = (offset + np.array(spans) / frontend.sample_rate).round(3).tolist()
        return [
            {"path": _path(recording), "start": start, "end": end, **row}
            for (start, end), row in zip(seconds, rows, strict=True)
        ]

    def _hear(self, recordings: Sequence[Recording], rate: int | None) -> list[Heard]:
        return list(self._model.hear([self._source(each, rate) for each in recordings]))

    def _source(self, recording: Recording, rate: int | None) -> Source:
        wanted = self.manifest.frontend.sample_rate, self.manifest.frontend.high_hz
        if isinstance(recording, np.ndarray):
            return partial(read_array, recording, _require_rate(rate), *wanted, self._channel)
        return lambda: read_clip(self._clip(recording), *wanted)

    def _clip(self, recording: object) -> Clip:
        if isinstance(recording, str | os.PathLike):
            return Clip(os.fspath(recording), channel=self._channel)
        if not isinstance(recording, Clip):
            kind = type(recording).__name__
            raise UserError(f"a recording is a path or a numpy array, not {kind}")
        return recording

    def _pooled(self, heard: Sequence[Heard]) -> Heard:
        if not (estimates := stacked_estimates(heard)):
            all_failed = all(each.status == ERROR for each in heard)
            return Heard(ERROR if all_failed else NO_SPEECH, heard[0].reason)
        means = {name: pooled(rows, np.zeros(len(rows), int)) for name, rows in estimates.items()}
        means = {name: v.round(NUMBER_DECIMALS) if v.ndim == 1 else v for name, v in means.items()}
        seconds = round(sum(each.speech_seconds for each in heard), 2)
        return Heard(OK, "", seconds, in_agreement(means, self.manifest.traits))


def _listed(recordings: Recording | Iterable[Recording]) -> list[Recording]:
    if isinstance(recordings, np.ndarray):
        return list(recordings) if recordings.dtype.kind in "OU" else [recordings]
    return [recordings] if isinstance(recordings, str | os.PathLike | Clip) else [*recordings]


def _path(recording: Recording) -> str | None:
    if isinstance(recording, Clip):
        return recording.source
    return os.fspath(recording) if isinstance(recording, str | os.PathLike) else None


def _require_rate(rate: int | None) -> int:
    if not rate:
        raise UserError("an array needs its samples per second, as in rate=16000")
    return rate


def _fail(error: UserError) -> np.ndarray:
    raise error
