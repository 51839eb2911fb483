"""Which pretrained encoder gives the stream `encoder`, and where a run keeps its copy."""

from pydantic import Field

from pyfeat.schema import Schema

ENCODER_FOLDER = "pretrained"


class EncoderSettings(Schema):
    model: str = Field(min_length=1)  # a name on the Hugging Face hub, or a folder
    depth: int = Field(ge=1)
