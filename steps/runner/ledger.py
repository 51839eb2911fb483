"""The work folder's record of all its steps: timings, a redo under way, and where it lies."""

import os
from pathlib import Path

from runner.files import read_json, write_whole
from runner.run import state_folder
from runner.step import steps_of

TIMING_COLUMNS = ("stage", "step", "seconds", "peak_mb")


def write_timings(work: Path) -> None:
    """Of the steps that are in the run as it is set now."""
    done = set(state_folder(work).glob("done/*.json"))
    scripts = {file.name.split(".")[0] for file in done}
    current = {step.stamp_file for script in scripts for step in steps_of(work, script)}
    files = sorted(done & current, key=os.path.getmtime)
    stamps = sorted(map(read_json, files), key=lambda stamp: stamp["stage"])
    rows = [TIMING_COLUMNS, *([stamp[name] for name in TIMING_COLUMNS] for stamp in stamps)]
    write_whole(
        work / "exp" / "timings.tsv", "".join("\t".join(map(str, row)) + "\n" for row in rows)
    )


def begin_redo(work: Path, stage: int) -> None:
    """Forget `stage` and all after it, unless this same redo was interrupted."""
    marker = state_folder(work) / "redo.json"
    if read_json(marker) == stage:
        return
    for pattern in ("done/*.json", "started/*/step.json", "shelved/*/stamp.json"):
        for record in state_folder(work).glob(pattern):
            if read_json(record)["stage"] >= stage:
                record.unlink()
    write_whole(marker, str(stage))


def end_redo(work: Path) -> None:
    (state_folder(work) / "redo.json").unlink(missing_ok=True)


def follow_move(work: Path) -> None:
    """Kaldi needs absolute paths in scp files; point them here after a move or a copy."""
    record = state_folder(work) / "location"
    old = record.read_text(encoding="utf-8") if record.exists() else None
    if old == str(work):
        return
    for scp in [*work.glob("data/**/*.scp"), *work.glob("exp/**/*.scp")] if old else []:
        text = scp.read_text(encoding="utf-8")
        for folder in ("exp", "corpus"):  # what voxage itself wrote, not the user's recordings
            text = text.replace(f" {old}/{folder}/", f" {work}/{folder}/")
        write_whole(scp, text)
    write_whole(record, str(work))
