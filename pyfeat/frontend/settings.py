"""What a front end is set by. The presets are in conf/frontends/."""

from typing import Literal, Self

from pydantic import Field, model_validator

from pyfeat.schema import Schema, unless_set


class FrontEnd(Schema):
    sample_rate: int = Field(ge=4000, le=96000)
    frame_ms: float = Field(ge=5, le=100)
    shift_ms: float = Field(ge=1, le=100)
    window: Literal["povey", "hamming"] = unless_set("povey")
    preemphasis: float = unless_set(0.97, ge=0, le=1)
    mel_bands: int = Field(ge=3, le=256)
    low_hz: float = Field(ge=0)
    high_hz: float = Field(gt=0)
    coefficients: int = Field(ge=1)
    first: Literal["c1", "c0", "energy"]
    normalise_level: bool
    vad_threshold: float
    vad_mean_scale: float = Field(ge=0)
    vad_above_noise_db: float = Field(ge=0)
    delta_order: int = Field(ge=0, le=3)
    delta_window: int = Field(ge=1, le=10)
    cmn: bool
    cmn_window: int = Field(ge=2)

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if not self.low_hz < self.high_hz <= self.sample_rate / 2:
            raise ValueError("high_hz must lie above low_hz, and at most at half of sample_rate")
        if self.coefficients + (self.first == "c1") > self.mel_bands:
            raise ValueError(f"{self.mel_bands} mel bands give too few coefficients")
        return self

    @property
    def frame_length(self) -> int:
        return int(self.sample_rate * 0.001 * self.frame_ms)

    @property
    def frame_shift(self) -> int:
        return int(self.sample_rate * 0.001 * self.shift_ms)

    @property
    def dim(self) -> int:
        """The width of the frames that the UBM sees."""
        return self.coefficients * (self.delta_order + 1)
