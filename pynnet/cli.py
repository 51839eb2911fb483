"""The `voxage` command."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence

from pyfeat.errors import UserError, describe_error
from pynnet import __version__
from pynnet.recipe.locations import ROOT


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if words[:1] == ["run"]:
        environment = os.environ | {"VOXAGE_INSTALLED_PYTHON": sys.executable}
        os.execvpe("bash", ["bash", str(ROOT / "run.sh"), *words[1:]], environment)
    options = _parser().parse_args(words)
    from pynnet.prediction.command import predict

    try:
        return predict(options.model, options.inputs, options.format)
    except BrokenPipeError:  # the reader, such as head, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except (UserError, OSError) as error:
        print(f"error: {describe_error(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "voxage", description="A speaker's age and gender from speech."
    )
    parser.add_argument("--version", action="version", version=f"voxage {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    commands.add_parser("run", help="train and score: the same as ./run.sh")
    predict = commands.add_parser("predict", help="answer for recordings")
    predict.add_argument("--model", required=True, metavar="DIR", help="a run's WORK/exp/model")
    predict.add_argument("--format", choices=("table", "csv", "json"), default="table")
    predict.add_argument("inputs", nargs="+", metavar="FILE|DIR")
    return parser
