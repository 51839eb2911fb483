"""Stage 4: one table per set, from the parts of a stream."""

from job import Context, run_job
from pyfeat.corpus.tables import join_tables

STEP = {
    "version": 1,
    "each": ["stream"],
    "after": ["make_stream"],
    "writes": ["exp/STREAM"],
    "light": True,
    "here": True,
}


def main(context: Context) -> None:
    work, stream = context.work, context.subject
    for name in work.sets_with(stream):
        join_tables(work.stream_parts(stream, name).glob("*.scp"), work.scp(stream, name))


if __name__ == "__main__":
    run_job(main)
