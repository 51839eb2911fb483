"""Saved systems, with all those whose answers they need."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from pynnet.systems.contract import Estimates, Examples
from pynnet.systems.graph import with_sources
from pynnet.systems.specs import SystemSpec
from pynnet.systems.stream_names import FRAMES, published_stream, publisher_of
from pynnet.systems.system import System


def streams_from_audio(specs: Iterable[SystemSpec]) -> list[str]:
    return sorted({stream for spec in specs for stream in spec.streams if not publisher_of(stream)})


def take_published(estimates: Estimates, examples: Examples) -> dict[str, np.ndarray]:
    """Takes a network's frames out of its estimates, as a stream; empty if it gives none."""
    frames = estimates.pop(FRAMES, np.empty(0)).astype(np.float32)
    return dict(zip(examples.utts, frames, strict=False))


class Panel:
    def __init__(self, folder: Path, names: Iterable[str], device: str = "cpu") -> None:
        loaded: dict[str, System] = {}

        def load(name: str) -> list[str]:
            loaded[name] = System.load(folder / name, device)
            return loaded[name].description.sources

        self.systems = {name: loaded[name] for name in with_sources(names, load)}
        specs = (system.description.spec for system in self.systems.values())
        self.streams = streams_from_audio(specs)

    def predict(self, examples: Examples) -> dict[str, Estimates]:
        answers: dict[str, Estimates] = {}
        streams = dict(examples.streams)
        for name, system in self.systems.items():
            answers[name] = system.predict(replace(examples, streams=streams, answers=answers))
            streams[published_stream(name)] = take_published(answers[name], examples)
        return answers
