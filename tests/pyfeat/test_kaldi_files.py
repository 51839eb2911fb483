import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from pyfeat.errors import UserError
from pyfeat.gmm.models import DiagGmm
from pyfeat.ivector.training import first_extractor
from pyfeat.kaldi.archives import Stream, write_stream
from pyfeat.kaldi.models import read_extractor, read_gmm, write_extractor, write_gmm

UBM = DiagGmm.of(np.array([0.3, 0.7]), np.arange(6.0).reshape(2, 3), np.full((2, 3), 1.5))
MODELS = [
    (UBM, write_gmm, read_gmm),
    (UBM.full(), write_gmm, read_gmm),
    (first_extractor(UBM, 4, 0), write_extractor, read_extractor),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("with space")


@given(st.dictionaries(st.text("aé1-_", min_size=1), arrays(np.float32, array_shapes(max_dims=2))))
def test_streams_come_back_as_written(folder, written):
    with write_stream(folder / "stream.scp") as writer:
        for key, array in written.items():
            writer.add(key, array)
    stream = Stream(folder / "stream.scp")
    assert list(stream) == sorted(written)
    for key, array in written.items():
        np.testing.assert_array_equal(stream[key], array)


@pytest.mark.parametrize("shape", [(6,), (3, 2)])
def test_a_cut_archive_is_an_error(tmp_path, shape):
    with write_stream(tmp_path / "a.scp") as writer:
        writer.add("u", np.ones(shape))
    (tmp_path / "a.ark").write_bytes((tmp_path / "a.ark").read_bytes()[:-8])
    with pytest.raises(UserError, match="damaged"):
        Stream(tmp_path / "a.scp")["u"]


def test_streams_run_no_commands_and_load_no_pickles(tmp_path):
    (tmp_path / "a.scp").write_text(f"u touch {tmp_path}/ran |\n")
    with pytest.raises(UserError, match="line 1"):
        Stream(tmp_path / "a.scp")
    assert not (tmp_path / "ran").exists()
    (tmp_path / "a.ark").write_bytes(b"u PKL" + pickle.dumps(np.ones(2)))
    (tmp_path / "a.scp").write_text(f"u {tmp_path}/a.ark:2\n")
    with pytest.raises(UserError, match="no whole matrix"):
        Stream(tmp_path / "a.scp")["u"]


@pytest.mark.parametrize(("model", "write", "read"), MODELS)
def test_models_come_back_exactly_and_every_cut_is_noticed(tmp_path, model, write, read):
    write(tmp_path / "model", model)
    back = read(tmp_path / "model")
    for name in back.__dataclass_fields__:
        np.testing.assert_array_equal(getattr(back, name), getattr(model, name))
    whole = (tmp_path / "model").read_bytes()
    for length in range(len(whole)):
        (tmp_path / "model").write_bytes(whole[:length])
        with pytest.raises(UserError):
            read(tmp_path / "model")


@pytest.mark.parametrize(("model", "write", "read"), MODELS)
@given(place=st.floats(0, 0.999), noise=st.binary(min_size=1, max_size=4))
def test_a_damaged_model_is_refused_or_finite(folder, model, write, read, place, noise):
    write(folder / "model", model)
    raw = bytearray((folder / "model").read_bytes())
    start = int(place * len(raw))
    raw[start : start + len(noise)] = noise
    (folder / "model").write_bytes(raw)
    try:
        back = read(folder / "model")
    except UserError as error:
        assert str(folder / "model") in str(error)
    else:
        assert np.isfinite(back.precisions).all()


def test_a_model_that_is_not_finite_is_never_saved(tmp_path):
    with pytest.raises(UserError, match="not finite"):
        write_gmm(tmp_path / "model", DiagGmm(UBM.weights, UBM.linear * np.nan, UBM.precisions))
    assert not list(tmp_path.iterdir())


def test_users_archives_may_be_text_and_their_paths_relative(tmp_path):
    (tmp_path / "exp").mkdir()
    (tmp_path / "exp/a.ark").write_text("u  [ 0 0.5 1e-05 ]\nv  [\n  1 2\n  3 4 ]\n")
    (tmp_path / "exp/a.scp").write_text("u exp/a.ark:2\nv exp/a.ark:21\n")
    for name in ("a.ark", "a.scp"):
        stream = Stream.of_users([tmp_path / "exp" / name])
        np.testing.assert_allclose(stream["u"], [0, 0.5, 1e-5])
        np.testing.assert_array_equal(stream["v"], [[1, 2], [3, 4]])


@given(
    st.lists(
        st.sampled_from([b"u ", b"\0B", b"FV ", b"FM ", b"CM ", b"\4\1\0\0\0", b"[ 1", b"]\n"])
        | st.binary(max_size=5)
    )
)
def test_any_archive_is_read_or_refused(folder, pieces):
    (folder / "any.ark").write_bytes(b"".join(pieces))
    try:
        stream = Stream.of_users([folder / "any.ark"])
    except UserError as error:
        assert "any.ark" in str(error)
    else:
        assert all(array.dtype == np.float32 for array in stream.values())
