"""Against Kaldi's own programs, on real children's and adults' speech."""

import numpy as np
import pytest
import soundfile

from pyfeat.audio import Clip
from pyfeat.checkpoints import Checkpoints
from pyfeat.frontend.context import add_deltas, subtract_sliding_mean
from pyfeat.frontend.streams import analyse_clip
from pyfeat.gmm.moments import Moments
from pyfeat.gmm.scoring import DiagScorer
from pyfeat.gmm.updates import diag_sums, diag_update
from pyfeat.ivector.extractor import Estimator
from pyfeat.ivector.statistics import Collector
from pyfeat.ivector.training import train_extractor
from pyfeat.kaldi.archives import Stream
from pyfeat.kaldi.models import read_extractor, read_gmm, write_extractor, write_gmm
from pyfeat.papers.kuppusamy import mfcc_plp
from tests.helpers import Recipe, cosines, frontend, sets

MFCC = "compute-mfcc-feats --frame-length=20 --high-freq=3700 --dither=0"
MFCC_ROUNDING = 0.03  # Kaldi's float32 FFT strays by 0.01 from exact sums in a few frames
POSTERIORS = "gmm-global-get-post --n=20 --min-post=0.025 {} scp:frames.scp ark:{}"


def to(name):
    return f"ark,scp:$PWD/{name}.ark,{name}.scp"


def rows(scp, keys):
    stream = Stream(scp)
    return np.array([stream[key] for key in keys])


@pytest.fixture(scope="module")
def peer(kaldi, mini_corpus, tmp_path_factory):
    """Kaldi's features, UBM, extractor after one and two passes, and i-vectors."""
    folder = tmp_path_factory.mktemp("kaldi")
    with (folder / "wav.scp").open("w") as scp:
        for flac in sorted(mini_corpus.glob("WAVE/*/*.flac"), key=lambda path: path.stem):
            soundfile.write(folder / f"{flac.stem}.wav", *soundfile.read(flac, dtype="int16"))
            print(flac.stem, folder / f"{flac.stem}.wav", file=scp)
    kaldi(
        f"""
        {MFCC} --num-ceps=20 scp:wav.scp {to("mfcc")}
        compute-vad --vad-energy-threshold=5.5 --vad-energy-mean-scale=0.5 scp:mfcc.scp {to("vad")}
        add-deltas scp:mfcc.scp ark:- |
          apply-cmvn-sliding --norm-vars=false --center=true --cmn-window=300 ark:- ark:- |
          select-voiced-frames ark:- scp:vad.scp {to("frames")}
        gmm-global-init-from-feats --num-gauss=32 --num-iters=6 scp:frames.scp final.dubm
        {POSTERIORS.format("final.dubm", "post")}
        gmm-global-to-fgmm final.dubm final.ubm
        ivector-extractor-init --ivector-dim=110 --use-weights=false final.ubm 0.ie
        for pass in 1 2; do
          ivector-extractor-acc-stats $((pass - 1)).ie scp:frames.scp ark:post acc
          ivector-extractor-est $((pass - 1)).ie acc $pass.ie
        done
        ivector-extract 2.ie scp:frames.scp ark:post {to("ivector")}
        """,
        folder,
    )
    return folder


def test_the_preset_gives_kaldis_mfcc_vad_and_frames(peer):
    theirs = {name: Stream(peer / f"{name}.scp") for name in ("mfcc", "vad", "frames")}
    assert len(theirs["frames"]) == 500
    for utt in theirs["frames"]:
        ours = analyse_clip(Clip(str(peer / f"{utt}.wav")), frontend("kaldi")).streams
        np.testing.assert_array_equal(ours["vad"], theirs["vad"][utt])
        for name in ("mfcc", "frames"):
            np.testing.assert_allclose(ours[name], theirs[name][utt], atol=MFCC_ROUNDING)
            assert np.abs(ours[name] - theirs[name][utt]).mean() < 3e-4


@pytest.mark.parametrize(
    ("options", "changes", "columns"),
    [
        ("--num-ceps=21", {}, slice(1, None)),
        ("--num-ceps=20 --use-energy=false", {"first": "c0"}, slice(None)),
        (
            "--num-ceps=24 --num-mel-bins=30 --high-freq=7600 --frame-length=25",
            {
                "first": "energy",
                "coefficients": 24,
                "mel_bands": 30,
                "high_hz": 7600,
                "frame_ms": 25,
            },
            slice(None),
        ),
    ],
)
def test_other_mfccs_including_the_default(peer, kaldi, options, changes, columns):
    kaldi(f"head -20 wav.scp >few.scp; {MFCC} {options} scp:few.scp {to('other')}", peer)
    for utt, theirs in Stream(peer / "other.scp").items():
        clip = Clip(str(peer / f"{utt}.wav"))
        ours = analyse_clip(clip, frontend(normalise_level=False, **changes)).streams["mfcc"]
        np.testing.assert_allclose(ours, theirs[:, columns], atol=MFCC_ROUNDING)


def test_the_papers_hamming_mfcc_and_plp(peer, kaldi):
    options = (
        "--window-type=hamming --num-mel-bins=26 --high-freq=7600 --use-energy=false --dither=0"
    )
    kaldi(
        f"""head -40 wav.scp >few.scp
        compute-mfcc-feats {options} scp:few.scp {to("hamming")}
        compute-plp-feats {options} scp:few.scp {to("plp")}""",
        peer,
    )
    for utt, cepstra in Stream(peer / "hamming.scp").items():
        ours = mfcc_plp(soundfile.read(peer / f"{utt}.wav", dtype="float32")[0])
        theirs = np.hstack([cepstra, Stream(peer / "plp.scp")[utt]])
        heard = np.isfinite(theirs).all(axis=1)  # Kaldi's PLP of digital silence is NaN
        assert np.isfinite(ours).all()
        np.testing.assert_allclose(ours[heard], theirs[heard], atol=MFCC_ROUNDING)


def test_deltas_and_mean_normalisation_by_themselves(peer, kaldi):
    kaldi(
        f"""add-deltas --delta-window=3 scp:mfcc.scp {to("deltas")}
        apply-cmvn-sliding --center=true --cmn-window=151 scp:mfcc.scp {to("cmn")}""",
        peer,
    )
    deltas, cmn = Stream(peer / "deltas.scp"), Stream(peer / "cmn.scp")
    for utt, mfcc in Stream(peer / "mfcc.scp").items():
        np.testing.assert_allclose(add_deltas(mfcc, 2, 3), deltas[utt], atol=2e-5)
        np.testing.assert_allclose(subtract_sliding_mean(mfcc, 151), cmn[utt], atol=1e-4)


def test_a_ubm_iteration(peer, kaldi, cpu):
    kaldi(
        """gmm-global-acc-stats final.dubm scp:frames.scp gmm.acc
        gmm-global-est --remove-low-count-gaussians=false final.dubm gmm.acc next.dubm""",
        peer,
    )
    gmm = read_gmm(peer / "final.dubm")
    ours, _ = diag_update(gmm, diag_sums(gmm, Stream(peer / "frames.scp").values(), cpu))
    theirs = read_gmm(peer / "next.dubm")
    np.testing.assert_allclose(ours.weights, theirs.weights, rtol=1e-3)
    np.testing.assert_allclose(ours.means, theirs.means, atol=2e-3)
    np.testing.assert_allclose(ours.variances, theirs.variances, rtol=1e-3)


def test_posteriors(peer, kaldi, cpu):
    kaldi(
        "gmm-global-get-post --n=20 --min-post=0.025 final.dubm scp:frames.scp ark,t:post.txt", peer
    )
    utt, text = (peer / "post.txt").read_text().splitlines()[0].split(None, 1)
    frames = Stream(peer / "frames.scp")[utt]
    theirs, ours = np.zeros((2, len(frames), 32))
    for frame, entries in enumerate(text.replace("[", "").split("]")[:-1]):
        numbers = np.array(entries.split(), float)
        theirs[frame, numbers[::2].astype(int)] = numbers[1::2]
    found = DiagScorer(read_gmm(peer / "final.dubm"), cpu).posteriors(frames)
    ours[found.frames, found.gaussians] = found.values
    np.testing.assert_allclose(ours, theirs, atol=1e-4)


@pytest.mark.parametrize("name", ["final.dubm", "final.ubm"])
def test_ubm_files_are_written_as_kaldi_writes_them(peer, tmp_path, name):
    write_gmm(tmp_path / name, read_gmm(peer / name))
    ours, theirs = ((folder / name).read_bytes() for folder in (tmp_path, peer))
    constants = slice(theirs.index(b"FV ") + 8, theirs.index(b"<WEIGHTS>"))  # these are rounded
    assert (
        ours[: constants.start] + ours[constants.stop :]
        == theirs[: constants.start] + theirs[constants.stop :]
    )
    np.testing.assert_allclose(
        *(np.frombuffer(raw[constants], "<f4") for raw in (ours, theirs)), rtol=1e-5
    )


def test_an_extractor_pass(peer, cpu, tmp_path):
    ubm, frames = read_gmm(peer / "final.dubm"), Stream(peer / "frames.scp")
    moments = Moments.zeros(32, 60)
    statistics = dict(
        zip(frames, Collector(ubm, cpu).statistics(frames.values(), moments), strict=True)
    )
    checkpoints = Checkpoints(tmp_path, write_extractor, read_extractor)
    checkpoints.save(read_extractor(peer / "1.ie"))
    ours = train_extractor(ubm, statistics, moments, 110, 2, 0, cpu, checkpoints)
    theirs = read_extractor(peer / "2.ie")
    assert ours.prior_offset == pytest.approx(theirs.prior_offset, rel=1e-3)
    # The axes' signs are arbitrary, so compare what does not depend on them.
    for found, expected in [
        (ours.precisions, theirs.precisions),
        (ours.means, theirs.means),
        (ours.projections @ ours.projections.mT, theirs.projections @ theirs.projections.mT),
    ]:
        assert np.linalg.norm(found - expected) < 2e-3 * np.linalg.norm(expected)
    ivectors = np.array(list(Estimator(ours, cpu).ivectors(statistics.values())))
    expected = rows(peer / "ivector.scp", frames)
    assert cosines(ivectors @ ivectors.T, expected @ expected.T).min() > 0.999


def recipe_ivectors(recipe):
    streams = (Stream(scp) for scp in recipe.exp.glob("ivectors/*/ivector.scp"))
    found = {utt: row for stream in streams for utt, row in stream.items()}
    assert len(found) == 500
    return list(found), np.array(list(found.values()))


def test_with_kaldis_models_the_recipe_gives_kaldis_ivectors(peer, kaldi, mini_corpus, tmp_path):
    recipe = Recipe(tmp_path)
    models = sets(f"ubm.kaldi_file={peer}/final.dubm", f"ivector.kaldi_file={peer}/2.ie")
    models += sets("systems=baseline")
    call = ["--recipe", "speechocean762", "--corpus", mini_corpus, "--stop-stage", 4, *models]
    assert "name it with --set frontend.preset" in recipe.run(*call, status=2).stderr
    recipe.run(*call, *sets("frontend.preset=kaldi"))
    utts, ours = recipe_ivectors(recipe)
    theirs = rows(peer / "ivector.scp", utts)
    assert cosines(ours, theirs).min() >= 0.9999
    np.testing.assert_allclose(
        *(np.linalg.norm(each, axis=1) for each in (ours, theirs)), rtol=2e-3
    )
    failed = recipe.run(*call, *sets("frontend.delta_order=1"), status=1)
    assert "takes 60 features per frame, but the front end gives 40" in failed.stderr
    kaldi("gmm-global-init-from-feats --num-gauss=32 --num-iters=2 scp:frames.scp other.dubm", peer)
    other = sets("frontend.delta_order=", f"ubm.kaldi_file={peer}/other.dubm")
    assert "trained with another UBM" in recipe.run(*call, *other, status=1).stderr


def test_kaldi_gives_our_ivectors_with_our_models(peer, kaldi, mini_corpus, tmp_path):
    recipe = Recipe(tmp_path)
    sizes = sets("frontend.preset=kaldi", "ubm.gaussians=64", "ivector.dim=150", "systems=baseline")
    recipe.run("--recipe", "speechocean762", "--corpus", mini_corpus, "--stop-stage", 4, *sizes)
    kaldi(
        f"""{POSTERIORS.format(recipe.exp / "ubm/final.dubm", "ours.post")}
        ivector-extract {recipe.exp}/extractor/final.ie scp:frames.scp ark:ours.post {to("by_ours")}
        copy-vector scp:{recipe.exp}/ivectors/test/ivector.scp ark:copied.ark""",
        peer,
    )
    utts, ours = recipe_ivectors(recipe)
    assert cosines(ours, rows(peer / "by_ours.scp", utts)).min() >= 0.9999
