import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from whyalike.engine import WhyalikeError
from whyalike.engine.encodings.encoding import install_encoding
from whyalike.engine.encodings.model_files import is_ready
from whyalike.engine.lanes import lanes_of
from whyalike.engine.media.picture import decode_picture
from whyalike.engine.networks import siglip


@pytest.fixture
def view(tmp_path):
    return install_encoding("text", None, tmp_path)


@pytest.mark.parametrize(("words", "message"), [(" \n", "no words"), ("door " * 999, "too many")])
def test_no_words_and_endless_words_are_refused_before_any_model_loads(view, words, message):
    with pytest.raises(WhyalikeError, match=message):
        view.word_codes(words)


def test_only_the_text_view_takes_words(view, tmp_path_factory):
    colour = install_encoding("colour", None, tmp_path_factory.mktemp("colour"))
    assert [lane.takes_words for lane in lanes_of([view, colour]).values()] == [True, False]


def test_a_checkpoints_layers_get_timms_names_and_order(tmp_path):
    layer = "text_model.encoder.layers.3"
    values = {
        f"{layer}.self_attn.k_proj.bias": 2,
        f"{layer}.self_attn.q_proj.bias": 1,
        f"{layer}.self_attn.v_proj.bias": 3,
        f"{layer}.layer_norm2.bias": 4,
        "text_model.embeddings.position_embedding.weight": 5,
        "text_model.embeddings.token_embedding.weight": 6,
        "vision_model.post_layernorm.bias": 7,
    }
    save_file({key: torch.tensor([value]) for key, value in values.items()}, tmp_path / "weights")
    state = siglip._read_tower(tmp_path / "weights", "text_model.")
    assert {name: value.tolist() for name, value in state.items()} == {
        "blocks.3.attn.qkv.bias": [1, 2, 3],
        "blocks.3.norm2.bias": [4],
        "pos_embed": [[5]],
    }


def test_words_find_their_picture(view, samples):
    if not (is_ready(view) and is_ready(view, for_words=True)):
        pytest.skip("a 1.5 GB download: prepare it with `whyalike models FOLDER --view text`")
    paths = sorted(samples.glob("*.jpg"))[::9]
    batch = np.stack([view.prepare(decode_picture(path).pixels) for path in paths])
    codes = view.encode(batch)
    for index, path in enumerate(paths):
        words = view.word_codes(f"A {path.name.split('-')[0].upper()}")
        assert np.bitwise_count(codes[:, None] ^ words).sum(axis=(1, 2)).argmin() == index

    assert view.word_codes("Tür 東京 \udcff").shape == (8, view.record.width)
    with pytest.raises(WhyalikeError, match="too many"):
        view.word_codes("door " * 70)
