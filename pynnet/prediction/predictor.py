"""Answers for new recordings, by the same functions as in the recipe."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np

from pyfeat.audio import Clip
from pyfeat.corpus.traits import AGE, AGE_GROUP, GENDER, MINOR
from pyfeat.device import Device, batches
from pyfeat.errors import UserError
from pyfeat.frontend.streams import OK, Analysis, analyse_clip
from pyfeat.ivector.extractor import BATCH_UTTERANCES
from pynnet.prediction.manifest import EXTRACTOR_FILE, Manifest
from pynnet.prediction.vectors import Ivectors
from pynnet.systems.agreement import in_agreement
from pynnet.systems.answers import answer
from pynnet.systems.contract import Estimates, Examples
from pynnet.systems.panel import Panel

Row: TypeAlias = dict[str, str | float | None]

BATCH_FRAMES = 200_000

_COLUMNS = (
    "path",
    "status",
    "speech_seconds",
    GENDER,
    "p_female",
    AGE,
    "age_low",
    "age_high",
    AGE_GROUP,
    "p_minor",
)
_PROBABILITIES = {GENDER: ("p_female", "f"), MINOR: ("p_minor", "yes")}


class Predictor:
    """A model folder, loaded. `Predictor(folder).predict(paths)` gives one row per path."""

    def __init__(self, model: str | os.PathLike[str], threads: int | None = None) -> None:
        folder = Path(model)
        self.manifest = manifest = Manifest.read(folder)
        self._device = Device(threads=threads)
        self._ivectors = Ivectors(
            manifest.frontend, folder / manifest.ubm_file, folder / EXTRACTOR_FILE, self._device
        )
        self._panel = Panel(folder / "systems", manifest.systems.values())
        for trait in manifest.traits:
            system = self._panel.systems.get(manifest.systems.get(trait.name, ""))
            if not system or trait not in system.traits:
                raise UserError(f"{folder} is damaged: none of its systems gives {trait.name}")
        others = [trait.name for trait in manifest.traits if trait.name not in (*_COLUMNS, MINOR)]
        self.columns = [*_COLUMNS, *others, "model", "reason"]

    def predict(
        self, paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
    ) -> list[Row]:
        """A file that cannot be read gets the status `error` and a `reason`; the rest go on."""
        names = [paths] if isinstance(paths, str | os.PathLike) else paths
        return list(self.rows(os.fspath(name) for name in names))

    def rows(self, paths: Iterable[str]) -> Iterator[Row]:
        def analyse(path: str) -> tuple[str, Analysis]:
            return path, analyse_clip(Clip(path), self.manifest.frontend)

        least = BATCH_FRAMES // BATCH_UTTERANCES
        analysed = self._device.stream(analyse, paths)
        for batch in batches(
            analysed, BATCH_FRAMES, lambda item: max(least, item[1].speech_frames)
        ):
            estimates = self._estimates([found for _, found in batch if found.status == OK])
            answers = (
                dict(zip(estimates, row, strict=True))
                for row in zip(*estimates.values(), strict=True)
            )
            for path, found in batch:
                seconds = round(found.speech_frames * self.manifest.frontend.shift_ms / 1000, 2)
                yield {
                    **dict.fromkeys(self.columns),
                    "path": path,
                    "status": found.status,
                    "model": self.manifest.name,
                    **(
                        {"speech_seconds": seconds, **self._cells(next(answers))}
                        if found.status == OK
                        else {"reason": found.reason}
                    ),
                }

    def _estimates(self, analyses: Sequence[Analysis]) -> Estimates:
        utts, streams = list(map(str, range(len(analyses)))), {}
        for name in self._panel.streams:
            is_ivector = name == "ivector"
            rows = (
                self._ivectors.of(analyses) if is_ivector else [a.streams[name] for a in analyses]
            )
            streams[name] = dict(zip(utts, rows, strict=True))
        by_system = self._panel.predict(Examples(utts, streams))
        winning = {trait: by_system[name][trait] for trait, name in self.manifest.systems.items()}
        return in_agreement(winning, self.manifest.traits)

    def _cells(self, estimates: dict[str, np.ndarray]) -> Row:
        cells: Row = {}
        for trait in self.manifest.traits:
            estimate = estimates[trait.name]
            if trait.name != MINOR:
                cells[trait.name] = answer(trait, estimate)
            if trait.name in _PROBABILITIES:
                column, name = _PROBABILITIES[trait.name]
                cells[column] = round(float(estimate[trait.classes.index(name)]), 4)
        if AGE in self.manifest.margins:
            low, high = (estimates[AGE] + self.manifest.margins[AGE]).clip(0).round(2).tolist()
            cells |= {"age_low": low, "age_high": high}
        return cells
