"""Times every feature through every interface, beside its peers, as tables in Markdown.

CORPUS is speechocean762. After a kill, the same command keeps what was measured and does the rest.
VOXAGE_TEST_DATA and VOXAGE_KALDI are as for against_kaldi.py.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from pyfeat.files import write_text

HERE = Path(__file__).parent


def parts(corpus: Path, work: Path, nkululeko: str | None) -> dict[str, list[object]]:
    """Each script's arguments. Later ones read the work folders that `recipes` leaves."""
    default = work / "default"
    found: dict[str, list[object]] = {
        "recipes": [corpus, work],
        "interfaces": [default, work / "inputs"],
        "front_ends": [default, work / "front_ends"],
        "one_ivector": [default],
        "epochs": [work / "families"],
        "matrix_peak": [default],
        "survey": [default],
        "against_kaldi": [corpus, work / "kaldi"],
        "on_gpu": [corpus, work / "kaldi"],
    }
    if nkululeko:
        found["against_nkululeko"] = [default, work / "nkululeko", nkululeko, "whisper-tiny"]
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path, help="a folder for 30 GB of output")
    parser.add_argument("--only", nargs="+", choices=list(parts(HERE, HERE, "python")))
    parser.add_argument("--nkululeko", metavar="PYTHON", help="that of its own environment")
    options = parser.parse_args()
    work = options.work.resolve()
    for name, words in parts(options.corpus.resolve(), work, options.nkululeko).items():
        if options.only and name not in options.only:
            continue
        if not (tables := work / f"{name}.md").exists():
            command = [sys.executable, str(HERE / f"{name}.py"), *map(str, words)]
            done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
            if done.returncode:
                sys.exit(f"error: {name} failed; mend it, or leave it out with --only")
            write_text(tables, done.stdout)
        print(f"# {name}\n\n{tables.read_text('utf-8')}", flush=True)


if __name__ == "__main__":
    main()
