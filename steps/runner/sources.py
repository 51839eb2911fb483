"""How the runner tells that files outside the work folder have changed."""

import glob
import os
import re
import zlib

LISTING = re.compile(r"(?:^|/)\./(\*|\*\*/\*)([.,\w]+)$")


def file_state(path: str) -> list[int] | None:
    """Size and time; of a listing, such as FOLDER/./**/*.wav,.mp3, a checksum of the names."""
    if listing := LISTING.search(path):
        found = glob.iglob(listing[1], root_dir=path[: listing.start() + 1], recursive=True)
        names = (name for name in found if name.lower().endswith(tuple(listing[2].split(","))))
        return [zlib.crc32(os.fsencode("\0".join(sorted(k for k in names if k[:2] != "~$"))))]
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return [status.st_size, status.st_mtime_ns]
