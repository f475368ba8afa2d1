import pytest

from support.folders import colour_library, put
from whyalike.engine.indexing import reading
from whyalike.engine.runtime import pool
from whyalike.engine.runtime.workers import WorkerProcess


@pytest.fixture
def library(tmp_path):
    with colour_library(tmp_path / "library") as library:
        yield library


@pytest.fixture
def photos(tmp_path):
    folder = tmp_path / "photos"
    for seed, name in enumerate(["a.jpg", "b.jpg", "trip/c.jpg", "trip/day/d.jpg"]):
        put(folder / name, seed)
    return folder


@pytest.fixture(scope="session")
def lasting_worker():
    worker = WorkerProcess()
    yield worker
    worker.close()


@pytest.fixture
def decoded(lasting_worker, monkeypatch):
    """The paths that workers were asked to read. All runs share one process, to save time."""
    paths = []

    class Shared:
        def __init__(self, background, watched):
            pass

        def call(self, function, *args, **callbacks):
            if function is reading.read_file:
                paths.append(args[0].path)
            return lasting_worker.call(function, *args, **callbacks)

        def close(self):
            pass

    monkeypatch.setattr(pool, "WorkerProcess", Shared)
    return paths
