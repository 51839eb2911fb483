import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from pyfeat.corpus.traits import describe_traits
from pynnet.networks import layers
from pynnet.networks.feed import Feed, fit_scalers, receptive_field
from pynnet.networks.network import Network
from pynnet.systems import layer_specs
from tests.pynnet.toys import examples, spec_of

THESIS = describe_traits(
    {"gender": {"a": "f", "b": "m"}, "age": {"a": 9.0}}, ["9to12", "13to14", "15to19"]
)
C5, C3, C4 = "C3/1 C5/3 C5/3 C5/3 C5/3", "C3/1 C5/3 C5/3", "C3/1 C3/1 C3/1 C3/1"
JOINT = f"600>D4000(.7) | {C3} B128 Att | 4256>D1500(.5) 1500>D300(.3)"
# As the specification writes them: C conv, B BiLSTM, and D, S, L dense with ReLU, sigmoid, nothing.
ARCHITECTURES = {
    "ivector_dnn_gender": "600>D4000(.5) 4000>D2000(.4) | 2000>2",
    "ivector_dnn_age": "600>D2000(.7) 2000>D1000(.4) 1000>S100 | 100>1",
    "ivector_dnn_group": "600>D2000(.6) 2000>D2000(.2) 2000>D2000(.4) | 2000>3",
    "ivector_dnn_gender_age": "600>D1500(.4) | 1500>S100 | 1500>2 | 100>1",
    "ivector_dnn_gender_age_deep": "600>D3000(.6) 3000>D1500(.4) | 1500>S100 | 1500>2 | 100>1",
    "ivector_dnn_group_age": "600>D600(.4) | 600>D2000(.4) | 600>S100 | 2000>3 | 100>1",
    "crnn_gender": f"{C4} B64 B64 Att | 128>2",
    "crnn_distilled": f"{C5} B128 Att | 256>D100(.1) | 100>3",
    "crnn_smoothed": f"{C5} B128 Att | 256>3",
    "crnn_half_distilled": f"{C5} B128 Att | 256>3",
    "bilstm_gender_age": "B64 B64 Att | 128>S100 | 128>2 | 100>1",
    "joint_linear_group": f"{C5} B128 Att 256>L100(.1) | 700>L100(.1) | 100>3",
    "joint_dnn_gender": f"{JOINT} | 300>2",
    "joint_dnn_group": f"{JOINT} 300>D300(.3) | 300>3",
}
FOR_MALES = ["ivector_dnn_age", "crnn_distilled", "crnn_half_distilled", "joint_dnn_group"]


def network_of(name):
    spec = spec_of(name)
    outputs = {target: len(THESIS[target].classes) or 1 for target in spec.targets}
    return Network(spec, {"ivector": 600, "mfcc": 20}, outputs)


def notation(layer):
    if isinstance(layer, layers.Conv):
        assert layer.conv.out_channels == 128
        return f"C{layer.conv.kernel_size[1]}/{layer.conv.stride[1]}"
    if isinstance(layer, layers.Dense):
        letter = {"ReLU": "D", "Sigmoid": "S", "Identity": "L"}[type(layer.activation).__name__]
        dropout = f"({str(layer.dropout.p)[1:]})" if layer.dropout.p else ""
        return f"{layer.linear.in_features}>{letter}{layer.linear.out_features}{dropout}"
    return "Att" if isinstance(layer, layers.Attention) else f"B{layer.onward.hidden_size}"


@pytest.mark.parametrize("name", [*ARCHITECTURES, *(f"{name}_male" for name in FOR_MALES)])
def test_networks_have_the_thesiss_layers(name):
    with torch.device("meta"):
        network = network_of(name)
    stacks = [*network.branches, network.body, *network.heads]
    found = [" ".join(map(notation, stack)) for stack in stacks if len(stack)]
    found += [f"{output.in_features}>{output.out_features}" for output in network.outputs]
    assert " | ".join(found) == ARCHITECTURES[name.removesuffix("_male")]


@pytest.mark.parametrize(
    ("name", "steps", "field"),
    [
        ("crnn_distilled", [1105, 367, 121, 39, 12], 163),
        ("joint_dnn_gender", [1105, 367, 121], 19),
        ("crnn_gender", [1105, 1103, 1101, 1099], 9),
    ],
)
def test_convolutions_give_the_thesiss_steps(name, steps, field):
    values, lengths, found = torch.zeros(2, 1107, 20), torch.tensor([1107, field]), []
    for layer in list(network_of(name).branches[-1])[: len(steps)]:
        values, lengths = layer(values, lengths)
        found.append(values.shape[1])
    assert (found, lengths.tolist()) == (steps, [steps[-1], 1])
    assert receptive_field(spec_of(name)) == field


@pytest.mark.parametrize("name", ["crnn_smoothed", "crnn_gender", "bilstm_gender_age"])
def test_padding_never_reaches_an_answer(name):
    spec, (branch,) = spec_of(name), network_of(name).eval().branches
    lengths = receptive_field(spec) + torch.tensor([0, 1, 90, 200])
    values = torch.randn(4, int(lengths.max()), 20, generator=torch.Generator().manual_seed(0))
    for row, length in zip(values, lengths, strict=True):
        row[length:] *= 1000
    for row, length, together in zip(values, lengths, branch(values, lengths), strict=True):
        torch.testing.assert_close(branch(row[None, :length], length[None])[0], together)


@given(st.lists(st.integers(1, 9), min_size=1, max_size=4))
def test_the_bilstm_equals_torchs_own_on_packed_sequences(lengths):
    torch.manual_seed(0)
    ours = layers.Bilstm(3, layer_specs.Bilstm(bilstm=4))
    peer = torch.nn.LSTM(3, 4, batch_first=True, bidirectional=True)
    reverse = {f"{name}_reverse": weights for name, weights in ours.backward.state_dict().items()}
    peer.load_state_dict(ours.onward.state_dict() | reverse)
    values = torch.randn(len(lengths), max(lengths), 3)
    packed = torch.nn.utils.rnn.pack_padded_sequence(values, lengths, True, enforce_sorted=False)
    expected = torch.nn.utils.rnn.unpack_sequence(peer(packed)[0])
    for row, wanted in zip(ours(values, torch.tensor(lengths))[0], expected, strict=True):
        torch.testing.assert_close(row[: len(wanted)], wanted)


def test_attention_follows_its_formula():
    layer = layers.Attention(5, layer_specs.Attention(attention="context"))
    steps = torch.randn(7, 5)
    scores = (steps @ layer.projection.weight.T + layer.projection.bias).tanh()
    weights = (scores @ layer.context.weight[0]).exp()
    found, _ = layer(steps[None], torch.tensor([7]))
    torch.testing.assert_close(found[0], weights @ steps / weights.sum())


def test_sequences_are_cut_to_the_80th_percentile_and_short_ones_are_filled():
    spec, train = spec_of("crnn_smoothed"), examples(0, frames=(30, 600))
    spoken = np.array([train.streams["vad"][utt].sum() for utt in train.utts])
    feed = Feed(spec, fit_scalers(spec, train), train)
    batches = list(feed.shuffled(8, np.random.default_rng(0)))
    rows = np.concatenate([batch.rows for batch in batches])
    lengths = np.concatenate([batch.lengths for batch in batches])
    assert sorted(rows) == list(range(len(spoken)))
    np.testing.assert_array_equal(lengths, spoken[rows].clip(163, round(np.percentile(spoken, 80))))
    padded = sum(batch.values["mfcc"][..., 0].size for batch in batches)
    assert padded < 1.1 * lengths.sum()


def test_answers_hear_whole_utterances_up_to_max_frames():
    spec, train = spec_of("crnn_gender", max_frames="500"), examples(0, frames=(30, 600))
    spoken = np.array([train.streams["vad"][utt].sum() for utt in train.utts])
    for batch in Feed(spec, fit_scalers(spec, train), train).by_length():
        np.testing.assert_array_equal(batch.lengths, spoken[batch.rows].clip(max=500))
