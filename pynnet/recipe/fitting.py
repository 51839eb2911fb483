"""Fit one system of a work folder, and answer for speakers that it has not learned from."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median_high

import numpy as np

from pyfeat.kaldi.archives import write_stream
from pynnet.recipe.work import Work
from pynnet.systems.answers import Answers
from pynnet.systems.arrays import speaker_folds
from pynnet.systems.contract import Estimates, Examples, Fitting
from pynnet.systems.panel import Panel, take_published
from pynnet.systems.specs import FusionSpec, NetworkSpec
from pynnet.systems.stream_names import published_stream
from pynnet.systems.system import Description, System

ENSEMBLE_FOLDS = 5


class SystemJob:
    def __init__(self, work: Work, name: str, scratch: Path) -> None:
        self._work, self._name, settings = work, name, work.settings
        self.spec = settings.system[name]
        self._sources = list(filter(work.is_trained, self.spec.sources))
        self._is_ensemble = isinstance(self.spec, FusionSpec)
        self._is_refit = work.is_refit and not self._is_ensemble
        self._folds = work.folds if self._is_refit else []
        self._frames: dict[str, np.ndarray] = {}
        is_taught = self._sources and isinstance(self.spec, NetworkSpec)
        train = self._taught() if is_taught else self._read("train")
        self._dev = self._read("dev")
        dev = self._dev.where(np.full(len(self._dev.utts), not self._is_refit))
        seed = settings.seed + self.spec.seed_offset
        kept = self._kept_choices()
        self.fitting = Fitting(
            work.traits, train, dev, scratch, seed, settings.device, kept, work.precision_file
        )

    def write_answers(self, system: System) -> None:
        """dev.tsv goes last, since it marks the system as trained."""
        work = self._work
        if "test" in work.set_names:
            test = self._read("test")
            self._write("test", test, self._answer(system, test))
        if self._is_refit:
            on_dev = self._out_of_fold(system)
        elif self._is_ensemble:
            on_dev = self._cross_validated(system)
        else:
            on_dev = self._answer(system, self._dev)
        if isinstance(self.spec, NetworkSpec) and self.spec.publishes:
            self._answer(system, self.fitting.train)
            with write_stream(work.scp(published_stream(self._name), "train")) as writer:
                for utt, frames in self._frames.items():
                    writer.add(utt, frames)
        self._write("dev", self._dev, on_dev)

    def _answer(self, system: System, examples: Examples) -> Estimates:
        """The stream that it publishes is kept aside."""
        estimates = system.predict(examples)
        self._frames |= take_published(estimates, examples)
        return estimates

    def _write(self, part: str, examples: Examples, estimates: Estimates) -> None:
        answers = Answers.of(examples.speakers, self._work.statuses(part), estimates)
        self._work.write_answers(self._name, part, answers)

    def _read(self, part: str) -> Examples:
        streams = self.spec.training_streams if part == "train" else self.spec.streams
        examples = self._work.examples(part, streams)
        if not self._is_ensemble or part == "train":
            return examples
        answers = {k: self._work.answers(k, part).rows_of(examples.utts) for k in self._sources}
        return replace(examples, answers=answers)

    def _taught(self) -> Examples:
        """The training utterances, with the teacher's answers for them."""
        folder, device = self._work.system(self._name).parent, self._work.settings.device
        teachers = Panel(folder, self._sources, device)
        train = self._work.examples(
            "train", sorted({*self.spec.training_streams, *teachers.streams})
        )
        return replace(train, answers=teachers.predict(train))

    def _trained_folds(self) -> list[Work]:
        return [fold for fold in self._folds if fold.is_trained(self._name)]

    def _kept_choices(self) -> dict[str, float]:
        """The middle one of what the folds chose."""
        chosen = [Description.read(f.system(self._name)).choices for f in self._trained_folds()]
        keys = {key for choices in chosen for key in choices}
        return {key: median_high(each[key] for each in chosen if key in each) for key in keys}

    def _out_of_fold(self, system: System) -> Estimates:
        parts = [fold.answers(self._name, "dev") for fold in self._trained_folds()]
        return _gathered(system, self._dev.utts, ((list(a.speakers), a.estimates) for a in parts))

    def _cross_validated(self, system: System) -> Estimates:
        """An ensemble learns from dev, so its answers there come from fits on other speakers."""
        dev = self._dev
        truth = dev.truth(system.description.targets[0])
        folds = speaker_folds(dev.unit_column(), truth, ENSEMBLE_FOLDS)
        parts = []
        for fold in np.unique(folds):
            held = dev.where(folds == fold)
            fitted = System.fit(self.spec, replace(self.fitting, dev=dev.where(folds != fold)))
            parts.append((held.utts, fitted.predict(held)))
        return _gathered(system, dev.utts, parts)


def _gathered(
    system: System, utts: Sequence[str], parts: Iterable[tuple[Sequence[str], Estimates]]
) -> Estimates:
    """Where a fold had nothing to learn a trait from, its speakers get the answer of no skill."""
    rows = {utt: row for row, utt in enumerate(utts)}
    gathered: Estimates = {}
    for trait in system.traits:
        if count := len(trait.classes):
            gathered[trait.name] = np.full((len(utts), count), 1 / count)
        else:
            gathered[trait.name] = np.full(
                len(utts), np.mean(system.description.ranges[trait.name])
            )
    for part_utts, estimates in parts:
        places = np.array([rows.get(utt, -1) for utt in part_utts], int)
        for name in gathered.keys() & estimates.keys():
            gathered[name][places[places >= 0]] = estimates[name][places >= 0]
    return gathered
