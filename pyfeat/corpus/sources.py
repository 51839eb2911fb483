"""The files that wav.scp names, by themselves or inside a command."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

_WORD = re.compile(r"""(?:'[^']*'|"[^"]*"|\\.|[^\s'"|;&<>\\])+""")


def files_of(source: str) -> list[str]:
    if not source.endswith("|"):
        return [source]
    return [path for path in _paths(source) if os.path.isfile(path)]


def absolute_sources(recordings: Mapping[str, str], roots: Sequence[Path]) -> dict[str, str]:
    """Relative paths start at the first root that has any of them."""
    relative = {p for source in recordings.values() for p in _paths(source) if not os.path.isabs(p)}
    holding = (root for root in roots if any(os.path.isfile(root / path) for path in relative))
    root = next(holding, roots[0]).absolute()

    def rooted(word: re.Match[str]) -> str:
        path = _as_path(word[0])
        found = path in relative and os.path.isfile(root / path)
        return shlex.quote(os.path.join(root, path)) if found else word[0]

    return {
        name: _WORD.sub(rooted, source) if source.endswith("|") else os.path.join(root, source)
        for name, source in recordings.items()
    }


def _paths(source: str) -> Iterator[str]:
    if source.endswith("|"):
        yield from filter(None, map(_as_path, _WORD.findall(source)))
    else:
        yield source


def _as_path(word: str) -> str:
    """Empty for a word that names no folder and has no suffix, such as a program or an option."""
    if "/" not in word and "." not in word:
        return ""
    return "".join(shlex.split(word)) if re.search(r"""['"\\]""", word) else word
