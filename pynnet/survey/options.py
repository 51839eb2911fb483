"""The options of `voxage survey`, and what each of its commands calls."""

import argparse
import re
import signal
from collections.abc import Callable
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

from pyfeat.errors import UserError
from pynnet.recipe.handing_over import to_script

MAX_CLIPS = 200


def add_commands(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    serve = commands.add_parser("serve", help="let people guess for clips of the test set")
    export = commands.add_parser("export", help="print the answers as CSV")
    report = commands.add_parser("report", help="add listeners' scores to the run's report")
    for each, command in ((serve, _serve), (export, _export), (report, _report)):
        each.add_argument("work", metavar="WORK", help="a finished run's work folder")
        each.add_argument(
            "--trial", action="store_true", help="answers that are kept apart, as tests"
        )
        each.set_defaults(command=command)
    add = serve.add_argument
    add("--clips", required=True, metavar="LIST|all", help="a file of the clips that may be heard")
    add("--count", type=_within(1, MAX_CLIPS), default=10, help="clips per listener; 10")
    add("--ages", type=_ages, metavar="LOW-HIGH", help="that may be guessed; default: the corpus's")
    add(
        "--languages",
        type=lambda text: text.lower().replace(",", " ").split(),
        default=[],
        metavar="en,et",
    )
    add("--host", default="127.0.0.1", help="any but this machine's own needs an invitation link")
    add("--port", type=_within(0, 65535), default=8000, help="8000; 0 takes a free one")
    add("--invite", action="store_true", help="need the link on this machine too, or for a proxy")
    add("--new-link", action="store_true", help="admit nobody new by the earlier invitation")
    add("--certificate", metavar="FILE", help="for HTTPS")
    add("--key", metavar="FILE", help="the certificate's private key")
    score = commands.add_parser("score", help="print listeners' scores from a table of answers")
    score.add_argument("table", type=Path, metavar="TABLE", help="such as an export")
    score.add_argument("--age-groups", metavar="LIST", help="as the setting age_groups")
    score.set_defaults(command=_score)


def _within(low: int, high: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"give a number from {low} to {high}")
        return int(text)

    return number


def _ages(text: str) -> range:
    span = re.fullmatch(r"(\d{1,3}) ?(?:-|to) ?(\d{1,3})", text)
    if not span or not int(span[1]) < int(span[2]) <= 120:
        raise argparse.ArgumentTypeError("give the youngest and the oldest age, as 5-18")
    return range(int(span[1]), int(span[2]) + 1)


def _serve(options: argparse.Namespace) -> int:
    from pynnet.recipe.work import Work

    if not (find_spec("starlette") and find_spec("uvicorn")):
        raise UserError("the survey needs the extra `survey`: pip install '.[survey]'")
    from pynnet.survey.server import serve

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it closes the database
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
    serve(Work.existing(options.work), options)
    return 0


def _export(options: argparse.Namespace) -> int:
    from pynnet.survey.files import write_answers
    from pynnet.survey.store import Store, store_file

    if not (path := store_file(Path(options.work).expanduser(), options.trial)).exists():
        raise UserError(f"{path} is missing, so there are no answers; see `voxage survey serve`")
    with closing(Store(path)) as store, open(1, "w", encoding="utf-8", closefd=False) as file:
        write_answers(store.answers(), options.trial, file)
    return 0


def _report(options: argparse.Namespace) -> int:
    words = options.work, *["trial"] * options.trial
    to_script("report_survey", *words)


def _score(options: argparse.Namespace) -> int:
    from pynnet.recipe.resolving import resolve_settings
    from pynnet.survey import files, tables
    from pynnet.text_tables import aligned

    changes = {"age_groups": options.age_groups} if options.age_groups else {}
    answered = files.read_answers(options.table, resolve_settings(None, None, changes).age_groups)
    if answered.is_trial:
        print(tables.TRIAL)
    for table in (*tables.score_tables(answered, {}), *tables.confusion_tables(answered)):
        print(f"{table.title}\n{aligned(table.rows)}")
    return 0
