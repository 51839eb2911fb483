"""Two sets of i-vectors under one back end, compared in pairs over the test speakers."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from pyfeat.kaldi.archives import Stream
from pynnet.recipe.work import Work
from pynnet.scoring.bootstrap import Bootstrap
from pynnet.scoring.metrics import metrics
from pynnet.systems.contract import Estimates, Fitting
from pynnet.systems.specs import BASELINE
from pynnet.systems.system import System


def accuracy_rows(work: Work, kaldi: Path) -> Iterator[list[str]]:
    train, test = work.examples("train"), work.examples("test")

    def estimates(scp: Callable[[str], Path]) -> Estimates:
        seen = replace(train, streams={"ivector": Stream(scp("train"))})
        fitting = Fitting(work.traits, seen, work.examples("dev"), kaldi)
        system = System.fit(work.settings.system[BASELINE], fitting)
        return system.predict(replace(test, streams={"ivector": Stream(scp("test"))}))

    theirs = estimates(lambda name: kaldi / name / "ivector.scp")
    ours = estimates(lambda name: work.scp("ivector", name))
    bootstrap = Bootstrap(test.unit_column())
    yield ["test speakers", "Kaldi", "voxage", "voxage less Kaldi (95% interval)"]
    for name, trait in work.traits.items():
        metric, unit, scale = ("accuracy", "%", 100) if trait.classes else ("mae", "years", 1)
        pair = [metrics(trait, each[name], test.truth(trait))[metric] for each in (theirs, ours)]
        gap = bootstrap.difference(pair[1], pair[0])
        yield [
            f"{name} {metric}, {unit}",
            *(f"{scale * found.value():.2f}" for found in pair),
            f"{scale * gap.value:+.2f} ({scale * gap.low:+.2f} to {scale * gap.high:+.2f})",
        ]
