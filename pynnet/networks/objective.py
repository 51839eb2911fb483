"""What a network should say for each utterance, and what it costs to say something else."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from pyfeat.corpus.traits import Trait
from pynnet.systems import ordinal
from pynnet.systems.contract import Arrays, Examples
from pynnet.systems.specs import Training

ORDINAL_WEIGHT = 4  # of the mean over its questions, most of which are easy


def fit_number_scalers(targets: Sequence[Trait], plan: Training, train: Examples) -> Arrays:
    """The origin and unit in which each number is learned, or its levels."""
    numbers = [trait for trait in targets if not trait.classes]
    if plan.ordinal:
        return {f"{t.name}.levels": ordinal.fit_levels(train.bounds(t)) for t in numbers}
    truths = {trait.name: train.truth(trait) for trait in numbers}
    return {
        f"{k}.scale": np.array([np.nanmean(v), np.nanstd(v) if plan.standardise else 1])
        for k, v in truths.items()
    }


class Objective:
    """Per target, a goal and a weight for every utterance. One without a label weighs nothing."""

    def __init__(
        self,
        targets: Sequence[Trait],
        plan: Training,
        scalers: Arrays,
        examples: Examples,
        device: str,
        softened: bool,
    ) -> None:
        self._targets, self._goals, self._weights = targets, [], []
        self._is_ordinal, self.device = plan.ordinal, device
        teacher = dict(examples.answers.get(plan.teacher or "", {})) if softened else {}
        for trait in targets:
            truth = examples.truth(trait)
            known = ~np.isnan(truth)
            goal, weight = np.nan_to_num(truth), known.astype(float)
            if trait.classes:
                goal = np.eye(len(trait.classes))[goal.astype(int)] * known[:, None]
                if plan.balance_classes:
                    counts = goal.sum(axis=0)
                    weight = goal @ (known.sum() / (counts * np.count_nonzero(counts)).clip(1))
                if softened:
                    goal += plan.smoothing * (1 / len(trait.classes) - goal)
            elif plan.ordinal:
                levels = scalers[f"{trait.name}.levels"]
                goal = ordinal.shares_above(np.nan_to_num(examples.bounds(trait)), levels)
                if trait.name in teacher:
                    points = teacher[trait.name][:, None].repeat(2, axis=1)
                    teacher[trait.name] = ordinal.shares_above(points, levels)
            if trait.name in teacher:
                goal += plan.teacher_share * (teacher[trait.name] - goal)
            if not trait.classes and not plan.ordinal:
                mean, unit = scalers[f"{trait.name}.scale"]
                goal = (goal - mean) / unit
            self._goals.append(torch.tensor(goal, dtype=torch.float32, device=device))
            self._weights.append(torch.tensor(weight, dtype=torch.float32, device=device))

    def loss(self, outputs: Sequence[Tensor], rows: np.ndarray) -> Tensor:
        """Summed over the targets and these utterances."""
        windows = outputs[0].shape[1] if outputs[0].ndim == 3 else 1  # each counts as a share
        index, losses = torch.as_tensor(rows.repeat(windows), device=outputs[0].device), []
        for trait, output, goal, weight in zip(
            self._targets, outputs[: len(self._targets)], self._goals, self._weights, strict=True
        ):
            output = output.flatten(0, -2)
            if trait.classes:
                each = functional.cross_entropy(output, goal[index], reduction="none")
            elif self._is_ordinal:
                each = ORDINAL_WEIGHT * functional.binary_cross_entropy_with_logits(
                    output, goal[index], reduction="none"
                ).mean(dim=1)
            else:
                each = functional.mse_loss(output[:, 0], goal[index], reduction="none")
            losses.append(each @ weight[index])
        return torch.stack(losses).sum() / windows
