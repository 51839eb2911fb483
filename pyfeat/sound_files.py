"""Opening a recording: a file, what a command writes, or what ffmpeg makes of a container."""

import io
import os
import re
import shutil
import subprocess
from functools import lru_cache
from pathlib import Path

import soundfile

from pyfeat.errors import UserError

HEADER_BYTES = 4096
# By their first bytes. Naming the format keeps ffmpeg from following playlists.
_CONTAINERS = {
    rb"....ftyp": "mov",
    rb"\x1a\x45\xdf\xa3": "matroska",
    rb"\x30\x26\xb2\x75": "asf",
    rb"#!AMR": "amr",
    rb"\xff[\xf0\xf1\xf8\xf9]": "aac",
}
_LEAST_PLACEHOLDER = 0x7FFF0000  # of the sizes that programs write when they stream


def open_sound(source: str, is_command: bool) -> soundfile.SoundFile:
    if is_command:
        return _from_bytes(_output(("bash", "-o", "pipefail", "-c", source), "the command"))
    if not source or "\0" in source:
        raise UserError("the path is empty" if not source else "the path holds a null byte")
    try:
        sound = open_file(source)
    except soundfile.LibsndfileError:
        if (converted := _converted(source)) is None:
            raise
        return _from_bytes(converted)
    if sound.frames:
        return sound
    sound.close()
    return _from_bytes(Path(source).read_bytes())


def open_file(path: str) -> soundfile.SoundFile:
    # Opened here, since libsndfile does not say why a file cannot be opened.
    with open(path, "rb", buffering=0) as file:
        return soundfile.SoundFile(os.dup(file.fileno()))


def is_cut_short(sound: soundfile.SoundFile) -> bool:
    """libsndfile reads what there is of a WAV file, and says so only in its log."""
    sizes = re.search(r"^data : (\d+) \(should be (\d+)\)", sound.extra_info, re.MULTILINE)
    return bool(sizes and int(sizes[2]) < int(sizes[1]) < _LEAST_PLACEHOLDER)


def _converted(path: str) -> bytes | None:
    with open(path, "rb") as file:
        head, state = file.read(HEADER_BYTES), os.fstat(file.fileno())
    if head.startswith(b"NIST_1A") and b"shorten" in head:
        raise UserError(
            "it is SPHERE compressed with shorten; convert it, or write in wav.scp: "
            "ID sph2pipe -f wav -p -c 1 FILE |"
        )
    kinds = (kind for start, kind in _CONTAINERS.items() if re.match(start, head, re.DOTALL))
    if not (kind := next(kinds, None)):
        return None
    if not shutil.which("ffmpeg"):
        raise UserError(
            "its format, such as m4a, needs ffmpeg; put that on PATH, or write in wav.scp: "
            "ID /path/to/ffmpeg -v error -i FILE -f wav - |"
        )
    reading = "-f", kind, "-i", f"file:{os.path.abspath(path)}"
    command = "ffmpeg", "-nostdin", "-v", "error", *reading, "-vn", "-f", "wav", "-"
    return _output(command, "ffmpeg", state.st_mtime_ns)


def _from_bytes(raw: bytes) -> soundfile.SoundFile:
    # A program that streams WAV cannot go back to fill in the length, and some leave 0.
    if raw.startswith(b"RIFF") and b"data\0\0\0\0" in raw[:HEADER_BYTES]:
        raw = raw.replace(b"data\0\0\0\0", b"data\xff\xff\xff\xff", 1)
    return soundfile.SoundFile(io.BytesIO(raw))


@lru_cache(maxsize=1)  # the segments of one recording follow each other
def _output(command: tuple[str, ...], name: str, version: int = 0) -> bytes:
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
    if result.returncode:
        complaint = " ".join(os.fsdecode(result.stderr).split())[-200:]
        raise UserError(f"{name} ended with status {result.returncode}: {complaint}")
    return result.stdout
