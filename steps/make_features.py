"""Stage 1: frame streams, in parts of a fixed size, so that --nj does not change the files."""

from contextlib import ExitStack
from pathlib import Path

from job import Context, run_job
from pyfeat.corpus.datadir import DataDir
from pyfeat.corpus.tables import write_table
from pyfeat.frontend.settings import FrontEnd
from pyfeat.frontend.streams import FRAME_STREAMS, analyse_clip
from pyfeat.kaldi.archives import write_stream
from pyfeat.pieces import slices
from pyfeat.progress import Progress
from runner.step import PART_UTTERANCES

STEP = {
    "version": 1,
    "reads": ["frontend"],
    "after": ["prepare_data"],
    "only": ["wav.scp", "segments", "audio.sha256"],
    "writes": ["exp/feature_parts"],
    "array": True,
    "resumes": True,
    "memory_mb": 250,
}


def main(context: Context) -> None:
    work = context.work
    parts = []
    for name, data in work.sets.items():
        utts = sorted(data.speakers, key=lambda utt: data.clip(utt).source)
        for number, part in enumerate(slices(len(utts), PART_UTTERANCES), 1):
            parts.append((work.feature_parts(name) / str(number), data, utts[part]))
    left = [
        part
        for part in parts[context.job - 1 :: context.jobs]
        if not (part[0] / "utt2status").exists()
    ]
    progress = Progress("utterances", sum(len(utts) for *_, utts in left))
    for folder, data, utts in left:
        write_part(folder, data, utts, work.settings.frontend, progress)


def write_part(
    folder: Path, data: DataDir, utts: list[str], frontend: FrontEnd, progress: Progress
) -> None:
    statuses, counts = {}, {}
    with ExitStack() as stack:
        writers = {
            name: stack.enter_context(write_stream(folder / f"{name}.scp"))
            for name in FRAME_STREAMS
        }
        for utt in utts:
            found = analyse_clip(data.clip(utt), frontend)
            for name, array in found.streams.items():
                writers[name].add(utt, array)
            why = f" {data.clip(utt).source}: {found.reason}" if found.reason else ""
            statuses[utt], counts[utt] = found.status + why, found.speech_frames
            progress.advance()
    write_table(folder / "utt2speech_frames", counts)
    write_table(folder / "utt2status", statuses)


if __name__ == "__main__":
    run_job(main)
