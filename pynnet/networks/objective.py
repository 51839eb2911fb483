"""What a network should say for each utterance, and what it costs to say something else."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from pyfeat.corpus.traits import Trait
from pynnet.systems.contract import Arrays, Estimates, Examples
from pynnet.systems.specs import Training


def fit_number_scalers(targets: Sequence[Trait], plan: Training, train: Examples) -> Arrays:
    """The origin and unit in which each number is learned."""
    truths = {trait.name: train.truth(trait) for trait in targets if not trait.classes}
    return {
        f"{k}.scale": np.array([np.nanmean(v), np.nanstd(v) if plan.standardise else 1])
        for k, v in truths.items()
    }


def estimates_of(targets: Sequence[Trait], outputs: Sequence[Tensor], scalers: Arrays) -> Estimates:
    estimates = {}
    for trait, output in zip(targets, outputs, strict=True):
        if trait.classes:
            estimates[trait.name] = output.softmax(dim=1).cpu().numpy()
        else:
            mean, unit = scalers[f"{trait.name}.scale"]
            estimates[trait.name] = output[:, 0].cpu().numpy() * unit + mean
    return estimates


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
        teacher = examples.answers.get(plan.teacher or "", {}) if softened else {}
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
            if trait.name in teacher:
                goal += plan.teacher_share * (teacher[trait.name] - goal)
            if not trait.classes:
                mean, unit = scalers[f"{trait.name}.scale"]
                goal = (goal - mean) / unit
            self._goals.append(torch.tensor(goal, dtype=torch.float32, device=device))
            self._weights.append(torch.tensor(weight, dtype=torch.float32, device=device))

    def loss(self, outputs: Sequence[Tensor], rows: np.ndarray) -> Tensor:
        """Summed over the targets and these utterances."""
        index, losses = torch.as_tensor(rows, device=outputs[0].device), []
        for trait, output, goal, weight in zip(
            self._targets, outputs, self._goals, self._weights, strict=True
        ):
            if trait.classes:
                each = functional.cross_entropy(output, goal[index], reduction="none")
            else:
                each = functional.mse_loss(output[:, 0], goal[index], reduction="none")
            losses.append(each @ weight[index])
        return torch.stack(losses).sum()
