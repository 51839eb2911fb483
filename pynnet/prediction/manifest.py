"""model.json: what a model folder says about itself."""

import json
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from pyfeat.corpus.traits import Trait
from pyfeat.errors import UserError
from pyfeat.frontend.settings import FrontEnd
from pyfeat.schema import Schema, checked, unless_set
from pynnet.prediction.ages import Spread
from pynnet.systems.system import FolderName

MANIFEST_FILE = "model.json"
EXTRACTOR_FILE = "final.ie"
FORMAT_VERSION = 2


class Manifest(Schema):
    format_version: int = FORMAT_VERSION
    name: str
    synthetic: bool
    frontend: FrontEnd
    ubm_file: Literal["final.dubm", "final.ubm"]
    traits: list[Trait]
    systems: dict[str, FolderName]  # by trait
    seen: dict[
        str, Annotated[list[float], Field(min_length=1)]
    ]  # the values that each number took in training
    scales: dict[str, float] = {}  # noqa: RUF012 (that calibrate each trait's probabilities)
    age_spread: Spread | None = None
    speakers_by_year: list[float] = []  # noqa: RUF012 (in training)
    margins: dict[str, tuple[float, float]] = unless_set({})  # format 1's, in place of the spread

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        path = folder / MANIFEST_FILE
        if not path.is_file():
            raise UserError(f"{folder} is not a model folder; a run leaves one in WORK/exp/model")
        try:
            values = json.loads(path.read_bytes())
            if values["format_version"] > FORMAT_VERSION:
                raise UserError(f"{folder} was made by a newer voxage; upgrade this one")
        except (ValueError, KeyError, TypeError, RecursionError):
            raise UserError(f"{path} is damaged; copy or pack the model again") from None
        return checked(cls, values, f"{path} is damaged")
