"""Clips as listeners get them: plain WAV at one rate and level, with none of the original tags."""

import asyncio
import io
import secrets
import shutil
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import soundfile

from pyfeat.audio import KALDI_SCALE, Clip, read_clip
from pyfeat.errors import UserError
from pyfeat.frontend.activity import normalise_level
from pyfeat.frontend.settings import FrontEnd
from pyfeat.progress import note

MAX_SECONDS = 60
HEADROOM = 0.99


class Sounds:
    """Each is made when it is first heard, in a folder that lasts as long as the server."""

    def __init__(self, clips: Mapping[str, Clip], frontend: FrontEnd, folder: Path) -> None:
        self._clips, self._frontend, self._folder = clips, frontend, folder
        self._made: dict[str, Path] = {}
        self.unreadable: set[str] = set()
        self.close()
        folder.mkdir(mode=0o700)

    async def get(self, utt: str) -> Path | None:
        try:
            return self._made.get(utt) or await asyncio.to_thread(self._make, utt)
        except UserError as error:
            note(f"{utt} is passed over from now on: {error}")
            self.unreadable.add(utt)
            return None

    def _make(self, utt: str) -> Path:
        frontend, rate = self._frontend, self._frontend.sample_rate
        samples = read_clip(self._clips[utt], rate, frontend.high_hz)[: MAX_SECONDS * rate]
        samples = normalise_level(samples, frontend) / KALDI_SCALE
        wav = io.BytesIO()
        soundfile.write(wav, samples / max(np.abs(samples).max() / HEADROOM, 1), rate, format="WAV")
        (path := self._folder / secrets.token_hex(12)).write_bytes(wav.getvalue())
        return self._made.setdefault(utt, path)

    def close(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
