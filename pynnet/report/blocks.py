"""What a report is made of: tables and figures, each of which is also a file."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from pyfeat.files import atomic_write, write_text
from pynnet.text_tables import latex

matplotlib.rcParams.update(
    {
        "text.parse_math": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "voxage",
        "pdf.fonttype": 42,  # publishers refuse the default, Type 3
        "font.size": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": 10,
        "legend.frameon": False,
    }
)


@dataclass(frozen=True)
class Table:
    name: str  # of its file
    title: str
    rows: Sequence[Sequence[str]]  # the header first
    shades: Sequence[Sequence[float]] = ()  # from 0 to 1, for the cells after each row's first
    folded: bool = False

    def save(self, folder: Path) -> None:
        write_text(folder / f"{self.name}.tex", latex(self.rows))


def matrix_table(
    name: str, title: str, truths: Sequence[str], answers: Sequence[str], counts: np.ndarray
) -> Table:
    """Counts by true class and answer, shaded by their share of the row."""
    rows = [[truth, *map(str, row)] for truth, row in zip(truths, counts, strict=True)]
    shades = (counts / counts.sum(axis=1, keepdims=True).clip(1)).tolist()
    return Table(name, title, [["true", *answers], *rows], shades)


class Chart:
    """One pair of axes, of a size that fits a paper's column and a phone."""

    def __init__(self, name: str, title: str, x: str, y: str) -> None:
        self.name, self.title = name, title
        self._figure = Figure((4, 3))
        self.axes = self._figure.add_axes((0.15, 0.15, 0.82, 0.69), xlabel=x, ylabel=y)
        # Not bold: cutting a second font down for the PDF would take as long as all the rest.
        self._figure.suptitle(title, x=0.02, horizontalalignment="left")

    def add_legend(self) -> None:
        self.axes.legend(
            loc="lower left",
            bbox_to_anchor=(-0.02, 0.97),
            ncols=4,
            fontsize=8,
            columnspacing=0.8,
            handlelength=1.6,
            handletextpad=0.3,
        )

    def data_url(self) -> str:
        svg = io.BytesIO()
        self._figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
        return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"

    def save(self, folder: Path) -> None:
        with atomic_write(folder / f"{self.name}.pdf") as file:
            self._figure.savefig(file, format="pdf", metadata={"CreationDate": None})


@dataclass(frozen=True)
class Section:
    title: str
    note: str
    charts: Sequence[Chart] = field(default_factory=list)
    tables: Sequence[Table] = field(default_factory=list)
