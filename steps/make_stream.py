"""Stage 4: one of the streams that come from an excerpt of speech, or a distorted copy of it."""

import os
import zlib
from pathlib import Path

import numpy as np

from importing import import_corpus, labels_in
from job import Context, run_job
from pyfeat.audio import read_clip
from pyfeat.corpus.tables import read_table
from pyfeat.corpus.traits import TRANSCRIPT
from pyfeat.errors import UserError
from pyfeat.frontend.excerpt import excerpt
from pyfeat.frontend.speech_streams import WORD_RATE, copy_of, stream_maker
from pyfeat.frontend.streams import OK
from pyfeat.heap import kept_for_good
from pyfeat.kaldi.archives import write_stream
from pyfeat.progress import Progress

STEP = {
    "version": 1,
    "each": ["stream"],
    "after": ["make_features", "join_features", "fetch_encoder"],
    "writes": ["exp/stream_parts/STREAM"],
    "array": True,
    "resumes": True,
    "gpu": ["encoder"],
    "memory_mb": 750,
}
# oneDNN keeps a kernel for each length of utterance that it meets, a gigabyte per job.
KERNEL_CACHES = {"ONEDNN_PRIMITIVE_CACHE_CAPACITY": "32", "LRU_CACHE_CAPACITY": "32"}


def main(context: Context) -> None:
    work, stream, frontend = context.work, context.subject, context.work.settings.frontend
    (kind, copy), device = copy_of(stream), work.settings.device
    parts = [
        (name, part, work.stream_parts(stream, name) / f"{part.name}.scp")
        for name in work.sets_with(stream)
        for part in sorted(work.feature_parts(name).iterdir())
    ]
    left = [part for part in parts[context.job - 1 :: context.jobs] if not part[-1].exists()]
    if not left:
        return
    if copy:
        from pyfeat.frontend.distortion import distorted  # scipy is slow to import

    os.environ.update(KERNEL_CACHES)
    with kept_for_good():
        make = stream_maker(kind, work.encoder_folder, device)
    texts = transcripts(context) if kind == WORD_RATE else {}
    vads = {name: work.stream("vad", name) for name in work.sets_with(stream)}
    utts = {scp: with_speech(part) for _, part, scp in left}
    progress = Progress("utterances", sum(map(len, utts.values())))
    for name, _, scp in left:
        with write_stream(scp) as writer:
            for utt in utts[scp]:
                clip = work.sets[name].clip(utt)
                try:
                    samples = read_clip(clip, frontend.sample_rate, frontend.high_hz)
                except UserError as error:
                    raise UserError(
                        f"{clip.source} was read in stage 1, but now: {error}"
                    ) from None
                speech = excerpt(samples, vads[name][utt], frontend)
                if copy:
                    rng = np.random.default_rng([copy, zlib.crc32(utt.encode())])
                    speech = distorted(speech, rng)
                writer.add(utt, make(speech, texts.get(utt, "")) if texts else make(speech))
                progress.advance()


def transcripts(context: Context) -> dict[str, str]:
    corpus = import_corpus(context.work, [*context.work.settings.traits, TRANSCRIPT])
    if not (texts := labels_in(corpus).get(TRANSCRIPT)):
        raise UserError(
            f"{WORD_RATE} needs transcripts; add the table or column text to the corpus"
        )
    if context.job == 1:
        context.depends_on(corpus.tables)
    return {utt: str(text) for utt, text in texts.items()}


def with_speech(part: Path) -> list[str]:
    """In the order of the archive, in which the segments of one recording follow each other."""
    statuses, places = (read_table(part / name, str) for name in ("utt2status", "vad.scp"))
    utts = (utt for utt, status in statuses.items() if status == OK)
    return sorted(utts, key=lambda utt: int(places[utt].rpartition(":")[2]))


if __name__ == "__main__":
    run_job(main)
