"""Networks as a kind of system: from streams to tensors, and from weights to arrays."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from pyfeat.corpus.traits import Trait
from pyfeat.device import Device
from pyfeat.errors import UserError
from pynnet.networks.feed import Feed, fit_scalers
from pynnet.networks.network import Network
from pynnet.networks.objective import Objective, estimates_of, fit_number_scalers
from pynnet.networks.training import Judge, train
from pynnet.scoring.metrics import selection_error
from pynnet.systems.contract import Arrays, Estimates, Examples, Fitted, Fitting
from pynnet.systems.specs import NetworkSpec

ERROR_FLOOR = 0.05  # so that a faultless head does not make the others' errors count for nothing


def fit(spec: NetworkSpec, targets: Sequence[Trait], fitting: Fitting) -> Fitted:
    device, plan = Device.named(fitting.device).name, spec.training
    examples, dev = (_labelled(part, targets) for part in (fitting.train, fitting.dev))
    if plan.teacher and not {t.name for t in targets} & set(examples.answers.get(plan.teacher, {})):
        raise UserError(f"the teacher {plan.teacher} answers for none of this system's targets")
    scalers = fit_scalers(spec, examples) | fit_number_scalers(targets, plan, examples)
    if "epochs" in fitting.kept:
        plan = plan.model_copy(update={"epochs": int(fitting.kept["epochs"])})
    network = _network(spec, targets, scalers)
    epochs = train(
        network,
        plan,
        Feed(spec, scalers, examples, device),
        Objective(targets, plan, scalers, examples, device, softened=True),
        _judge(spec, targets, scalers, dev, device) if dev.utts else None,
        fitting.seed,
        fitting.scratch,
    )
    weights = {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}
    return Fitted(scalers | weights, {"epochs": epochs} if dev.utts else {})


def load(
    spec: NetworkSpec, targets: Sequence[Trait], arrays: Arrays, device: str
) -> Callable[[Examples], Estimates]:
    with torch.device("meta"):  # no weights are made only to be replaced
        network = _network(spec, targets, arrays)
    weights = {name: torch.from_numpy(arrays[name]) for name in network.state_dict()}
    network.load_state_dict(weights, assign=True)
    network.to(device)

    def predict(examples: Examples) -> Estimates:
        outputs = _outputs(network, Feed(spec, arrays, examples, device))
        return estimates_of(targets, outputs, arrays)

    return predict


def _network(spec: NetworkSpec, targets: Sequence[Trait], scalers: Arrays) -> Network:
    return Network(spec, {name: len(scalers[f"{name}.mean"]) for name in spec.inputs}, targets)


def _labelled(examples: Examples, targets: Sequence[Trait]) -> Examples:
    truths = [examples.truth(trait) for trait in targets]
    return examples.where(np.isfinite(truths).sum(axis=0) > 0)


@torch.no_grad()
def _outputs(network: Network, feed: Feed) -> list[Tensor]:
    network.eval()
    rows, outputs = zip(*((batch.rows, network(batch)) for batch in feed.by_length()), strict=True)
    order = torch.as_tensor(np.concatenate(rows).argsort(), device=feed.device)
    return [torch.cat(parts)[order] for parts in zip(*outputs, strict=True)]


def _judge(
    spec: NetworkSpec, targets: Sequence[Trait], scalers: Arrays, dev: Examples, device: str
) -> Judge:
    feed = Feed(spec, scalers, dev, device)
    objective = Objective(targets, spec.training, scalers, dev, device, softened=False)
    truths = [dev.truth(trait) for trait in targets]

    def judge(network: Network) -> dict[str, float]:
        outputs = _outputs(network, feed)
        estimates = estimates_of(targets, outputs, scalers).values()
        errors = np.array(list(map(selection_error, targets, estimates, truths)))
        errors += ERROR_FLOOR * (len(targets) > 1)
        return {
            "dev_loss": float(objective.loss(outputs, np.arange(len(feed)))) / len(feed),
            "dev_error": float(np.nanprod(errors)),  # in a product, the units do not matter
        }

    return judge
