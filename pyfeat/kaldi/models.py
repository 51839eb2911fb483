"""Kaldi's final.dubm, final.ubm and final.ie, which are also voxage's own model files."""

from pathlib import Path

import numpy as np

from pyfeat.errors import UserError
from pyfeat.files import atomic_write
from pyfeat.frontend.settings import FrontEnd
from pyfeat.gmm.models import DiagGmm, FullGmm, Gmm
from pyfeat.ivector.extractor import Extractor
from pyfeat.kaldi.binary import Reader, Writer


def require_matching(frontend: FrontEnd, ubm: Gmm, extractor: Extractor | None = None) -> None:
    gaussians, dim = ubm.linear.shape
    if dim != frontend.dim:
        raise UserError(
            f"the UBM takes {dim} features per frame, but the front end gives {frontend.dim}; "
            "set the front end that it was trained with"
        )
    if extractor and extractor.projections.shape[:2] != (gaussians, dim):
        found = " x ".join(map(str, extractor.projections.shape[:2]))
        raise UserError(
            f"the extractor is for a UBM of {found}, not this one of {gaussians} x {dim}"
        )
    # An extractor keeps its UBM's weights as they were.
    if extractor and not np.allclose(extractor.weights, ubm.weights, rtol=1e-3, atol=1e-7):
        raise UserError("the extractor was trained with another UBM; use its own")


def read_gmm(path: Path) -> Gmm:
    with path.open("rb") as file:
        reader = Reader(file, path)
        diagonal = reader.token("<DiagGMM>", "<FullGMM>") == "<DiagGMM>"
        if reader.token("<GCONSTS>", "<WEIGHTS>") == "<GCONSTS>":
            reader.array("V")  # Kaldi too works them out anew
            reader.token("<WEIGHTS>")
        weights = reader.array("V")
        reader.token("<MEANS_INVVARS>" if diagonal else "<MEANS_INVCOVARS>")
        linear = reader.array("M")
        if len(linear) != len(weights) or not linear.size or weights.min() < 0 or not weights.any():
            raise reader.fault("its weights do not fit its means")
        if diagonal:
            reader.token("<INV_VARS>")
            precisions = reader.array("M", linear.shape)
            reader.token("</DiagGMM>")
            if precisions.min() <= 0:
                raise reader.fault("a variance is not positive")
            return DiagGmm(weights, linear, precisions)
        reader.token("<INV_COVARS>")
        precisions = _read_precisions(reader, *linear.shape)
        reader.token("</FullGMM>")
        return FullGmm(weights, linear, precisions)


def write_gmm(path: Path, gmm: Gmm) -> None:
    diagonal = isinstance(gmm, DiagGmm)
    with atomic_write(path) as file:
        writer = Writer(file, "F")
        writer.token("<DiagGMM>" if diagonal else "<FullGMM>")
        writer.token("<GCONSTS>")
        writer.array("V", gmm.constants)
        writer.token("<WEIGHTS>")
        writer.array("V", gmm.weights)
        writer.token("<MEANS_INVVARS>" if diagonal else "<MEANS_INVCOVARS>")
        writer.array("M", gmm.linear)
        if diagonal:
            writer.token("<INV_VARS>")
            writer.array("M", gmm.precisions)
        else:
            writer.token("<INV_COVARS>")
            for precision in gmm.precisions:
                writer.array("P", precision)
        writer.token("</DiagGMM>" if diagonal else "</FullGMM>")


def read_extractor(path: Path) -> Extractor:
    with path.open("rb") as file:
        reader = Reader(file, path)
        reader.token("<IvectorExtractor>")
        reader.token("<w>")
        if reader.array("M").size:
            raise reader.fault("it was trained with --use-weights=true, unlike Kaldi's sid recipes")
        reader.token("<w_vec>")
        weights = reader.array("V")
        reader.token("<M>")
        gaussians = reader.count()
        first = reader.array("M")
        if gaussians != len(weights) or not gaussians or not first.size:
            raise reader.fault("its weights do not fit its projections")
        reader.require_bytes((gaussians - 1) * first.nbytes)
        projections = np.empty((gaussians, *first.shape), np.float32)
        projections[0] = first
        for projection in projections[1:]:
            projection[:] = reader.array("M", first.shape)
        reader.token("<SigmaInv>")
        precisions = _read_precisions(reader, gaussians, len(first))
        reader.token("<IvectorOffset>")
        offset = reader.number()
        reader.token("</IvectorExtractor>")
        return Extractor(weights, projections, precisions, offset)


def write_extractor(path: Path, extractor: Extractor, precision: str = "D") -> None:
    """Kaldi writes doubles (`precision` D). It also reads floats (F), which are all we hold."""
    with atomic_write(path) as file:
        writer = Writer(file, precision)
        writer.token("<IvectorExtractor>")
        writer.token("<w>")
        writer.array("M", np.zeros((0, 0)))
        writer.token("<w_vec>")
        writer.array("V", extractor.weights)
        writer.token("<M>")
        writer.count(len(extractor.weights))
        for projection in extractor.projections:
            writer.array("M", projection)
        writer.token("<SigmaInv>")
        for matrix in extractor.precisions:
            writer.array("P", matrix)
        writer.token("<IvectorOffset>")
        writer.number(extractor.prior_offset)
        writer.token("</IvectorExtractor>")


def _read_precisions(reader: Reader, gaussians: int, dim: int) -> np.ndarray:
    precisions = np.stack([reader.array("P", (dim, dim)) for _ in range(gaussians)])
    try:
        np.linalg.cholesky(precisions)
    except np.linalg.LinAlgError:
        raise reader.fault("a covariance is not positive definite") from None
    return precisions
