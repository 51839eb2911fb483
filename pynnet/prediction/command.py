"""`voxage predict`: from its options to printed rows and an exit status."""

import sys
from argparse import Namespace
from collections.abc import Sequence

from pyfeat.errors import WrongCall
from pyfeat.frontend.streams import ERROR
from pyfeat.listing.clips import Parts
from pyfeat.listing.columns import column_key
from pynnet.prediction import formats
from pynnet.prediction.inputs import Entry, entries_of, kept_name
from pynnet.prediction.predictor import WINDOW_SECONDS, Predictor
from pynnet.prediction.rows import Row


def predict(options: Namespace) -> int:
    if not options.timeline and (options.format == "textgrid" or options.window is not None):
        raise WrongCall("--format textgrid and --window go with --timeline")
    predictor = Predictor(options.model, over=options.over or ())
    reserved = {*predictor.columns[1:], *["start", "end"] * options.timeline}
    reserved |= {"files", "errors"} if options.by else set()
    parts = Parts(options.channel, options.tier, options.tier_text)
    entries = [e for name in options.inputs for e in entries_of(name, options.by, reserved, parts)]
    if options.format == "textgrid" and entries[0].clip.turns is not None:
        raise WrongCall("a TextGrid is for a whole recording, not a tier's turns; use --format csv")
    if options.format == "textgrid" and len(entries) > 1:
        raise WrongCall(f"a TextGrid is for one recording, not {len(entries)}; use --format csv")
    if predictor.manifest.synthetic:
        print("note: this model knows only synthetic voices, not people's", file=sys.stderr)
    kept = dict.fromkeys(name for entry in entries for name in entry.cells)
    if options.by:
        rows = _pooled(predictor, entries, kept_name(options.by, reserved))
    elif options.timeline:
        window = WINDOW_SECONDS if options.window is None else options.window
        clips = ((e, clip) for e in entries for clip in e.clip.pieces() or [e.clip])
        found = ((e, row) for e, clip in clips for row in predictor.timeline(clip, window=window))
        rows = [kept | row | entry.cells for entry, row in found]
    else:
        answers = predictor.rows(entry.clip for entry in entries)
        rows = [kept | row | entry.cells for entry, row in zip(entries, answers, strict=True)]
    formats.print_rows(rows, options.format or ("csv" if options.timeline else "table"))
    if options.by:
        return formats.print_errors(str(row["reason"]) for row in rows if row["errors"])
    return formats.print_errors(f"{r['path']}: {r['reason']}" for r in rows if r["status"] == ERROR)


def _pooled(predictor: Predictor, entries: Sequence[Entry], by: str) -> list[Row]:
    """Besides the column `by`, those stay whose cells are the same within every group."""
    firsts = {entry.group: entry.cells for entry in reversed(entries)}
    names = dict.fromkeys(name for entry in entries for name in entry.cells if name != "path")
    by = next((name for name in names if column_key(name) == column_key(by)), by)
    same = [k for k in names if all(e.cells.get(k) == firsts[e.group].get(k) for e in entries)]
    rows = predictor.pool([entry.clip for entry in entries], [entry.group for entry in entries])
    return [
        {by: None, **{name: firsts[str(group)].get(name) for name in same}, **row}
        | {by: str(group)}
        for group, row in rows.items()
    ]
