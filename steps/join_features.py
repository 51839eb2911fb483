"""Stage 1: one table per set and stream, and the utterances that are unreadable or copies."""

from job import Context, run_job
from pyfeat.corpus.sets import SETS
from pyfeat.corpus.tables import join_tables, read_table
from pyfeat.errors import UserError
from pyfeat.frontend.marks import same_audio
from pyfeat.frontend.streams import ERROR, FRAME_STREAMS, NO_SPEECH, OK
from pyfeat.progress import note
from pyfeat.tsv import write_tsv
from pynnet.recipe.work import Work

STEP = {
    "version": 1,
    "reads": ["max_unreadable"],
    "after": ["make_features"],
    "writes": ["exp/features"],
    "here": True,
}


def main(context: Context) -> None:
    work = context.work
    for name in SETS:
        for table in ("utt2status", "utt2speech_frames", *(f"{s}.scp" for s in FRAME_STREAMS)):
            join_tables(work.feature_parts(name).glob(f"*/{table}"), work.features(name) / table)
        listing = work.features(name) / "utt2status"
        statuses = list(statuses_of(work, name).values())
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
    require_own_audio(work)


def require_own_audio(work: Work) -> None:
    """The same audio under two speakers makes them one person, who must not be in two sets."""
    owners = {
        u: (k, speaker) for k, data in work.sets.items() for u, speaker in data.speakers.items()
    }
    statuses = {utt: text for name in SETS for utt, text in statuses_of(work, name).items()}
    copies = same_audio(work.stream("mfcc", *SETS), (u for u in owners if statuses[u] == OK))
    if not (pairs := [pair for pair in copies if owners[pair[0]] != owners[pair[1]]]):
        return
    listing, columns = work.exp / "features" / "same_audio.tsv", ("utt", "set", "same_as", "in_set")
    rows = ((second, owners[second][0], first, owners[first][0]) for first, second in pairs)
    write_tsv(listing, columns, (dict(zip(columns, row, strict=True)) for row in rows))
    crossing = [pair for pair in pairs if owners[pair[0]][0] != owners[pair[1]][0]]
    first, second = (crossing or pairs)[0]
    message = (
        f"{first} ({owners[first][0]}) and {second} ({owners[second][0]}) are the same audio under "
        f"two speakers; {listing} lists all {len(pairs)}. If they are one person, give them one "
        f"id; or use --set leave_out={second}"
    )
    if crossing or work.settings.folds:
        raise UserError(message)
    note(message)


def statuses_of(work: Work, name: str) -> dict[str, str]:
    return read_table(work.features(name) / "utt2status", str)


if __name__ == "__main__":
    run_job(main)
