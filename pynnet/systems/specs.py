"""What a system's YAML file may say."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from pyfeat.schema import Names, Schema

BASELINE, BEST = "baseline", "best"


class _Spec(Schema):
    inputs: list[Literal["ivector"]] = Field(min_length=1)
    targets: Literal["all"] | Names


class LinearSpec(_Spec):
    kind: Literal["linear"]
    stage: Literal[5] = 5


class Dense(Schema):
    dense: int = Field(ge=1, le=65536)
    activation: Literal["relu", "sigmoid", "linear"] = "relu"
    dropout: float = Field(default=0, ge=0, lt=1)


class Training(Schema):
    optimiser: Literal["sgd", "adam"]
    learning_rate: float = Field(gt=0)
    batch_size: int = Field(ge=1)
    epochs: int = Field(ge=1)
    patience: int = Field(ge=1)  # stop after this many epochs without a better one on dev
    balance_classes: bool = True


class NetworkSpec(_Spec):
    kind: Literal["network"]
    stage: Literal[6] = 6
    layers: list[Dense]
    training: Training


SystemSpec: TypeAlias = Annotated[LinearSpec | NetworkSpec, Field(discriminator="kind")]
