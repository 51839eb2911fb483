"""The report's sections on the run: learning curves, and time per stage."""

from itertools import groupby

from matplotlib.ticker import MaxNLocator

from pyfeat.tsv import read_tsv
from pynnet.recipe.work import Work
from pynnet.report.blocks import Chart, Section, Table
from pynnet.systems.system import Description

STAGES = ("data", "features", "UBM", "extractor", "vectors", "classical", "networks", "ensembles")
_CURVES = {"loss": ("train", "#6b7280"), "dev_loss": ("dev", "#009e73")}


def learning_curves(work: Work) -> Section:
    judged = work.folds or [work]
    charts = []
    for name in work.trained_systems():
        folders = [w.system(name) for w in judged if (w.system(name) / "history.tsv").exists()]
        if not folders:
            continue
        chart = Chart(f"learning_{name}", name, "epoch", "loss")
        for folder in folders:
            history, mark = read_tsv(folder / "history.tsv"), "_" * (folder != folders[0])
            for key in (key for key in _CURVES if key in history[0]):
                (label, colour), losses = _CURVES[key], [float(row[key]) for row in history]
                chart.axes.plot(range(1, len(losses) + 1), losses, color=colour, label=mark + label)
            if kept := int(Description.read(folder).choices.get("epochs", 0)):
                loss = float(history[kept - 1]["dev_loss"])
                chart.axes.plot(kept, loss, "ko", markersize=4, label=f"{mark}kept")
        chart.axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        chart.add_legend()
        charts.append(chart)
    note = "Training losses include dropout and softened targets. With folds, each has its curves."
    return Section("Learning curves", note, charts)


def times(work: Work) -> Section:
    steps = read_tsv(work.exp / "timings.tsv")
    steps = [row for row in steps if int(row["stage"]) < len(STAGES)]
    rows = [["stage", "steps", "seconds", "peak MB"]]
    for stage, group in groupby(steps, lambda row: int(row["stage"])):
        found = [(float(row["seconds"]), int(row["peak_mb"])) for row in group]
        seconds, peak = sum(each for each, _ in found), max(each for _, each in found)
        rows.append([f"{stage} {STAGES[stage]}", str(len(found)), f"{seconds:.1f}", str(peak)])
    every = [["step", "seconds", "peak MB"], *(list(row.values())[1:] for row in steps)]
    return Section(
        "Time per stage",
        "Seconds are summed over steps, which may run side by side. Memory is the largest step's.",
        tables=[Table("time", "Stages", rows), Table("time_by_step", "Steps", every, folded=True)],
    )
