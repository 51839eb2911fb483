"""`voxage measure`: each recording's acoustic measures, as CSV or JSON."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from pyfeat.corpus.datadir import read_corpus
from pyfeat.device import Device
from pyfeat.errors import WrongCall
from pyfeat.frontend.measures import COLUMNS, measures_of
from pyfeat.frontend.settings import FrontEnd
from pyfeat.frontend.streams import ERROR
from pyfeat.listing.clips import Parts
from pynnet.prediction import formats
from pynnet.prediction.inputs import Entry, entries_of
from pynnet.recipe.resolving import DEFAULT_FRONTEND, frontend_values


def measure(inputs: Sequence[str], output_format: str, parts: Parts) -> int:
    entries = [entry for name in inputs for entry in _entries(name, parts)]
    measured = partial(measures_of, frontend=FrontEnd(**frontend_values(DEFAULT_FRONTEND)))
    found = Device().stream(measured, (entry.clip for entry in entries))
    kept = dict.fromkeys(name for entry in entries for name in entry.cells)
    rows = [kept | row | entry.cells for entry, row in zip(entries, found, strict=True)]
    formats.print_rows(rows, output_format)
    return formats.print_errors(f"{r['path']}: {r['reason']}" for r in rows if r["status"] == ERROR)


def _entries(name: str, parts: Parts) -> list[Entry]:
    if not (folder := Path(name)).joinpath("wav.scp").exists():
        return entries_of(name, None, COLUMNS, parts)
    if parts.tier:
        raise WrongCall(f"--tier is for files and tables; {name} names its parts in segments")
    data = read_corpus(folder, {"all": folder}, []).sets["all"].on_channel(parts.channel)
    return [
        Entry(data.clip(utt), {"utt": utt, "speaker": speaker, "path": data.clip(utt).source})
        for utt, speaker in data.speakers.items()
    ]
