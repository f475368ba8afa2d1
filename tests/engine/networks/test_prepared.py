import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from whyalike.engine import WhyalikeError
from whyalike.engine.networks import prepared
from whyalike.engine.runtime.progress import ignore_progress

CONTENT = b"weights" * 100


@pytest.fixture
def made():
    return []


@pytest.fixture
def graph(tmp_path, monkeypatch, made):
    monkeypatch.setattr(prepared, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.delenv("WHYALIKE_MODELS", raising=False)

    def make(progress):
        made.append(True)
        time.sleep(0.05)
        return CONTENT

    return prepared.Prepared("net-1", ".onnx", make)


def test_twins_make_a_file_once(graph, made):
    assert graph.find() is None
    with ThreadPoolExecutor(3) as pool:
        paths = set(pool.map(graph.ensure, [ignore_progress] * 3))
    assert [path.read_bytes() for path in paths] == [CONTENT]
    assert len(made) == 1


@pytest.mark.parametrize("damaged", [b"", CONTENT[:-1], CONTENT[:-1] + b"S"], ids=len)
def test_a_damaged_file_is_made_again(graph, damaged):
    graph.ensure(ignore_progress).write_bytes(damaged)
    assert graph.find() is None
    assert graph.ensure(ignore_progress).read_bytes() == CONTENT


def test_a_supplied_folder_needs_no_cache_and_no_torch(graph, tmp_path, monkeypatch):
    copy = graph.copy_to(tmp_path, ignore_progress)
    monkeypatch.setattr(prepared, "cache_folder", lambda: tmp_path / "elsewhere")
    monkeypatch.setattr(prepared, "has_torch", lambda: False)
    monkeypatch.setenv("WHYALIKE_MODELS", str(tmp_path))
    assert graph.ensure(ignore_progress) == copy
    assert not (tmp_path / "elsewhere").exists()

    copy.write_bytes(b"damaged")
    with pytest.raises(WhyalikeError, match=r"net-1 is missing or damaged.*WHYALIKE_MODELS"):
        graph.ensure(ignore_progress)


def test_a_supplied_folder_is_never_written(graph, tmp_path, monkeypatch):
    supplied = tmp_path / "supplied"
    supplied.mkdir()
    copy = graph.copy_to(supplied, ignore_progress)
    copy.write_bytes(b"damaged")
    monkeypatch.setenv("WHYALIKE_MODELS", str(supplied))
    assert graph.ensure(ignore_progress).read_bytes() == CONTENT
    assert [path.read_bytes() for path in supplied.iterdir()] == [b"damaged"]
