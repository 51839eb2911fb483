"""Clips as listeners get them: plain WAV at one rate and level, with none of the original tags."""

import asyncio
import io
import re
import wave
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus

import numpy as np
from starlette.responses import Response

from pyfeat.audio import KALDI_SCALE, Clip, read_clip
from pyfeat.errors import UserError
from pyfeat.frontend.activity import normalise_level
from pyfeat.frontend.settings import FrontEnd
from pyfeat.progress import note

MAX_SECONDS = 60
HEADROOM = 0.99
KEPT_BYTES = 200_000_000


class Sounds:
    """Each is made when it is first due, and kept in memory alone."""

    def __init__(self, clips: Mapping[str, Clip], frontend: FrontEnd) -> None:
        self._clips, self._frontend = clips, frontend
        self._kept: dict[str, bytes] = {}
        self._size = 0
        self._decoder = ThreadPoolExecutor(1)  # more would only take turns with the server
        self.unreadable: set[str] = set()

    async def get(self, utt: str) -> bytes | None:
        if wav := self._kept.get(utt):
            return wav
        try:
            wav = await asyncio.wrap_future(self._decoder.submit(self._make, utt))
        except UserError as error:
            note(f"{utt} is passed over from now on: {error}")
            self.unreadable.add(utt)
            return None
        self._size += len(wav) - len(self._kept.pop(utt, b""))
        self._kept[utt] = wav
        while self._size > KEPT_BYTES:
            self._size -= len(self._kept.pop(next(iter(self._kept))))
        return wav

    def _make(self, utt: str) -> bytes:
        frontend, rate = self._frontend, self._frontend.sample_rate
        samples = read_clip(self._clips[utt], rate, frontend.high_hz)[: MAX_SECONDS * rate]
        samples = normalise_level(samples, frontend)
        samples /= max(np.abs(samples).max() / (HEADROOM * KALDI_SCALE), 1)
        with wave.open(file := io.BytesIO(), "wb") as wav:
            wav.setparams((1, 2, rate, len(samples), "NONE", ""))
            wav.writeframes(samples.round().astype(np.int16).tobytes())
        return file.getvalue()


def sound_response(wav: bytes, wanted: str) -> Response:
    """`wanted` is the header Range, without which Safari plays nothing and others cannot seek."""
    headers = {"Accept-Ranges": "bytes"}
    if not (span := re.fullmatch(r"bytes=(\d{1,12})-(\d{0,12})", wanted)):
        return Response(wav, HTTPStatus.OK, headers, "audio/wav")
    first, last = int(span[1]), min(int(span[2] or len(wav)), len(wav) - 1)
    if first > last:
        return Response(status_code=416, headers={"Content-Range": f"bytes */{len(wav)}"})
    headers["Content-Range"] = f"bytes {first}-{last}/{len(wav)}"
    return Response(wav[first : last + 1], HTTPStatus.PARTIAL_CONTENT, headers, "audio/wav")
