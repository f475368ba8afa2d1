"""Words to SigLIP 2 features on the CPU, with neither torch nor the network once prepared."""

import io
from functools import cache
from typing import Any

import numpy as np

from ..runtime.arrays import Floats
from ..runtime.errors import WhyalikeError
from ..runtime.progress import OnProgress, ignore_progress
from .onnx_runner import EXPORT_VERSION
from .prepared import Prepared, open_session
from .spec import HubFile, short_hash

_REPO = "google/siglip2-base-patch16-224"
_REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
SIGLIP_WEIGHTS = HubFile(
    _REPO,
    _REVISION,
    "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b",
    1_500_800_904,
)
# The same tokens as the repository's tokenizer.json, loaded in a twentieth of the time.
SIGLIP_TOKENISER = HubFile(
    _REPO,
    _REVISION,
    "61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2",
    4_241_003,
    "tokenizer.model",
)
TOKENS, WIDTH = 64, 768
_PAD, _END = 0, 1
_LONGEST_TEXT = 1000  # Characters; no 63 tokens of prose come near it.


def _make_graph(progress: OnProgress) -> bytes:
    import torch

    from .export import export_module
    from .siglip import word_tower

    tower = word_tower(SIGLIP_WEIGHTS.fetch(progress))
    return export_module("siglip2-words", tower, torch.zeros(1, TOKENS, WIDTH), True, progress)


def _make_vocabulary(progress: OnProgress) -> bytes:
    """An int8 table that is mapped, so a query reads only the rows of its own tokens."""
    from .siglip import vocabulary

    vectors = vocabulary(SIGLIP_WEIGHTS.fetch(progress)).numpy()
    table = np.zeros(len(vectors), [("scale", "<f4"), ("steps", "i1", WIDTH)])
    for start in range(0, len(vectors), 4096):
        part, rows = vectors[start : start + 4096], table[start : start + 4096]
        rows["scale"] = np.maximum(np.abs(part).max(axis=1), 1e-9) / 127
        rows["steps"] = np.rint(part / rows["scale"][:, None])
    file = io.BytesIO()
    np.save(file, table)
    return file.getvalue()


_KEY = short_hash(1, SIGLIP_WEIGHTS.sha256, SIGLIP_TOKENISER.sha256)
WORD_FILES = (
    Prepared(
        f"siglip2-tokeniser-{_KEY}", ".model", lambda p: SIGLIP_TOKENISER.fetch(p).read_bytes()
    ),
    Prepared(f"siglip2-vocabulary-{_KEY}", ".npy", _make_vocabulary),
    Prepared(f"siglip2-words-{_KEY}-int8-{EXPORT_VERSION}", ".onnx", _make_graph),
)


def encode_words(text: str) -> Floats:
    """(1, 768), comparable with the picture tower's features."""
    too_long = WhyalikeError(f"the words are too many: the limit is {TOKENS - 1} tokens")
    if len(text) > _LONGEST_TEXT:
        raise too_long
    tokeniser, table, session = _open()
    tokens = tokeniser.encode(text.lower().encode(errors="replace"))  # It learnt lower case only.
    if len(tokens) >= TOKENS:
        raise too_long
    rows = table[[*tokens, _END] + [_PAD] * (TOKENS - len(tokens) - 1)]
    vectors = rows["steps"] * rows["scale"][:, None]
    features: Floats = session.run(None, {"input": vectors[None]})[0]
    return features


@cache
def _open() -> tuple[Any, Any, Any]:
    from sentencepiece import SentencePieceProcessor

    tokeniser, vocabulary, graph = (file.ensure(ignore_progress) for file in WORD_FILES)
    return (
        SentencePieceProcessor(model_proto=tokeniser.read_bytes()),
        np.load(vocabulary, mmap_mode="r"),
        open_session(graph),
    )
