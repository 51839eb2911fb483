"""Networks as a kind of system: from streams to tensors, and from weights to arrays."""

from collections.abc import Callable, Sequence

import numpy as np
import torch

from pyfeat.corpus.traits import Trait
from pyfeat.device import require_device
from pyfeat.errors import UserError
from pynnet.networks.answering import estimates_of, output_width, outputs_in_order
from pynnet.networks.feed import Feed, fit_scalers, input_widths
from pynnet.networks.network import Network
from pynnet.networks.objective import Objective, fit_number_scalers
from pynnet.networks.precision import uses_bfloat16
from pynnet.networks.training import Judge, train
from pynnet.scoring.metrics import selection_error
from pynnet.systems.contract import Arrays, Estimates, Examples, Fitted, Fitting
from pynnet.systems.specs import NetworkSpec

ERROR_FLOOR = 0.05  # so that a faultless head does not make the others' errors count for nothing


def fit(spec: NetworkSpec, targets: Sequence[Trait], fitting: Fitting) -> Fitted:
    device, plan = require_device(fitting.device), spec.training
    examples, dev = (_labelled(part, targets) for part in (fitting.train, fitting.dev))
    if plan.teacher and not {t.name for t in targets} & set(examples.answers.get(plan.teacher, {})):
        raise UserError(f"the teacher {plan.teacher} answers for none of this system's targets")
    scalers = fit_scalers(spec, examples) | fit_number_scalers(targets, plan, examples)
    if "epochs" in fitting.kept:
        plan = plan.model_copy(update={"epochs": int(fitting.kept["epochs"])})
    network = new_network(spec, targets, scalers)
    in_16_bits = plan.half and uses_bfloat16(device, fitting.precision_file)
    epochs = train(
        network,
        plan.model_copy(update={"half": in_16_bits}),
        Feed(spec, scalers, examples, spec.copies),
        Objective(targets, plan, scalers, examples, device, softened=True),
        _judge(spec, targets, scalers, dev) if dev.utts else None,
        fitting.seed,
        fitting.scratch,
    )
    if plan.half:
        network.half().float()
    weights = {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}
    return Fitted(scalers | weights, {"epochs": epochs} if dev.utts else {})


def load(
    spec: NetworkSpec, targets: Sequence[Trait], arrays: Arrays, device: str
) -> Callable[[Examples], Estimates]:
    network = trained_network(spec, targets, arrays).to(device)

    def predict(examples: Examples) -> Estimates:
        return estimates_of(targets, _outputs(network, Feed(spec, arrays, examples)), arrays)

    return predict


def trained_network(spec: NetworkSpec, targets: Sequence[Trait], arrays: Arrays) -> Network:
    with torch.device("meta"):  # no weights are made only to be replaced
        network = new_network(spec, targets, arrays)
    weights = {name: torch.from_numpy(arrays[name]) for name in network.state_dict()}
    network.load_state_dict(weights, assign=True)
    return network


def new_network(spec: NetworkSpec, targets: Sequence[Trait], scalers: Arrays) -> Network:
    inputs = input_widths(spec, scalers)
    return Network(spec, inputs, {trait.name: output_width(trait, scalers) for trait in targets})


def _labelled(examples: Examples, targets: Sequence[Trait]) -> Examples:
    truths = np.array([examples.truth(trait) for trait in targets])
    return examples.where(np.asarray(np.isfinite(truths).any(axis=0)))


@torch.no_grad()
def _outputs(network: Network, feed: Feed) -> list[np.ndarray]:
    network.eval()
    return outputs_in_order(lambda b: [each.cpu().numpy() for each in network(b)], feed.by_length())


def _judge(spec: NetworkSpec, targets: Sequence[Trait], scalers: Arrays, dev: Examples) -> Judge:
    feed = Feed(spec, scalers, dev)
    objective = Objective(targets, spec.training, scalers, dev, "cpu", softened=False)

    def judge(network: Network) -> dict[str, float]:
        outputs = _outputs(network, feed)
        estimates = estimates_of(targets, outputs, scalers).values()
        truths = map(dev.truth_near, targets, estimates)
        errors = np.array(list(map(selection_error, targets, estimates, truths)))
        errors += ERROR_FLOOR * (len(targets) > 1)
        loss = objective.loss(list(map(torch.from_numpy, outputs)), np.arange(len(feed)))
        return {
            "dev_loss": float(loss) / len(feed),
            "dev_error": float(np.nanprod(errors)),  # in a product, the units do not matter
        }

    return judge
