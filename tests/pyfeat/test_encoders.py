import json

import numpy as np
import pytest
import torch
import transformers

from pyfeat.encoders.pooling import Pooling, keep_encoder
from pyfeat.encoders.pretrained import first_layers, whisper_weights
from pyfeat.encoders.settings import EncoderSettings
from pyfeat.encoders.whisper import WhisperEncoder
from pyfeat.errors import UserError
from pyfeat.frontend.logmel import logmel
from tests.helpers import random_encoder, voice


def test_spectra_and_layers_equal_the_librarys_on_its_30_seconds(tmp_path):
    speech = np.resize(voice(), 30 * 16000)
    extractor = transformers.WhisperFeatureExtractor()
    spectra = extractor(speech, sampling_rate=16000, return_tensors="pt").input_features
    np.testing.assert_allclose(logmel(speech), spectra[0].T, atol=2e-3)
    model = first_layers(str(random_encoder(tmp_path, "whisper")), 3)
    ours = WhisperEncoder(80, 64, 3)
    ours.load_state_dict(whisper_weights(model))
    with torch.no_grad():
        theirs = model.encoder(spectra, output_hidden_states=True).hidden_states
        np.testing.assert_allclose(list(ours.states(spectra.mT))[2], theirs[2], atol=1e-3)


@pytest.mark.parametrize(("family", "width"), [("whisper", 64), ("wav2vec2", 32)])
def test_only_the_layers_asked_for_are_kept_and_pooled(tmp_path, family, width):
    model = str(random_encoder(tmp_path / "model", family))
    vectors = []
    for depth in (1, 2):
        keep_encoder(EncoderSettings(model=model, depth=depth), tmp_path / str(depth))
        vectors.append(Pooling(tmp_path / str(depth))(voice()))
        assert vectors[-1].shape == (2 * width * (depth + 1),)
    np.testing.assert_allclose(vectors[0], vectors[1][: len(vectors[0])], atol=1e-5)


def test_a_folder_without_a_model_says_so(tmp_path):
    with pytest.raises(UserError, match="cannot load the encoder"):
        first_layers(str(tmp_path), 2)


def test_a_stored_encoders_config_names_no_code_to_run(tmp_path):
    model = str(random_encoder(tmp_path / "model", "wav2vec2"))
    keep_encoder(EncoderSettings(model=model, depth=1), folder := tmp_path / "kept")
    before = Pooling(folder)(voice())
    (folder / "trap.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    traps = {"auto_map": {"AutoModel": "trap.Model"}, "_attn_implementation_internal": str(folder)}
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | traps))
    np.testing.assert_array_equal(Pooling(folder)(voice()), before)
    assert not (tmp_path / "ran").exists()
