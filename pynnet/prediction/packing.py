"""Gather all that prediction needs into a folder that stands alone."""

import hashlib
import shutil
from pathlib import Path

import numpy as np

from pyfeat.corpus.sets import describe_sets
from pyfeat.files import atomic_write, write_text
from pyfeat.tsv import read_tsv
from pynnet.prediction.manifest import EXTRACTOR_FILE, MANIFEST_FILE, Manifest
from pynnet.recipe.choices import Choices
from pynnet.recipe.work import Work
from pynnet.scoring.summary import SYNTHETIC, result_tables
from pynnet.systems.graph import with_sources
from pynnet.systems.specs import BEST
from pynnet.systems.system import DESCRIPTION_FILE, WEIGHTS_FILE, Description

LIMITS = (
    "Its answers are estimates from the sound of a voice, and no proof of anyone's age, gender or "
    "identity. It knows only the ages, languages and microphones of its training corpus; on others "
    "it can be wrong and still sure of itself."
)


def _packed_systems(work: Work) -> list[str]:
    """The winners, and all that they read."""
    winners = work.winners().values()
    return with_sources(winners, lambda name: Description.read(work.system(name)).sources)


def pack_model(work: Work, folder: Path) -> None:
    """model.json is written last, so a half-made folder is never taken for a model."""
    winners = work.winners()
    sources = {Path(work.ubm_file.name): work.ubm_file, Path(EXTRACTOR_FILE): work.extractor_file}
    for system in _packed_systems(work):
        for name in (DESCRIPTION_FILE, WEIGHTS_FILE):
            sources[Path("systems", system, name)] = work.system(system) / name
    digest = hashlib.sha256(repr(winners).encode())
    for target, source in sources.items():
        with source.open("rb") as original, atomic_write(folder / target) as copy:
            shutil.copyfileobj(original, copy)
        if target.name != EXTRACTOR_FILE:  # large, and the systems' weights depend on it anyway
            digest.update(source.read_bytes())
    choices = Choices.read(work.root)
    numbers = [work.traits[name] for name in winners if not work.traits[name].classes]
    truths = {trait.name: work.examples("train").truth(trait) for trait in numbers}
    on_dev = work.answers(BEST, "dev").estimates
    misses = {
        t.name: work.examples("dev", all_utts=True).truth(t) - on_dev[t.name] for t in numbers
    }
    manifest = Manifest(
        name=f"{choices.title}-{digest.hexdigest()[:8]}",
        synthetic=work.settings.synthetic,
        frontend=work.settings.frontend,
        ubm_file="final.ubm" if work.ubm_file.suffix == ".ubm" else "final.dubm",
        traits=[work.traits[name] for name in winners],
        systems=winners,
        seen={
            name: np.unique(truth[~np.isnan(truth)].round(1)).tolist()
            for name, truth in truths.items()
        },
        margins={name: _margins(miss) for name, miss in misses.items() if not np.isnan(miss).all()},
    )
    write_text(folder / "README.md", _card(work, manifest, choices))
    write_text(folder / MANIFEST_FILE, manifest.model_dump_json(indent=2) + "\n")


def _margins(misses: np.ndarray) -> tuple[float, float]:
    low, high = np.nanpercentile(misses, [5, 95]).round(2).tolist()
    return min(low, 0), max(high, 0)


def _card(work: Work, manifest: Manifest, choices: Choices) -> str:
    rows = [row for row in read_tsv(work.results_file) if row["system"] == BEST]
    ranges = [f"In training, {k} ran from {v[0]:g} to {v[-1]:g}." for k, v in manifest.seen.items()]
    paragraphs = [
        f"# voxage model {manifest.name}",
        "    voxage predict --model THIS_FOLDER FILE...",
        LIMITS,
        *[SYNTHETIC] * manifest.synthetic,
        f"Made by `{choices.command()}`.",
        " ".join([describe_sets(work.sets), *ranges]),
        result_tables(rows, ["test"]),
    ]
    return "\n\n".join(paragraphs)
