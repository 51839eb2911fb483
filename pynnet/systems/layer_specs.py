"""What a layer in a network's YAML file may say. Its first key names its kind."""

from typing import Annotated, Literal

from pydantic import Discriminator, Field, PositiveInt, Tag

from pyfeat.schema import Schema, unless_set

KINDS = ("dense", "conv", "bilstm", "attention", "pool", "whisper", "cnn")


class Dense(Schema):
    dense: int = Field(ge=1, le=65536)
    activation: Literal["relu", "sigmoid", "linear"] = "relu"
    dropout: float = Field(default=0, ge=0, lt=1)
    rbm: bool = unless_set(False)  # pretrain it, if it and all before it in a tower are so


class Conv(Schema):
    conv: int = Field(ge=1, le=4096)
    kernel: int = Field(ge=1, le=64)
    stride: int = Field(default=1, ge=1, le=16)


class Bilstm(Schema):
    bilstm: int = Field(ge=1, le=4096)  # per direction


class Attention(Schema):
    attention: Literal["context"]


class Pool(Schema):
    pool: Literal["statistics"]


class Whisper(Schema):
    whisper: int = Field(ge=1, le=32)  # its first layers
    width: int = Field(ge=4, le=1280, multiple_of=4)
    stride: int = Field(default=2, ge=1, le=8)  # frames per step
    pretrained: str | None = None  # the name or folder of the model to start from


class Filters(Schema):
    filters: int = Field(ge=1, le=4096)
    kernel: tuple[PositiveInt, PositiveInt]  # rows and columns
    pool: tuple[PositiveInt, PositiveInt] = (1, 1)
    activation: Literal["relu", "sigmoid", "linear"] = "relu"


class Cnn(Schema):
    """Convolutions over a vector that holds an image, row after row."""

    cnn: list[Filters] = Field(min_length=1)
    columns: int = Field(ge=1)


def _kind(layer: object) -> str | None:
    keys = dict(layer) if isinstance(layer, dict | Schema) else {}
    return next((f"[{kind}]" for kind in KINDS if kind in keys), None)


type Layer = Annotated[
    Annotated[Dense, Tag("[dense]")]
    | Annotated[Conv, Tag("[conv]")]
    | Annotated[Bilstm, Tag("[bilstm]")]
    | Annotated[Attention, Tag("[attention]")]
    | Annotated[Pool, Tag("[pool]")]
    | Annotated[Whisper, Tag("[whisper]")]
    | Annotated[Cnn, Tag("[cnn]")],
    Discriminator(
        _kind,
        custom_error_type="layer",
        custom_error_message=f"a layer needs one of the keys {', '.join(KINDS)}",
    ),
]
