"""Saved systems, with all those whose answers they need."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from pynnet.systems.contract import Estimates, Examples
from pynnet.systems.graph import with_sources
from pynnet.systems.system import System


class Panel:
    def __init__(self, folder: Path, names: Iterable[str], device: str = "cpu") -> None:
        loaded: dict[str, System] = {}

        def load(name: str) -> list[str]:
            loaded[name] = System.load(folder / name, device)
            return loaded[name].description.sources

        self.systems = {name: loaded[name] for name in with_sources(names, load)}
        specs = (system.description.spec for system in self.systems.values())
        self.streams = sorted({stream for spec in specs for stream in spec.streams})

    def predict(self, examples: Examples) -> dict[str, Estimates]:
        answers: dict[str, Estimates] = {}
        for name, system in self.systems.items():
            answers[name] = system.predict(replace(examples, answers=answers))
        return answers
