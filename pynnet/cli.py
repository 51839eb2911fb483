"""The `voxage` command."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence

from pyfeat.errors import as_exit_status, show_warnings_plainly
from pyfeat.heap import kept_for_good
from pynnet import __version__
from pynnet.recipe.handing_over import to_recipe, to_script
from pynnet.recipe.locations import SHIPPED_MODEL
from pynnet.survey.options import add_commands


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if words[:1] == ["run"]:
        to_recipe(*words[1:])
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # we run our own threads
    show_warnings_plainly()
    options = _parser().parse_args(words)
    with as_exit_status():
        try:
            return int(options.command(options))
        except BrokenPipeError:  # the reader, such as head, has seen enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 128 + signal.SIGPIPE


def _predict(options: argparse.Namespace) -> int:
    with kept_for_good():
        from pynnet.prediction.command import predict

    return predict(options)


def _evaluate(options: argparse.Namespace) -> int:
    words = options.model or SHIPPED_MODEL, options.corpus, options.work, options.channel
    to_script("evaluate", *words)


def _new(options: argparse.Namespace) -> int:
    words = options.name, options.corpus or "", *options.set
    to_script("new_recipe", *words)


def _measure(options: argparse.Namespace) -> int:
    from pyfeat.listing.clips import Parts
    from pynnet.prediction.measuring import measure

    parts = Parts(options.channel, options.tier, options.tier_text)
    return measure(options.inputs, options.format, parts)


def _channel(text: str) -> str:
    if not text:
        return text
    from pyfeat.channels import parse_channel

    try:
        return parse_channel(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(error) from None


def _filled(text: str) -> str:
    if not text:  # usually a shell variable that was never set
        raise argparse.ArgumentTypeError("it is empty")
    return text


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
    new = commands.add_parser("new", help="start a recipe for a corpus of your own")
    new.add_argument("name", type=_filled, metavar="NAME")
    new.add_argument("--corpus", type=_filled, metavar="PATH", help="its folder or its table")
    new.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    new.set_defaults(command=_new)

    predict = commands.add_parser("predict", help="answer for recordings")
    predict.add_argument("--format", type=str.lower, choices=("table", "csv", "json", "textgrid"))
    predict.add_argument(
        "--over", type=float, action="append", metavar="N", help="add P(at least N years old)"
    )
    shape = predict.add_mutually_exclusive_group()
    shape.add_argument("--by", metavar="COLUMN", help="pool the rows of a table by this column")
    shape.add_argument("--timeline", action="store_true", help="answer for each stretch of time")
    predict.add_argument("--window", type=float, metavar="SECONDS", help="of a timeline; 4")
    predict.add_argument("inputs", nargs="+", metavar="FILE|DIR|TABLE")
    predict.set_defaults(command=_predict)

    evaluate = commands.add_parser("evaluate", help="score a model on another corpus")
    evaluate.add_argument(
        "--work", type=_filled, default="evaluation", metavar="DIR", help="default: ./evaluation"
    )
    evaluate.add_argument("corpus", type=_filled, metavar="CORPUS")
    evaluate.set_defaults(command=_evaluate)
    for each in (predict, evaluate):
        each.add_argument(
            "--model", type=_filled, metavar="DIR", help="WORK/exp/model; default: the shipped one"
        )
    measure = commands.add_parser("measure", help="pitch, formants, jitter and more, per recording")
    measure.add_argument("--format", type=str.lower, choices=("csv", "json"), default="csv")
    measure.add_argument("inputs", nargs="+", metavar="FILE|DIR|TABLE|KALDI_DIR")
    measure.set_defaults(command=_measure)
    for each in (predict, evaluate, measure):
        each.add_argument("--channel", type=_channel, default="", help="1, 2, ..., mix or loudest")
    for each in (predict, measure):
        each.add_argument("--tier", help="hear only this tier of the TextGrid beside each file")
        each.add_argument("--tier-text", metavar="TEXT", help="and only its intervals of this text")

    compare = commands.add_parser("compare", help="two systems' paired difference over speakers")
    compare.add_argument("work", metavar="WORK", help="a run's work folder")
    compare.add_argument("first", metavar="SYSTEM")
    compare.add_argument("second", metavar="SYSTEM")
    compare.add_argument("--on", choices=("test", "dev"), default="test")
    compare.add_argument("--subset", default="all", help="all, minors, adults, m or f")
    compare.set_defaults(command=_compare)
    add_commands(commands.add_parser("survey", help="a listening test: people against the model"))
    return parser
