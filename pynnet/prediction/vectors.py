"""The i-vectors of analysed recordings, from a UBM's and an extractor's files."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from pyfeat.device import Device
from pyfeat.frontend.settings import FrontEnd
from pyfeat.frontend.streams import Analysis
from pyfeat.ivector.extractor import Estimator
from pyfeat.ivector.sizes import require_memory
from pyfeat.ivector.statistics import Collector
from pyfeat.kaldi.models import read_extractor, read_gmm, require_matching


class Ivectors:
    def __init__(
        self, frontend: FrontEnd, ubm_file: Path, extractor_file: Path, device: Device
    ) -> None:
        ubm, extractor = read_gmm(ubm_file), read_extractor(extractor_file)
        require_matching(frontend, ubm, extractor)
        require_memory(extractor.projections.shape, device.free_bytes(), training=False)
        self._collector, self._estimator = Collector(ubm, device), Estimator(extractor, device)

    def of(self, analyses: Iterable[Analysis]) -> list[np.ndarray]:
        statistics = list(self._collector.statistics(found.streams["frames"] for found in analyses))
        return list(self._estimator.ivectors(statistics))
