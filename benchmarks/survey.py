"""A hundred listeners at once on loopback, and a kill of the server in the middle.

Usage: survey.py WORK, of a finished run whose ages include 10 to 14. It works on a copy of the
run's tables, as a trial. The listeners are threads of this process, on the same cores.
"""

import http.client
import random
import shutil
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np

from listeners import BACKGROUND, Listener, Server
from pynnet.survey.store import Store, store_file
from pynnet.text_tables import markdown

LISTENERS, CLIPS = 100, 10
COPIED = ("data", "exp/systems/best", "exp/settings.json")

type Answer = tuple[int, int, int]  # the listener's number, the position and the age


def take_part(number: int, port: int, pause: float, acknowledged: list[Answer]) -> list[float]:
    """After a lost connection it reloads, as a person would."""
    listener, rng = Listener(port), random.Random(number)
    while True:
        try:
            page = listener.ask("/").body
            if b'action="start"' in page:
                time.sleep(rng.uniform(0, pause))
                listener.ask("/start", BACKGROUND | {"children_ages": number})
            elif position := listener.hidden.get("position"):
                assert listener.ask(f"/audio/{position}").body.startswith(b"RIFF")
                time.sleep(rng.uniform(0, pause))
                age = rng.randint(10, 14)
                if listener.ask("/answer", {"gender": "f", "age": age}).status == 303:
                    acknowledged.append((number, int(position), age))
            else:
                return listener.seconds
        except (OSError, http.client.HTTPException):
            time.sleep(0.2)


def trial(source: Path, pause: float, kills: bool) -> list[str]:
    with tempfile.TemporaryDirectory(dir=source) as folder:
        work = Path(folder)
        for name in COPIED:
            (shutil.copytree if (source / name).is_dir() else shutil.copy)(
                source / name, work / name
            )
        acknowledged: list[Answer] = []
        with (
            Server(work, "--clips", "all", "--port", 0) as server,
            ThreadPoolExecutor(LISTENERS) as pool,
        ):
            together = threading.Barrier(LISTENERS)

            def run(number: int) -> list[float]:
                together.wait()
                return take_part(number, server.port, pause, acknowledged)

            results = pool.map(run, range(LISTENERS))
            if kills:
                while len(acknowledged) < LISTENERS * CLIPS // 2:
                    time.sleep(0.001)
                server.process.kill()
                server.process.communicate()
                server.process = Server(work, "--clips", "all", "--port", server.port).process
            times = 1000 * np.concatenate(list(results))
        with closing(Store(store_file(work, True))) as store:
            stored = [
                (int(r["children_ages"]), r["position"], r["guess_age"]) for r in store.answers()
            ]
    counts = len(times), len(acknowledged), len(stored), len(set(acknowledged) - set(stored))
    return [*map(str, counts), *(f"{each:.1f}" for each in np.percentile(times, [50, 95, 100]))]


def main() -> None:
    header = ["listeners", "requests", "acknowledged", "stored", "lost", "median ms", "95%", "most"]
    cases = {
        "up to 2 s per page": (2, False),
        "the same, with a kill": (2, True),
        "no pause": (0, False),
        "no pause, with a kill": (0, True),
    }
    rows = [[name, *trial(Path(sys.argv[1]), *case)] for name, case in cases.items()]
    print(markdown([header, *rows]))


if __name__ == "__main__":
    main()
