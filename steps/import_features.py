"""Stage 4: the user's own features, checked, as a stream per set."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from job import Context, run_job
from pyfeat.errors import UserError, some
from pyfeat.kaldi.archives import Stream, write_stream
from pyfeat.progress import note
from pynnet.recipe.work import Work

STEP = {
    "version": 1,
    "unless": {"features": None},
    "reads": ["features", "max_unreadable"],
    "after": ["prepare_data", "join_features"],
    "writes": ["exp/own_features"],
    "light": True,
}


def main(context: Context) -> None:
    work, sources = context.work, []
    for name, paths in (work.settings.features or {}).items():
        theirs = Stream.of_users(paths)
        copy(work, name, theirs)
        sources += [*map(str, paths), *theirs.archives]
        if not any(name in spec.streams for spec in work.settings.system.values()):
            note(f"no system reads {name}; try --set system.voice_kernel.inputs={name}")
    context.depends_on(sources)


def copy(work: Work, stream: str, theirs: Stream) -> None:
    """The few that it lacks get the mean of the training set, and so an answer of no skill."""
    total, shapes = np.zeros(1), set()
    for name in work.set_names:  # train comes first
        keys = keys_in(theirs, work, name, stream)
        with write_stream(work.scp(stream, name)) as writer:
            for utt, key in ((utt, key) for utt, key in keys.items() if key):
                rows = theirs[key]
                shapes.add((rows.ndim, rows.shape[-1]))
                if not rows.size or len(shapes) > 1 or np.isinf(rows).any():
                    raise UserError(
                        f"features.{stream}: {key} is empty, infinite or of another width than the "
                        f"others; its shape is {rows.shape}"
                    )
                writer.add(utt, rows)
                if name == "train":
                    mean = np.nan_to_num(np.atleast_2d(rows)).mean(axis=0)
                    total = total + np.r_[1, mean]
            for utt in (utt for utt, key in keys.items() if not key):
                writer.add(utt, np.array(total[1:] / total[0], ndmin=min(shapes)[0]))


def keys_in(theirs: Stream, work: Work, name: str, stream: str) -> Mapping[str, str]:
    """Each utterance's key: its id or, if no other has the same, its file's name."""
    pairs = (pair for data in work.sets.values() for pair in data.speakers.items())
    short = {utt: utt.removeprefix(f"{speaker}-") for utt, speaker in pairs}
    uses, keys = Counter(short.values()), {}
    for utt in work.examples(name).utts:
        spellings = [utt, *[short[utt]] * (uses[short[utt]] == 1)]
        keys[utt] = next(filter(theirs.__contains__, spellings), "")
    if missing := [utt for utt, key in keys.items() if not key]:
        message = f"features.{stream} lacks {some(missing)} of the {len(keys)} in {name}"
        if len(missing) > min(work.settings.max_unreadable * len(keys), len(keys) - 1):
            raise UserError(f"{message}, and has {some(theirs)}; use the ids of {work.data(name)}")
        note(f"{message}, which get the mean of the training set")
    return keys


if __name__ == "__main__":
    run_job(main)
