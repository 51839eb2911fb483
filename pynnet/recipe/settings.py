"""What the settings of a run may be."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from pyfeat.channels import parse_channel
from pyfeat.corpus.commonvoice import CommonVoiceSettings
from pyfeat.corpus.traits import AGE_GROUP, MINOR, parse_groups
from pyfeat.encoders.settings import EncoderSettings
from pyfeat.frontend.settings import FrontEnd
from pyfeat.listing.settings import Layout
from pyfeat.schema import Listed, Names, Schema, Text
from pynnet.recipe.catalogue import Needs
from pynnet.systems.specs import SystemSpec
from pynnet.systems.stream_names import is_own

MAX_GAUSSIANS = 16384
MAX_DIM = 4096
MAX_FOLDS = 100
MAX_SEEDS = 100

_COLUMNS = {"utt", "speaker", "status", "path", "model", "reason", AGE_GROUP, MINOR}


def _trait_names(names: list[str]) -> list[str]:
    if not names or any(name in _COLUMNS or not name.isidentifier() for name in names):
        raise ValueError(f"name traits by single words, none of {', '.join(sorted(_COLUMNS))}")
    return names


def _column_names(names: list[str]) -> list[str]:
    if not all(name.isidentifier() for name in names):
        raise ValueError("name each column by one word, as in spk2NAME or utt2NAME")
    return names


def _feature_name(name: str) -> str:
    if not is_own(name):
        raise ValueError("name features by one word that is none of voxage's own streams")
    return name


def _fold_count(folds: int) -> int:
    if folds == 1:
        raise ValueError("give 2 or more folds, or 0 for none")
    return folds


class Split(Schema):
    test: float = Field(gt=0, lt=1)
    dev: float = Field(ge=0, lt=1)
    seed: int = Field(ge=0)


class Ubm(Schema):
    gaussians: int | None = Field(ge=1, le=MAX_GAUSSIANS)
    covariance: Literal["diag", "full"]
    kaldi_file: Path | None


class Ivector(Schema):
    dim: int | None = Field(ge=1, le=MAX_DIM)
    passes: int = Field(ge=1)
    kaldi_file: Path | None


class Report(Schema):
    by: Annotated[Names, AfterValidator(_column_names)]


class Seeds(Schema):
    seeds: int = Field(ge=1, le=MAX_SEEDS)


class Settings(Seeds):
    corpus: Path | None
    importer: str
    download_url: str | None
    commonvoice: CommonVoiceSettings | None = None
    layout: Layout | None = None
    channel: Annotated[Text, AfterValidator(parse_channel)] | None = None
    leave_out: Names | None = None
    split_by: Annotated[Names, AfterValidator(_column_names)] | None = None
    features: dict[Annotated[str, AfterValidator(_feature_name)], Listed[Path]] | None = None
    synthetic: bool
    traits: Annotated[Names, AfterValidator(_trait_names)]
    age_groups: Annotated[Names, AfterValidator(lambda groups: list(parse_groups(groups)))]
    max_unreadable: float = Field(ge=0, le=1)
    split: Split
    frontend: FrontEnd
    ubm: Ubm
    ivector: Ivector
    encoder: EncoderSettings = EncoderSettings(model="openai/whisper-base", depth=6)
    streams: list[str] = []  # noqa: RUF012 (those of excerpts that the systems read)
    candidates: Names | None = None
    systems: list[str]
    system: dict[str, SystemSpec]  # also the copies for further seeds
    needs: dict[str, Needs]
    folds: Annotated[int, Field(ge=0, le=MAX_FOLDS), AfterValidator(_fold_count)]
    report: Report
    card: str | None = None
    device: str = Field(pattern=r"^(auto|cpu|cuda(:\d+)?)$")
    seed: int = Field(ge=0)

    @model_validator(mode="after")
    def _extractor_has_its_ubm(self) -> Self:
        if self.ivector.kaldi_file and not self.ubm.kaldi_file:
            raise ValueError("an extractor works only with its own UBM; set ubm.kaldi_file too")
        return self
