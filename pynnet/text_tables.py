"""Tables for people: aligned on a terminal, in Markdown or in LaTeX."""

from collections.abc import Sequence


def aligned(rows: Sequence[Sequence[str]]) -> str:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
    return "\n".join(lines) + "\n"


def markdown(rows: Sequence[Sequence[str]]) -> str:
    escapes = str.maketrans({mark: f"\\{mark}" for mark in "\\|<>[]*`"})
    lines = [[printable(cell).translate(escapes) for cell in row] for row in rows]
    lines.insert(1, ["---"] * len(rows[0]))
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def latex(rows: Sequence[Sequence[str]]) -> str:
    """For the package booktabs. Brackets and stars are braced, lest they join a row's end."""
    named = {"\\": "backslash", "~": "asciitilde", "^": "asciicircum"}
    named |= {"<": "less", ">": "greater", "|": "bar"}
    escapes = str.maketrans(
        {mark: f"\\{mark}" for mark in "&%$#_{}"}
        | {mark: f"{{{mark}}}" for mark in "[*"}
        | {mark: f"\\text{name}{{}}" for mark, name in named.items()}
    )
    header, *body = (
        " & ".join(printable(cell).translate(escapes) for cell in row) + r" \\" for row in rows
    )
    lines = [rf"\begin{{tabular}}{{l{'r' * (len(rows[0]) - 1)}}}", r"\toprule", header, r"\midrule"]
    return "\n".join([*lines, *body, r"\bottomrule", r"\end{tabular}", ""])


def printable(text: str) -> str:
    """A file name may hold line breaks or codes that a terminal would obey."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
