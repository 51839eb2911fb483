"""Classes that follow from a system's other answers: groups from years, minor from groups."""

from collections.abc import Iterable, Sequence

import numpy as np

from pyfeat.corpus.traits import Trait


def basis_of(trait: Trait, targets: Sequence[Trait]) -> Trait | None:
    """The target that `trait` follows from: its number, or else finer classes of that number."""
    if not trait.source or len(trait.classes) < 2 or trait in targets:
        return None
    numbers: Iterable[Trait] = (target for target in targets if target.name == trait.source)
    finer = (t for t in targets if t.source == trait.source and _is_finer(t, trait))
    return next(iter([*numbers, *finer]), None)


def derived_scores(trait: Trait, basis: Trait, rows: np.ndarray) -> np.ndarray:
    """Scores for a softmax. The highest is always that of the class which holds the answer."""
    if not basis.classes:
        return _nearness(trait, rows)
    return np.asarray(np.log((rows[:, :, None] * _within(basis, trait)).max(axis=1) + 1e-6))


def _within(fine: Trait, coarse: Trait) -> np.ndarray:
    return np.array([[c <= a and b <= d for c, d in coarse.spans] for a, b in fine.spans])


def _is_finer(fine: Trait, coarse: Trait) -> bool:
    within = _within(fine, coarse)
    return bool(within.any(axis=0).all() and within.any(axis=1).all())


def _nearness(trait: Trait, years: np.ndarray) -> np.ndarray:
    firsts, lasts = np.array(trait.spans).T
    completed = years[:, None] - (0 if trait.whole_years else 0.5)
    distances = np.maximum(0, np.maximum(firsts - 0.5 - completed, completed - lasts - 0.5))
    own = np.eye(len(firsts))[[trait.class_of_estimate(year) for year in years.tolist()]]
    return np.asarray(-np.maximum(distances, 0.01) * (1 - own))
