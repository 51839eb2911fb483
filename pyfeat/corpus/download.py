"""Fetch a corpus's .tar.gz, check that it is whole, and unpack it."""

import gzip
import http.client
import shutil
import tarfile
import urllib.error
import urllib.request
import zlib
from collections.abc import Callable
from pathlib import Path

from pyfeat.errors import UserError
from pyfeat.progress import Progress

MEGABYTE = 1 << 20
TIMEOUT_SECONDS = 60


def download_and_unpack(url: str, folder: Path, check: Callable[[Path], None]) -> None:
    """Make `folder`, unless it is there. An interrupted download carries on where it stopped.

    `check` raises UserError if something is missing from what was unpacked.
    """
    if folder.exists():
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    archive = folder.with_name(f"{folder.name}.tar.gz.partial")
    try:
        _fetch(url, archive)
    except (
        urllib.error.URLError,
        http.client.HTTPException,
        ConnectionError,
        TimeoutError,
    ) as error:
        raise UserError(
            f"cannot download {url} ({error}); run again to carry on, or unpack a copy "
            "yourself and give it as --corpus"
        ) from None
    unpacking = folder.with_name(f"{folder.name}.partial")
    shutil.rmtree(unpacking, ignore_errors=True)
    try:
        with gzip.open(archive) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
            tar.extractall(unpacking, filter="data")
            while stream.read(MEGABYTE):  # gzip compares its checksum only at the very end
                pass
        check(unpacking)
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError, UserError) as error:
        archive.unlink()
        shutil.rmtree(unpacking, ignore_errors=True)
        raise UserError(f"{url} arrived damaged ({error}); run again to fetch it anew") from None
    unpacking.rename(folder)
    archive.unlink()


def _fetch(url: str, archive: Path) -> None:
    have = archive.stat().st_size if archive.exists() else 0
    request = urllib.request.Request(url, headers={"Range": f"bytes={have}-"} if have else {})
    try:
        response = urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS)
    except urllib.error.HTTPError as error:
        if error.code == http.HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return  # nothing is left to fetch
        raise
    resumed = response.status == http.HTTPStatus.PARTIAL_CONTENT
    with response, archive.open("ab" if resumed else "wb") as file:
        size = file.tell() + int(response.headers.get("Content-Length", 0))
        progress = Progress("MB downloaded", size // MEGABYTE, file.tell() // MEGABYTE)
        while block := response.read(MEGABYTE):
            file.write(block)
            progress.advance(len(block) // MEGABYTE)
        if file.tell() < size:
            raise ConnectionError(f"it stopped after {file.tell()} of {size} bytes")
