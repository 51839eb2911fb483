"""Speakers who must stay together, as they share a family, a school or the like."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from pyfeat.corpus.datadir import DataDir, joined
from pyfeat.errors import UserError, some
from pyfeat.listing.speakers import id_key
from pyfeat.progress import note

USUAL = ("child", "family")  # are kept together wherever a corpus has them
_FLAGS = {"yes", "no", "y", "n", "true", "false", "0", "1"}  # such a column says who is a child


def with_units(sets: Mapping[str, DataDir], split_by: Sequence[str] | None) -> dict[str, DataDir]:
    """From the labels that `split_by` names. Speakers with any such label in common are a unit."""
    whole = joined(list(sets.values()))
    speakers = set(whole.speakers.values())
    links = set(whole.units.items()) if split_by is None else set()
    for name in linking_columns(split_by):
        if not (labels := whole.labels.get(name)) and split_by:
            raise UserError(f"split_by: the corpus has no column {name}, spk2{name} or utt2{name}")
        if not split_by and set((labels or {}).values()) <= _FLAGS:
            continue
        own = {(whole.speakers[u], f"{name}={id_key(str(k))}") for u, k in (labels or {}).items()}
        if own and (without := speakers - {speaker for speaker, _ in own}):
            note(f"speakers {some(without)} have no {name}, so each is taken to have its own")
        links |= own
    units = _connected({link for link in links if link[0] in speakers})
    if len(set(units.values())) == len(units):  # nobody is tied to anybody
        units = {}
    return {
        name: replace(data, units={k: units[k] for k in data.speakers.values() if k in units})
        for name, data in sets.items()
    }


def linking_columns(split_by: Sequence[str] | None) -> list[str]:
    return [name for name in (USUAL if split_by is None else split_by) if name != "speaker"]


def _connected(links: set[tuple[str, str]]) -> dict[str, str]:
    """Each speaker's unit, named by the first of the labels that link it."""
    parents = {label: label for _, label in links}

    def root(label: str) -> str:
        while parents[label] != label:
            parents[label] = label = parents[parents[label]]
        return label

    firsts: dict[str, str] = {}
    for speaker, label in links:
        low, high = sorted(map(root, (firsts.setdefault(speaker, label), label)))
        parents[high] = low
    return {speaker: root(label) for speaker, label in firsts.items()}
