"""What a system's YAML file may say."""

from collections.abc import Callable
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, PositiveFloat, TypeAdapter, model_validator

from pyfeat.frontend.speech_streams import LOGMEL, SPEECH_STREAMS, copy_name
from pyfeat.schema import Names, Schema, unless_set
from pynnet.systems.layer_specs import Attention, Dense, Layer, Pool, Whisper

BASELINE, BEST = "baseline", "best"
IVECTOR, MFCC, VAD = "ivector", "mfcc", "vad"
SEQUENCES = (MFCC, LOGMEL)
MAX_COPIES = 50

type Vector = Literal["ivector", "prosody", "spectrum", "encoder"]
type Input = Literal["ivector", "prosody", "spectrum", "encoder", "mfcc", "logmel"]


class _Spec(Schema):
    targets: Literal["all"] | Names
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
        """The systems whose answers this one reads."""
        return []


class LinearSpec(_Spec):
    kind: Literal["linear"]
    stage: int = Field(default=5, ge=5, le=7)
    inputs: list[Literal["ivector"]] = Field(min_length=1)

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
    axes: int = Field(default=256, ge=1)
    landmarks: int = Field(default=1500, ge=2, le=10000)

    @property
    def streams(self) -> list[str]:
        return list(self.inputs)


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
    inputs: list[Input] = Field(min_length=1)
    branches: dict[Input, list[Layer]] = {}  # noqa: RUF012 (before the inputs are joined)
    layers: list[Dense] = []  # noqa: RUF012
    heads: dict[str, list[Dense]] = {}  # noqa: RUF012 (by target, before its output layer)
    length_percentile: float = Field(default=80, gt=0, le=100)
    max_frames: int = Field(default=2000, ge=1)
    training: Training

    @model_validator(mode="after")
    def _layers_fit_their_inputs(self) -> Self:
        if spare := set(self.branches) - set(self.inputs):
            raise ValueError(f"branches has {min(spare)}, which is not among the inputs")
        if self.targets != "all" and (unknown := set(self.heads) - set(self.targets)):
            raise ValueError(f"heads has {min(unknown)}, which is not among the targets")
        if set(SEQUENCES) <= set(self.inputs):
            raise ValueError(f"inputs may hold only one of {' and '.join(SEQUENCES)}")
        for name in self.inputs:
            is_sequence = name in SEQUENCES
            for place, layer in enumerate(self.branches.get(name, [])):
                if isinstance(layer, Whisper) and (place or name != LOGMEL):
                    raise ValueError(f"branches.{name}: whisper must be the first layer on logmel")
                if not isinstance(layer, Dense) and not is_sequence:
                    raise ValueError(f"branches.{name}: only dense layers can follow a vector")
                is_sequence &= not isinstance(layer, Attention | Pool)
            if is_sequence:
                raise ValueError(f"branches.{name} needs an attention or pool layer at its end")
        return self

    @property
    def sequence(self) -> Input | None:
        return next((name for name in self.inputs if name in SEQUENCES), None)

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
    LinearSpec | KernelSpec | NetworkSpec | FusionSpec, Field(discriminator="kind")
]
