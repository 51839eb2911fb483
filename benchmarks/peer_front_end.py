"""MFCCs and an energy VAD to archives, by another library. Usage: LIBRARY WAV_SCP PREFIX."""

import sys
from collections.abc import Callable
from pathlib import Path

import kaldiio
import numpy as np
import soundfile

type Mfcc = Callable[[np.ndarray], np.ndarray]
RATE, FRAME_MS, HIGH_HZ, COEFFICIENTS = 16000, 20, 3700, 20


def kaldi_native_fbank() -> Mfcc:
    import kaldi_native_fbank as library

    options = library.MfccOptions()
    options.frame_opts.dither, options.frame_opts.frame_length_ms = 0, FRAME_MS
    options.mel_opts.high_freq, options.num_ceps = HIGH_HZ, COEFFICIENTS

    def mfcc(samples: np.ndarray) -> np.ndarray:
        online = library.OnlineMfcc(options)
        online.accept_waveform(RATE, memoryview(samples.data))
        online.input_finished()
        return np.array([online.get_frame(k) for k in range(online.num_frames_ready)])

    return mfcc


def lhotse() -> Mfcc:
    from lhotse import Mfcc, MfccConfig

    config = MfccConfig(frame_length=FRAME_MS / 1000, high_freq=HIGH_HZ, num_ceps=COEFFICIENTS)
    extractor = Mfcc(config)
    return lambda samples: extractor.extract(samples, RATE)


def torchaudio() -> Mfcc:
    import torch
    from torchaudio.compliance import kaldi

    options = {"frame_length": FRAME_MS, "high_freq": HIGH_HZ, "num_ceps": COEFFICIENTS}
    return lambda samples: kaldi.mfcc(
        torch.from_numpy(samples[None]), use_energy=True, **options
    ).numpy()


LIBRARIES = {each.__name__: each for each in (kaldi_native_fbank, lhotse, torchaudio)}


def main(library: str, scp: str, prefix: str) -> None:
    mfcc = LIBRARIES[library]()
    names = (f"ark,scp:{prefix}.{k}.ark,{prefix}.{k}.scp" for k in ("mfcc", "vad"))
    with kaldiio.WriteHelper(next(names)) as cepstra, kaldiio.WriteHelper(next(names)) as vad:
        for utt, path in (line.split(None, 1) for line in Path(scp).read_text().splitlines()):
            cepstra[utt] = rows = mfcc(soundfile.read(path, dtype="int16")[0].astype(np.float32))
            vad[utt] = (rows[:, 0] > 5.5 + rows[:, 0].mean() / 2).astype(np.float32)


if __name__ == "__main__":
    main(*sys.argv[1:])
