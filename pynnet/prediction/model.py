"""A model folder, loaded: from samples to estimates, by the same functions as in the recipe."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from pyfeat.device import Device
from pyfeat.encoders.settings import ENCODER_FOLDER
from pyfeat.errors import UserError
from pyfeat.files import ARCHIVE_FAULTS
from pyfeat.frontend.excerpt import excerpt
from pyfeat.frontend.marks import mark_of
from pyfeat.frontend.speech_streams import SPEECH_STREAMS, stream_maker
from pyfeat.frontend.streams import ERROR, FRAME_STREAMS, OK, Analysis, analyse
from pyfeat.pieces import batches
from pynnet.fusion.best import best_estimates
from pynnet.prediction.manifest import EXTRACTOR_FILE, Manifest
from pynnet.systems.contract import Estimates, Examples
from pynnet.systems.panel import Panel
from pynnet.systems.stream_names import IVECTOR

# Gives samples as `read_clip` does, or raises UserError.
type Source = Callable[[], np.ndarray]

BATCH_FRAMES, BATCH_RECORDINGS = 200_000, 256


@dataclass(frozen=True)
class Heard:
    status: str
    reason: str = ""
    speech_seconds: float = 0
    estimates: Estimates = field(default_factory=dict)  # of one row each
    mark: np.ndarray | None = None


class Model:
    def __init__(self, folder: Path, threads: int | None = None) -> None:
        self.manifest = manifest = Manifest.read(folder)
        self._folder, self._device = folder, Device(threads=threads)
        self._panel = Panel(folder / "systems", manifest.systems.values())
        for trait in manifest.traits:
            system = self._panel.systems.get(manifest.systems.get(trait.name, ""))
            if not system or trait not in system.traits:
                raise UserError(f"{folder} is damaged: none of its systems gives {trait.name}")
        if odd := set(self._panel.streams) - {IVECTOR, *FRAME_STREAMS, *SPEECH_STREAMS}:
            raise UserError(f"{folder} is damaged: it reads {min(odd)}, which is no stream")
        self._makers = {
            name: stream_maker(name, folder / ENCODER_FOLDER)
            for name in self._panel.streams
            if name in SPEECH_STREAMS
        }
        self._ivectors = None
        if IVECTOR in self._panel.streams:
            from pynnet.prediction.vectors import Ivectors  # scipy is slow to import

            files = folder / manifest.ubm_file, folder / EXTRACTOR_FILE
            self._ivectors = Ivectors(manifest.frontend, *files, self._device)

    def hear(self, sources: Iterable[Source]) -> Iterator[Heard]:
        if not self._ivectors:  # each thread takes a recording all the way
            yield from self._device.stream(
                lambda each: self._heard([self._analyse(each)])[0], sources
            )
            return
        least = BATCH_FRAMES // BATCH_RECORDINGS
        analysed = self._device.stream(self._analyse, sources)
        for batch in batches(analysed, BATCH_FRAMES, lambda each: max(least, each.speech_frames)):
            yield from self._heard(batch)

    def _analyse(self, source: Source) -> Analysis:
        frontend = self.manifest.frontend
        try:
            samples = source()
        except UserError as error:
            return Analysis(ERROR, str(error))
        found = analyse(samples, frontend)
        if found.status != OK or not self._makers:
            return found
        speech = excerpt(samples, found.streams["vad"], frontend)
        made = {name: make(speech) for name, make in self._makers.items()}
        return replace(found, streams=found.streams | made)

    def _heard(self, analyses: Sequence[Analysis]) -> list[Heard]:
        heard = [Heard(found.status, found.reason) for found in analyses]
        spoken = {str(place): found for place, found in enumerate(analyses) if found.status == OK}
        estimates = self._estimates(spoken) if spoken else {}
        for row, (place, found) in enumerate(spoken.items()):
            seconds = round(found.speech_frames * self.manifest.frontend.shift_ms / 1000, 2)
            own = {name: rows[row : row + 1] for name, rows in estimates.items()}
            heard[int(place)] = Heard(OK, "", seconds, own, mark_of(found.streams["mfcc"]))
        return heard

    def _estimates(self, spoken: dict[str, Analysis]) -> Estimates:
        streams = {
            name: {utt: found.streams[name] for utt, found in spoken.items()}
            for name in self._panel.streams
            if name != IVECTOR
        }
        if self._ivectors:
            streams[IVECTOR] = dict(zip(spoken, self._ivectors.of(spoken.values()), strict=True))
        try:
            return self._checked(self._panel.predict(Examples(list(spoken), streams)), len(spoken))
        except ARCHIVE_FAULTS as error:  # weights that do not fit show only when they are used
            raise UserError(f"{self._folder} is damaged ({error}); copy it again") from None

    def _checked(self, by_system: dict[str, Estimates], count: int) -> Estimates:
        manifest = self.manifest
        estimates = best_estimates(by_system, manifest.systems, manifest.scales, manifest.traits)
        for trait in manifest.traits:
            shape = (count, len(trait.classes)) if trait.classes else (count,)
            if estimates[trait.name].shape != shape or not np.isfinite(estimates[trait.name]).all():
                raise ValueError(f"it gives no {trait.name}")
        return estimates


def stacked_estimates(heard: Sequence[Heard]) -> Estimates:
    """A row for each that is `ok`."""
    found = [each.estimates for each in heard if each.status == OK]
    return {name: np.concatenate([each[name] for each in found]) for name in (found or [{}])[0]}
