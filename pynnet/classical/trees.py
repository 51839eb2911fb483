"""A decision tree, or a random forest."""

import numpy as np

from pynnet.systems.contract import Arrays
from pynnet.systems.model_specs import Forest, Tree


def fit(
    spec: Tree | Forest, rows: np.ndarray, truth: np.ndarray, classes: int, seed: int
) -> Arrays:
    """The nodes of all trees in a row. A leaf leads to itself, and holds one class or number."""
    from sklearn import ensemble, tree

    options = {"min_samples_leaf": spec.min_leaf, "random_state": seed}
    if isinstance(spec, Forest):
        kind = ensemble.RandomForestClassifier if classes else ensemble.RandomForestRegressor
        model = kind(spec.trees, max_features="sqrt", **options).fit(rows, truth)
    else:
        kind = tree.DecisionTreeClassifier if classes else tree.DecisionTreeRegressor
        model = kind(**options).fit(rows, truth)
    grown = [each.tree_ for each in (model.estimators_ if isinstance(spec, Forest) else [model])]
    roots = np.cumsum([0, *(each.node_count for each in grown[:-1])])
    children, answers = [], []
    for root, each in zip(roots, grown, strict=True):
        sides, values = np.array([each.children_left, each.children_right]), each.value[:, 0]
        children.append(root + np.where(sides < 0, np.arange(each.node_count), sides).T)
        answers.append(model.classes_[values.argmax(axis=1)] if classes else values[:, 0])
    return {
        "roots": roots,
        "depth": np.array(max(each.max_depth for each in grown)),
        "children": np.vstack(children).astype(np.int32),
        "features": np.hstack([each.feature for each in grown]).clip(0).astype(np.int32),
        "thresholds": np.hstack([each.threshold for each in grown]),
        "answers": np.hstack(answers).astype(np.float32),
    }


def predict(spec: Tree | Forest, arrays: Arrays, rows: np.ndarray, classes: int) -> np.ndarray:
    rows, nodes = rows.astype(np.float32), np.tile(arrays["roots"], (len(rows), 1))
    for _ in range(int(arrays["depth"])):
        values = np.take_along_axis(rows, arrays["features"].take(nodes), axis=1)
        sides = values > arrays["thresholds"].take(nodes)
        nodes = arrays["children"].take(2 * nodes + sides)
    answers = arrays["answers"].take(nodes)
    if not classes:
        return np.asarray(answers.mean(axis=1))
    return np.column_stack([(answers == each).mean(axis=1) for each in range(classes)])
