"""A wrong argument gets one line, from a script as from the command line."""

import json
import shutil

import pytest

from whyalike import engine
from whyalike.engine import Filter, Library, WhyalikeError

MISTAKES = """
Library.open("")
Library.open(5)
library.index(workers=-1)
library.index(workers=0)
library.index(workers=1.5)
library.index(device="gpu")
library.index(device=None)
library.index(None)
library.index("")
library.index("a\\0b")
library.index([samples])
library.index(query)
library.index(exclude=None)
library.index(exclude=[1])
library.index(only=5)
library.index(deep="no")
library.index(progress=True)
library.fill_in(progress=None)
library.add_view(None)
library.add_view("shape")
library.add_view("mine", 5)
library.forget_view("shape")
library.forget_view(["rgb"])
library.forget("")
library.forget(None)
library.forget("nowhere")
library.forget_vanished("nowhere")
library.forget_files([None])
library.relocate(samples, None)
library.relocate(None, samples)
library.watch(None)
library.collection("videos")
library.collection(Filter(not_folder="nowhere"))
library.items(["1"])
library.thumbnails(None)
library.rows_of([5])
library.save_weights(["rgb"])
library.save_weights({"rgb": "much"})
library.save_preset(None, {"rgb": 1})
library.delete_preset([])
library.search(None)
library.search([query])
library.search("")
library.search(query, "videos")
library.search(query, progress=1)
library.preview(query, 0)
library.duplicates(progress=1)
library.save_copy_choices({})
library.stacks(ranking)
library.stacked_lane(ranking.fused())
library.stacked_lane(ranking, top=0)
ranking.fused(5)
ranking.fused(top=-1)
ranking.lane(["rgb"])
ranking.is_close("shape")
ranking.within(None)
Filter(kind="video")
Filter(after="2019-07-14")
Filter(folder=["a"])
Filter(not_folder="")
Filter(not_files=None)
Filter(not_files=[None])
Query(like=None)
Query(unlike=[5])
Query(for_view=[query])
Query(palette=(176, 32, 32))
Query(text=["door"])
Example(query, region=(1, 2))
Example(query, seconds=float("nan"))
write_csv(ranking, out / "a.csv")
write_csv([], out)
contact_sheet(library, ranking.fused(), out / "a.png")
copy_files([query], out)
"""


@pytest.fixture(scope="module")
def names(sample_library, samples, tmp_path_factory):
    out, query = tmp_path_factory.mktemp("arguments"), next(samples.iterdir())
    with Library.open(shutil.copytree(sample_library, out / "library")) as library:
        public = {name: getattr(engine, name) for name in engine.__all__}
        given = {"library": library, "ranking": library.search(query), "samples": samples}
        yield public | given | {"query": query, "out": out}


@pytest.mark.parametrize("mistake", MISTAKES.strip().splitlines())
def test_a_mistake_is_named_and_changes_nothing(names, mistake, monkeypatch):
    monkeypatch.chdir(names["samples"])
    before = names["library"].generation()
    with pytest.raises(WhyalikeError) as raised:
        eval(mistake, names)
    assert raised.type is WhyalikeError and "\n" not in str(raised.value)
    assert names["library"].generation() == before


def test_one_path_counts_as_a_list_of_one(names):
    library, path = names["library"], str(names["query"])
    assert len(library.collection(Filter(not_files=path))) == 26
    assert list(library.rows_of(path)) == [path]


def test_huge_weights_are_a_mix_like_any_other(cli, names):
    options = "--weights", "rgb=1e308,colour=1e308", "--json", "--library", names["library"].path
    weights = json.loads(cli("search", names["query"], *options).out)["weights"]
    assert (weights["rgb"], weights["colour"]) == (0.5, 0.5)
