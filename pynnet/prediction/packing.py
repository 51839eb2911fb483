"""Gather all that prediction needs into a folder that stands alone."""

import hashlib
import shutil
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from pyfeat.corpus.traits import AGE
from pyfeat.encoders.settings import ENCODER_FOLDER
from pyfeat.files import atomic_write, write_text
from pyfeat.frontend.marks import mark_of
from pyfeat.frontend.speech_streams import ENCODER
from pynnet.prediction.ages import fit_spread, speakers_by_year
from pynnet.prediction.card import model_card
from pynnet.prediction.manifest import EXTRACTOR_FILE, MANIFEST_FILE, Manifest
from pynnet.prediction.recordings import write_marks
from pynnet.recipe.choices import Choices
from pynnet.recipe.work import POOLED, Work
from pynnet.systems.graph import with_sources
from pynnet.systems.panel import streams_from_audio
from pynnet.systems.specs import BEST
from pynnet.systems.stream_names import IVECTOR
from pynnet.systems.system import DESCRIPTION_FILE, WEIGHTS_FILE, Description, System


def packed_streams(work: Work) -> list[str]:
    return streams_from_audio(work.settings.system[name] for name in _packed_systems(work))


def pack_model(work: Work, folder: Path) -> None:
    """model.json is written last, so a half-made folder is never taken for a model."""
    digest = hashlib.sha256(repr((work.winners(), work.scales())).encode())
    for name in _packed_systems(work):
        System.load(work.system(name)).save(folder / "systems" / name, as_onnx=True)
        for file in (DESCRIPTION_FILE, WEIGHTS_FILE):
            digest.update((work.system(name) / file).read_bytes())
    for target, source in _stream_files(work).items():
        with source.open("rb") as original, atomic_write(folder / target) as copy:
            shutil.copyfileobj(original, copy)
    write_marks(folder, map(mark_of, work.stream("mfcc", *POOLED).values()))
    manifest = _manifest(work, f"{Choices.read(work.root).title}-{digest.hexdigest()[:8]}")
    write_text(folder / "README.md", model_card(work, manifest))
    write_text(folder / MANIFEST_FILE, manifest.model_dump_json(indent=2) + "\n")


def _packed_systems(work: Work) -> list[str]:
    """The winners, and all that they read."""
    winners = work.winners().values()
    return with_sources(winners, lambda name: Description.read(work.system(name)).sources)


def _stream_files(work: Work) -> Mapping[Path, Path]:
    streams, files = packed_streams(work), {}
    if IVECTOR in streams:
        files = {Path(work.ubm_file.name): work.ubm_file, Path(EXTRACTOR_FILE): work.extractor_file}
    if ENCODER in streams:
        files |= {Path(ENCODER_FOLDER, path.name): path for path in work.encoder_folder.iterdir()}
    return files


def _manifest(work: Work, name: str) -> Manifest:
    winners, train, dev = work.winners(), work.examples("train"), work.examples("dev")
    traits = [work.traits[name] for name in winners]
    bounds = {trait.name: train.bounds(trait) for trait in traits if not trait.classes}
    seen = {
        name: np.unique(rows[~np.isnan(rows)].round(1)).tolist() for name, rows in bounds.items()
    }
    spread = None
    if AGE in winners and (dev := dev.where(~np.isnan(dev.truth(work.traits[AGE])))).utts:
        on_dev = work.answers(BEST, "dev").rows_of(dev.utts)
        spread = fit_spread(traits, seen[AGE], on_dev, dev.bounds(work.traits[AGE]))
    speakers = train.speaker_column().tolist()
    return Manifest(
        name=name,
        synthetic=work.settings.synthetic,
        frontend=work.settings.frontend,
        ubm_file="final.ubm" if work.ubm_file.suffix == ".ubm" else "final.dubm",
        traits=traits,
        systems=winners,
        seen=seen,
        scales=work.scales(),
        age_spread=spread,
        speakers_by_year=speakers_by_year(speakers, bounds[AGE]) if AGE in bounds else [],
    )
