"""results.tsv for people: a short table for the terminal, and a page of Markdown."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple
from pathlib import Path

from pyfeat.files import write_text
from pyfeat.tsv import read_tsv
from pynnet.scoring.bootstrap import Interval
from pynnet.text_tables import aligned, markdown

type Rows = Sequence[Mapping[str, str]]

SHOWN_METRICS = ("accuracy", "uar", "mae")
FURTHER_METRICS = ("precision", "recall", "specificity", "f1", "mse", "rmse")
IN_UNITS = ("mae", "mse", "rmse")
SYNTHETIC = (
    "These voices are synthetic: the figures show that the recipe runs, not how it does on people."
)
LEGEND = (
    "Accuracy and UAR (unweighted average recall) are in percent, MAE (mean absolute error) in the "
    "trait's own unit, with 95% intervals over speakers. An utterance without an answer counts as "
    "wrong."
)
ON_CHOICES = (
    "Epochs and `best` are chosen on dev, so dev figures are hopeful. Nothing is chosen on test. "
    "`majority` always gives the scored set's commonest class, or its median."
)


def write_summaries(exp: Path, title: str, command: str, about: str, synthetic: bool) -> None:
    rows = read_tsv(exp / "results.tsv")
    page = results_page(rows, f"Results on {title}", command, about, synthetic)
    write_text(exp / "RESULTS.md", page)
    write_text(exp / "summary.txt", terminal_summary(rows, synthetic))


def terminal_summary(rows: Rows, synthetic: bool) -> str:
    table = aligned(score_table(rows, "test", "all", ("accuracy", "mae")))
    return f"Test speakers, with 95% intervals:\n{table}" + f"{SYNTHETIC}\n" * synthetic


def results_page(rows: Rows, title: str, command: str, about: str, synthetic: bool) -> str:
    parts = [
        f"# {title}\n",
        f"Generated from `exp/results.tsv` by:\n\n    {command}\n",
        f"{about}\n",
    ]
    return "\n".join([*parts, *[f"{SYNTHETIC}\n"] * synthetic, result_tables(rows)])


def result_tables(rows: Rows) -> str:
    has_dev = any(row["set"] == "dev" for row in rows)
    parts = [f"{LEGEND} {ON_CHOICES}\n" if has_dev else f"{LEGEND}\n"]
    for name in ("test", "dev"):
        found = dict.fromkeys(row["subset"] for row in rows if row["set"] == name)
        for subset in found if name == "test" else list(found)[:1]:
            table = markdown(score_table(rows, name, subset, SHOWN_METRICS))
            parts.append(f"## {name}: {subset}\n\n{table}")
    further = markdown(score_table(rows, "test", "all", FURTHER_METRICS))
    return "\n".join([*parts, f"## test: all, further metrics\n\n{further}"])


def score_table(rows: Rows, name: str, subset: str, metrics: Sequence[str]) -> list[list[str]]:
    return by_system(
        {
            (row["system"], f"{row['trait']} {row['metric']}"): interval_text(
                row["metric"], Interval(*(float(row[key]) for key in ("value", "low", "high")))
            )
            for row in rows
            if (row["set"], row["subset"]) == (name, subset) and row["metric"] in metrics
        }
    )


def by_system(cells: Mapping[tuple[str, str], str]) -> list[list[str]]:
    """A row per system, from cells by system and column."""
    systems, columns = (list(dict.fromkeys(key[axis] for key in cells)) for axis in (0, 1))
    body = [
        [system, *(cells.get((system, column), "") for column in columns)] for system in systems
    ]
    return [["system", *columns], *body]


def score_text(metric: str, value: float, signed: bool = False) -> str:
    sign = "+" * signed
    return f"{value:{sign}z.2f}" if metric in IN_UNITS else f"{100 * value:{sign}z.1f}"


def interval_text(metric: str, interval: Interval, signed: bool = False) -> str:
    value, low, high = (score_text(metric, each, signed) for each in astuple(interval))
    return f"{value} ({low}{' to ' if signed else '-'}{high})"
