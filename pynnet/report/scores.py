"""The report's sections on all systems: their scores, their spread, and what ensembles hold."""

import numpy as np

from pyfeat.tsv import read_tsv
from pynnet.recipe.work import Work
from pynnet.report.blocks import Section, Table
from pynnet.scoring.summary import (
    FURTHER_METRICS,
    LEGEND,
    ON_CHOICES,
    SHOWN_METRICS,
    Rows,
    by_system,
    score_table,
    score_text,
)
from pynnet.systems.specs import FusionSpec
from pynnet.systems.system import WEIGHTS_FILE, Description


def all_systems(work: Work) -> Section:
    section = of_results(read_tsv(work.results_file), "All systems")
    note = f"{section.note} {ON_CHOICES}".replace("`", "")
    if special := [name for name in work.trained_systems() if work.settings.system[name].speakers]:
        note += f" Meant for some speakers only, but scored on all: {', '.join(special)}."
    return Section(section.title, note, tables=[*section.tables, *_members(work)])


def of_results(rows: Rows, title: str) -> Section:
    parts = dict.fromkeys((row["set"], row["subset"]) for row in rows)
    tables = [
        Table(
            f"systems_{part}_{subset}",
            f"{part}: {subset}",
            score_table(rows, part, subset, SHOWN_METRICS),
            folded=(part, subset) != ("test", "all"),
        )
        for part, subset in sorted(parts, key=lambda key: key[0] != "test")
        if part == "test" or subset == "all"
    ]
    further = score_table(rows, "test", "all", FURTHER_METRICS)
    tables.append(Table("systems_further", "test: all, further metrics", further, folded=True))
    return Section(title, LEGEND, tables=tables)


def _members(work: Work) -> list[Table]:
    rows = []
    for name in work.trained_systems():
        description = Description.read(work.system(name))
        if isinstance(spec := description.spec, FusionSpec):
            with np.load(work.system(name) / WEIGHTS_FILE) as arrays:
                for trait in description.targets:
                    weights = zip(spec.members, arrays[f"{trait.name}.weights"], strict=True)
                    members = ", ".join(f"{k} {weight:.3g}" for k, weight in weights if weight)
                    rows.append([name, trait.name, spec.rule, members])
    header = ["ensemble", "trait", "rule", "members and weights"]
    return [Table("ensembles", "What the ensembles hold", [header, *rows], folded=True)] * bool(
        rows
    )


def seeds(work: Work) -> Section:
    cells = {}
    for row in read_tsv(work.seeds_file) if work.settings.seeds > 1 else []:
        if row["set"] == "test" and row["metric"] in SHOWN_METRICS:
            mean, deviation = (
                score_text(row["metric"], float(row[k])) for k in ("mean", "deviation")
            )
            cells[row["system"], f"{row['trait']} {row['metric']}"] = f"{mean} ± {deviation}"
    return Section(
        "Seeds",
        f"Mean and standard deviation on test over {work.settings.seeds} seeds of the networks. "
        "The split and the i-vectors stay the same.",
        tables=[Table("seeds", "Spread over seeds", by_system(cells))] if cells else [],
    )
