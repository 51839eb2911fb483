"""Stage 1: one table per set and stream, and a list of the utterances that gave no features."""

from job import Context, run_job
from pyfeat.corpus.sets import SETS
from pyfeat.corpus.tables import join_tables, read_table
from pyfeat.errors import UserError
from pyfeat.frontend.streams import ERROR, FRAME_STREAMS, NO_SPEECH
from pyfeat.progress import note

STEP = {
    "version": 1,
    "reads": ["max_unreadable"],
    "after": ["make_features"],
    "writes": ["exp/features"],
}


def main(context: Context) -> None:
    work = context.work
    for name in SETS:
        for table in ("utt2status", "utt2speech_frames", *(f"{s}.scp" for s in FRAME_STREAMS)):
            join_tables(work.feature_parts(name).glob(f"*/{table}"), work.features(name) / table)
        listing = work.features(name) / "utt2status"
        statuses = list(read_table(listing, str).values())
        for status, what in ((ERROR, "cannot be read"), (NO_SPEECH, "hold no speech")):
            reasons = [
                text.removeprefix(f"{status} ") for text in statuses if text.startswith(status)
            ]
            if not reasons:
                continue
            message = (
                f"{len(reasons)} of the {len(statuses)} utterances of {name} {what}, "
                f"such as {reasons[0]}. All are listed in {listing}"
            )
            if status == ERROR and len(reasons) > work.settings.max_unreadable * len(statuses):
                # The cause may be one that no fingerprint shows, such as a missing program.
                for part in work.feature_parts(name).glob("*/utt2status"):
                    part.unlink()
                raise UserError(f"{message}; mend them, or raise max_unreadable")
            note(message)


if __name__ == "__main__":
    run_job(main)
