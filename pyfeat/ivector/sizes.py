"""Model sizes that the corpus can fill and the memory can hold."""

from pyfeat.errors import UserError
from pyfeat.ivector.extractor import BATCH_UTTERANCES
from pyfeat.ivector.packed import Packing
from pyfeat.progress import note

THESIS_GAUSSIANS = 2048
THESIS_DIM = 600
FRAMES_PER_GAUSSIAN = 2000
MIN_FRAMES_PER_GAUSSIAN = 100  # Kaldi's extractor leaves a Gaussian with fewer untrained
UTTERANCES_PER_DIM = 2
FIXED_BYTES = 250e6  # the interpreter, libraries and tiles


def choose_gaussians(wanted: int | None, frames: int) -> int:
    fitting = max(1, min(THESIS_GAUSSIANS, frames // FRAMES_PER_GAUSSIAN))
    suggested = 1 << (fitting.bit_length() - 1)
    if frames < MIN_FRAMES_PER_GAUSSIAN:
        raise UserError(f"the training set has only {frames} frames of speech; add recordings")
    if wanted and frames < wanted * MIN_FRAMES_PER_GAUSSIAN:
        raise UserError(
            f"{frames} frames of speech are too few for {wanted} Gaussians, which need "
            f"{MIN_FRAMES_PER_GAUSSIAN} each; use --set ubm.gaussians={suggested} "
            f"(at most {frames // MIN_FRAMES_PER_GAUSSIAN})"
        )
    return wanted or suggested


def choose_dim(wanted: int | None, utterances: int, gaussians: int, features: int) -> int:
    most = min(utterances, gaussians * features)
    suggested = max(1, min(THESIS_DIM, utterances // UTTERANCES_PER_DIM, most))
    cause = f"{utterances} training utterances" if most == utterances else f"{gaussians} Gaussians"
    if wanted and wanted > most:
        raise UserError(
            f"{cause} are too few for {wanted}-dimensional i-vectors; "
            f"use --set ivector.dim={suggested} (at most {most})"
        )
    if not wanted and suggested < THESIS_DIM:
        note(f"i-vectors get {suggested} dimensions, as {cause} are too few for {THESIS_DIM}")
    return wanted or suggested


def extractor_bytes(gaussians: int, features: int, dim: int, training: bool) -> float:
    """The peak memory of training or of extraction. It does not depend on the corpus."""
    per_gaussian = Packing(dim).size + features * (dim + 2 * features)
    per_utterance = Packing(dim).size + 1.5 * gaussians * features
    floats = (1 + training) * gaussians * per_gaussian + BATCH_UTTERANCES * per_utterance
    return 4 * floats + FIXED_BYTES


def require_memory(shape: tuple[int, ...], free: int, training: bool) -> None:
    gaussians, features, dim = shape

    def fits(gaussians: int, dim: int) -> bool:
        return extractor_bytes(gaussians, features, dim, training) <= free

    if fits(gaussians, dim):
        return
    fewer = next((gaussians >> n for n in range(1, 6) if fits(gaussians >> n, dim)), 0)
    lower = next((size for size in range((dim - 1) // 50 * 50, 0, -50) if fits(gaussians, size)), 0)
    smaller = [f"ubm.gaussians={fewer}"] * bool(fewer) + [f"ivector.dim={lower}"] * bool(lower)
    raise UserError(
        f"an extractor of {gaussians} Gaussians x {dim} dimensions needs "
        f"{extractor_bytes(gaussians, features, dim, training) / 1e9:.1f} GB, and "
        f"{free / 1e9:.1f} GB is free; get more memory"
        + "".join(f", or train with --set {setting}" for setting in smaller)
    )
