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
    try:
        return int(options.command(options))
    except BrokenPipeError:  # the reader, such as head, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except (UserError, OSError) as error:
        print(f"error: {describe_error(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


def _predict(options: argparse.Namespace) -> int:
    from pynnet.prediction.command import predict

    return predict(options.model, options.inputs, options.format)


def _compare(options: argparse.Namespace) -> int:
    from pynnet.recipe.compare import compare

    return compare(options.work, options.first, options.second, options.on, options.subset)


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
    predict.set_defaults(command=_predict)
    compare = commands.add_parser("compare", help="two systems' paired difference over speakers")
    compare.add_argument("work", metavar="WORK", help="a run's work folder")
    compare.add_argument("first", metavar="SYSTEM")
    compare.add_argument("second", metavar="SYSTEM")
    compare.add_argument("--on", choices=("test", "dev"), default="test")
    compare.add_argument("--subset", default="all", help="all, minors, adults, m or f")
    compare.set_defaults(command=_compare)
    return parser
