"""What a system's YAML file may say."""

from collections.abc import Callable
from typing import Annotated, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    PositiveFloat,
    TypeAdapter,
    model_validator,
)

from pyfeat.frontend.speech_streams import (
    ALIGNED_FRAMES,
    LOGMEL,
    SPEECH_STREAMS,
    copy_name,
)
from pyfeat.schema import Listed, Names, Schema, unless_set
from pynnet.systems.layer_specs import Attention, Cnn, Dense, Layer, Pool, Whisper
from pynnet.systems.model_specs import Model
from pynnet.systems.stream_names import (
    MFCC,
    SEQUENCES,
    VAD,
    Frames,
    Input,
    Ivector,
    Vector,
    VectorOrFrames,
    is_own,
    published_stream,
    publisher_of,
)

BASELINE, BEST, MAJORITY = "baseline", "best", "majority"
MAX_COPIES = 50

type Scaling = Literal["standard", "minmax"]


class _Spec(Schema):
    targets: Literal["all", "classes"] | Names
    crossed: bool = unless_set(False)  # learn one class for each combination of the targets'
    cap: int | None = unless_set(None, ge=1)  # training utterances per class
    speakers: dict[str, str] = {}  # noqa: RUF012 (the labels of those it learns from)
    seed_offset: int = Field(default=0, ge=0)  # set in the copies that `seeds` makes

    @property
    def streams(self) -> list[str]:
        return []

    @property
    def training_streams(self) -> list[str]:
        return self.streams

    @property
    def sources(self) -> list[str]:
        """The systems whose answers or streams this one reads."""
        return list(filter(None, map(publisher_of, self.streams)))

    def reading(self, renamed: Callable[[str], str]) -> Self:
        """The same, with other systems as its sources."""
        return self


def _from(stream: str, renamed: Callable[[str], str]) -> str:
    return published_stream(renamed(system)) if (system := publisher_of(stream)) else stream


class LinearSpec(_Spec):
    kind: Literal["linear"]
    stage: int = Field(default=5, ge=5, le=7)
    inputs: Listed[Ivector] = Field(min_length=1)

    @property
    def streams(self) -> list[str]:
        return list(self.inputs)


class _OnCopies(_Spec):
    copies: int = unless_set(0, ge=0, le=MAX_COPIES)  # distorted ones, of each training utterance

    @model_validator(mode="after")
    def _inputs_have_copies(self) -> Self:
        if self.copies and set(self.streams) - set(SPEECH_STREAMS):
            raise ValueError(f"copies are made only of the inputs {', '.join(SPEECH_STREAMS)}")
        return self

    @property
    def training_streams(self) -> list[str]:
        return [copy_name(name, copy) for name in self.streams for copy in range(self.copies + 1)]


def _weighted(value: object) -> object:
    """A list of names gives each the same weight."""
    is_list = isinstance(value, list | str)
    return dict.fromkeys(TypeAdapter(Names).validate_python(value), 1) if is_list else value


class KernelSpec(_OnCopies):
    kind: Literal["kernel"]
    stage: int = Field(default=5, ge=5, le=7)
    inputs: Annotated[dict[Vector, PositiveFloat], BeforeValidator(_weighted), Field(min_length=1)]
    gamma: float = Field(default=0.25, gt=0)  # two utterances lie about 2 apart, squared
    balance: float = unless_set(0, ge=0, le=1)  # how much of the classes' sizes to take out
    axes: int = Field(default=256, ge=1)
    landmarks: int = Field(default=1500, ge=2, le=10000)

    @property
    def streams(self) -> list[str]:
        return list(self.inputs)


class ClassicalSpec(_Spec):
    kind: Literal["classical"]
    stage: int = Field(default=5, ge=5, le=7)
    inputs: Annotated[
        dict[VectorOrFrames, PositiveFloat], BeforeValidator(_weighted), Field(min_length=1)
    ]
    supervector: int | None = Field(default=None, ge=1, le=512)  # Gaussians, to pool frames by
    scaling: Scaling = "standard"
    oversample: bool = False
    models: list[Model] = Field(min_length=1)  # several make a soft vote

    @property
    def streams(self) -> list[str]:
        return list(self.inputs)

    def reading(self, renamed: Callable[[str], str]) -> Self:
        inputs = {_from(name, renamed): weight for name, weight in self.inputs.items()}
        return self.model_copy(update={"inputs": inputs})


class GmmSpec(_Spec):
    kind: Literal["gmm"]
    stage: int = Field(default=5, ge=5, le=7)
    inputs: Listed[Frames] = Field(min_length=1, max_length=1)
    gaussians: int = Field(ge=1, le=2048)

    @property
    def streams(self) -> list[str]:
        return list(self.inputs)

    def reading(self, renamed: Callable[[str], str]) -> Self:
        return self.model_copy(update={"inputs": [_from(name, renamed) for name in self.inputs]})


class Windows(Schema):
    """A network that answers for single frames, each with its neighbours."""

    context: int = Field(ge=1, le=101)
    per_epoch: int = Field(ge=1, le=1000)  # drawn from each utterance
    per_answer: int = Field(ge=1, le=1000)  # evenly spread


class Plateau(Schema):
    factor: float = Field(gt=0, lt=1)
    patience: int = Field(ge=1)  # epochs without a lower loss on dev
    floor: float = Field(ge=0)


class Training(Schema):
    optimiser: Literal["sgd", "adam"]
    learning_rate: float = Field(gt=0)
    plateau: Plateau | None = None
    batch_size: int = Field(ge=1)
    epochs: int = Field(ge=1)
    patience: int = Field(ge=1)  # stop after this many epochs without a better one on dev
    choose_by: Literal["error", "loss"] = "error"
    averaging: float = Field(default=0, ge=0, lt=1)  # earlier epochs' share of the weights
    balance_classes: bool = True
    standardise: bool = False  # numbers, so that their unit does not drown other targets' losses
    conv_l2: float = Field(default=0, ge=0)
    smoothing: float = Field(default=0, ge=0, lt=1)
    teacher: str | None = None
    teacher_share: float = Field(default=1, gt=0, le=1)
    ordinal: bool = unless_set(False)  # learn a number as the chance of lying above each level
    cosine: bool = unless_set(False)  # the rate rises for an epoch, then falls to 0 at the last
    half: bool = unless_set(False)  # learn in 16 bits where that is faster, and store weights so


class NetworkSpec(_OnCopies):
    kind: Literal["network"]
    stage: int = Field(default=6, ge=5, le=7)
    inputs: Listed[Input] = Field(min_length=1)
    branches: dict[Input, list[Layer]] = {}  # noqa: RUF012 (before the inputs are joined)
    towers: list[list[Layer]] = unless_set([])  # side by side, after the inputs are joined
    join: Literal["concatenate", "sum"] = unless_set("concatenate")  # of the towers
    layers: list[Dense] = []  # noqa: RUF012
    each_head: list[Layer] = unless_set([])  # for every target that `heads` does not name
    scaling: Scaling = unless_set("standard")
    windows: Windows | None = unless_set(None)
    heads: dict[str, list[Dense]] = {}  # noqa: RUF012 (by target, before its output layer)
    length_percentile: float = Field(default=80, gt=0, le=100)
    max_frames: int = Field(default=2000, ge=1)
    training: Training

    @model_validator(mode="after")
    def _layers_fit_their_inputs(self) -> Self:
        if spare := set(self.branches) - set(self.inputs):
            raise ValueError(f"branches has {min(spare)}, which is not among the inputs")
        if isinstance(self.targets, list) and (unknown := set(self.heads) - set(self.targets)):
            raise ValueError(f"heads has {min(unknown)}, which is not among the targets")
        if len(sequences := list(filter(self._is_sequence, self.inputs))) > 1:
            raise ValueError(f"inputs may hold only one of {' and '.join(sequences)}")
        ours = (name for name in self.inputs if not is_own(name))
        if any((name in ALIGNED_FRAMES) != bool(self.windows) for name in ours):
            raise ValueError(f"windows goes with the inputs {' and '.join(ALIGNED_FRAMES)} alone")
        if not all(
            isinstance(k, Dense | Cnn) for row in (*self.towers, self.each_head) for k in row
        ):
            raise ValueError("towers and each_head hold only dense and cnn layers")
        ends = {row[-1].dense if row and isinstance(row[-1], Dense) else 0 for row in self.towers}
        if self.join == "sum" and (len(ends) != 1 or 0 in ends):
            raise ValueError("towers that are summed must end in dense layers of one width")
        for name in self.inputs:
            is_sequence = self._is_sequence(name)
            for place, layer in enumerate(self.branches.get(name, [])):
                if isinstance(layer, Whisper) and (place or name != LOGMEL):
                    raise ValueError(f"branches.{name}: whisper must be the first layer on logmel")
                if not isinstance(layer, Dense | Cnn) and not is_sequence:
                    raise ValueError(
                        f"branches.{name}: only dense layers, or a cnn, can follow a vector"
                    )
                is_sequence &= not isinstance(layer, Attention | Pool)
            if is_sequence:
                raise ValueError(f"branches.{name} needs an attention or pool layer at its end")
        return self

    @property
    def publishes(self) -> bool:
        """What its towers give for each window is a stream for other systems."""
        return bool(self.windows and self.towers)

    @property
    def sequence(self) -> str | None:
        return next(filter(self._is_sequence, self.inputs), None)

    def _is_sequence(self, name: str) -> bool:
        """The user's own features are one if their branch pools them."""
        is_pooled = any(isinstance(k, Attention | Pool) for k in self.branches.get(name, []))
        return name in SEQUENCES or (is_own(name) and is_pooled)

    @property
    def streams(self) -> list[str]:
        return [*self.inputs, *[VAD] * (MFCC in self.inputs)]

    @property
    def sources(self) -> list[str]:
        return [self.training.teacher] if self.training.teacher else []

    def reading(self, renamed: Callable[[str], str]) -> Self:
        teacher = self.training.teacher and renamed(self.training.teacher)
        training = self.training.model_copy(update={"teacher": teacher})
        return self.model_copy(update={"training": training})


class Member(Schema):
    weight: float = Field(default=1, gt=0)
    # For classes: its probabilities, or 1 for its likeliest class, or 1 for its number's class.
    answer: Literal["probabilities", "decision", "number"] = "probabilities"


def _members(value: object) -> object:
    """A list of names, or a weight for each, is short for the full form."""
    if isinstance(value, list | str):
        return {name: {} for name in TypeAdapter(Names).validate_python(value)}
    if isinstance(value, dict):
        return {k: v if isinstance(v, dict) else {"weight": v} for k, v in value.items()}
    return value


class Gate(Schema):
    system: str
    trait: str
    members: dict[str, str]  # by the trait's class


class FusionSpec(_Spec):
    kind: Literal["fusion"]
    stage: int = Field(default=7, ge=5, le=7)
    rule: Literal["average", "vote", "search", "stack", "hard_gate", "soft_gate"]
    members: Annotated[dict[str, Member], BeforeValidator(_members), Field(min_length=1)]
    gate: Gate | None = None
    ties: str | None = None  # who decides a tied vote, if not the member that is best on dev

    @model_validator(mode="after")
    def _names_are_members(self) -> Self:
        if self.rule.endswith("_gate") != bool(self.gate):
            raise ValueError("the rules hard_gate and soft_gate, and no others, need a gate")
        if self.gate and set(self.gate.members.values()) != set(self.members):
            raise ValueError("gate.members must name each of the members, and no other system")
        if self.ties and (self.rule != "vote" or self.ties not in self.members):
            raise ValueError("ties must name a member of a vote")
        return self

    @property
    def sources(self) -> list[str]:
        return [*self.members, *([self.gate.system] if self.gate else [])]

    def reading(self, renamed: Callable[[str], str]) -> Self:
        gate = self.gate and Gate(
            system=renamed(self.gate.system),
            trait=self.gate.trait,
            members={key: renamed(name) for key, name in self.gate.members.items()},
        )
        members = {renamed(name): member for name, member in self.members.items()}
        ties = self.ties and renamed(self.ties)
        return self.model_copy(update={"members": members, "gate": gate, "ties": ties})


type SystemSpec = Annotated[
    LinearSpec | KernelSpec | ClassicalSpec | GmmSpec | NetworkSpec | FusionSpec,
    Field(discriminator="kind"),
]
