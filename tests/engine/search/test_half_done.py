"""Libraries of which only some rows are deep. Their codes are made up, so no network runs."""

import shutil

import numpy as np
import pytest

from support.stand_ins import SMALL_DEEP, built_in_file
from whyalike.engine import Filter, Library, Query
from whyalike.engine.encodings.built_in import newest
from whyalike.engine.media.file_types import Facts
from whyalike.engine.store.catalogue import Catalogue
from whyalike.engine.store.records import Record, Stamp
from whyalike.engine.store.writer import open_writer

FILES, CLASSES, QUERIES = 600, 30, 40
CLIPS = range(QUERIES, FILES, 14)
# How strongly a picture's class shows in each view, against noise of strength 1.
SIGNALS = {"rgb": 0.75, "colour": 0.3, "intensity": 0.5, "edges": 0.3, "text": 1.1}
SHARES = [0.1, 0.5, 0.9]  # The deep files are the first ones, so the queries are always deep.


def path_of(file):
    return f"/unplugged/{file % 7 % 2}/{file}.{'mp4' if file in CLIPS else 'jpg'}"


def files_of(hits):
    return np.array([int(hit.path.rpartition("/")[2].partition(".")[0]) for hit in hits])


@pytest.fixture(scope="module")
def codes():
    """By view: (files, frames, bytes). A picture is its first frame."""
    random, made = np.random.default_rng(0), {}
    for view, signal in SIGNALS.items():
        centres = random.normal(size=(CLASSES, 1, 32))[np.arange(FILES) % CLASSES]
        features = signal * centres + random.normal(size=(FILES, 3, 32))
        made[view] = np.packbits(features @ random.normal(size=(32, newest(view).bits)) > 0, axis=2)
    return made


@pytest.fixture(scope="module")
def libraries(codes, tmp_path_factory):
    """By their share of deep files."""

    def record(file, views):
        seconds = [0.0, 1.0, 2.0] * (file in CLIPS)
        made = Record(path_of(file).encode(), Stamp(1, 1, 1, file), None, b"%d" % file)
        made.facts, made.seconds = Facts(9, 9, None, 3.0 if seconds else None), seconds
        made.codes = {newest(v).name: list(codes[v][file, : len(seconds) or 1]) for v in views}
        return made

    folder, opened = tmp_path_factory.mktemp("half-done"), {}
    with Library.open(folder / "empty") as library:
        library.switch_deep_pass(True)
    for share in [0, *SHARES]:
        path = shutil.copytree(folder / "empty", folder / str(share))
        views = [list(SIGNALS)[: 4 + (file < share * FILES)] for file in range(FILES)]
        with open_writer(Catalogue(path)) as writer:
            writer.commit([record(file, views[file]) for file in range(FILES)])
        opened[share] = Library.open(path)
    yield opened
    for library in opened.values():
        library.close()


def best_others(library, query, weights=None, within=None):
    asked = {*query.like, *query.unlike}
    hits = library.search(query, within or Filter()).fused(weights, top=20)
    return files_of([hit for hit in hits if hit.path not in asked][:15])


@pytest.mark.parametrize("share", SHARES)
def test_the_default_results_are_no_worse_than_with_no_deep_row(libraries, share):
    def precision(library):
        found = np.array([best_others(library, Query(path_of(file))) for file in range(QUERIES)])
        return np.mean(found % CLASSES == np.arange(QUERIES)[:, None] % CLASSES)

    assert 0.3 < precision(libraries[0]) <= precision(libraries[share])


CASES = {
    "plain": (lambda n: Query(path_of(n)), None, None),
    "content alone": (lambda n: Query(path_of(n)), {"rgb": 1}, None),
    "negative": (
        lambda n: Query(path_of(n)),
        {"rgb": -0.5, "intensity": 0.3, "colour": -0.2},
        None,
    ),
    "words' lane": (lambda n: Query(path_of(n)), {"text": 0.6, "rgb": 0.25, "edges": 0.15}, None),
    "likes": (lambda n: Query([path_of(n), path_of((n + CLASSES) % QUERIES)]), None, None),
    "unlike": (lambda n: Query(path_of(n), path_of((n + 1) % QUERIES)), None, None),
    "filter": (lambda n: Query(path_of(n)), None, Filter(folder="/unplugged/1")),
    "clip": (lambda n: Query(path_of(CLIPS[n % 2])), None, None),
}


@pytest.mark.parametrize("share", SHARES)
@pytest.mark.parametrize("case", CASES)
def test_neither_kind_of_row_is_favoured(libraries, share, case):
    query, weights, within = CASES[case]
    deep_before, deep_now = (
        np.mean(
            [best_others(library, query(n), weights, within) < share * FILES for n in range(20)]
        )
        for library in (libraries[0], libraries[share])
    )
    assert deep_now == pytest.approx(deep_before, abs=0.1 if case == "clip" else 0.04)


@pytest.mark.parametrize("case", CASES)
def test_a_distance_stays_the_weighted_sum(libraries, case):
    query, weights, within = CASES[case]
    ranking = libraries[0.5].search(query(0), within or Filter())
    hits = ranking.fused(weights, top=FILES)
    for hit, file in zip(hits, files_of(hits).tolist(), strict=True):
        used = {view: w for view, w in ranking.weights(weights).items() if w}
        terms = [w * hit.distances[view] + max(-w, 0) for view, w in used.items()]
        assert hit.distance == pytest.approx(sum(terms))
        assert hit.estimated == ["text"] * ("text" in used and file >= FILES / 2)
    again = {hit.file: hit.distance for hit in ranking.hits_of([h.file for h in hits], weights)}
    pictures = [hit for hit in hits if hit.seconds is None]
    assert [again[hit.file] for hit in pictures] == pytest.approx(
        [hit.distance for hit in pictures]
    )


@pytest.mark.parametrize("share", SHARES)
def test_the_mix_equals_a_plain_reference(libraries, codes, share):
    """Deep rows get the better distance, and the others the one that their rank among those has."""
    rows = [(file, frame) for file in range(FILES) for frame in range(3 if file in CLIPS else 1)]
    files, frames = np.array(rows).T
    apart = {
        view: np.unpackbits(each[files, frames] ^ each[0, 0], axis=1).mean(axis=1)
        for view, each in codes.items()
    }
    weights, text = libraries[share].weights, newest("text")
    lesser = sum(weights[view] * apart[view] for view in apart)
    calibrated = np.interp(apart["text"], *np.array([(0, 0), *text.calibration, (1, 1)]).T)
    better = lesser + weights["rgb"] * text.strengthens["rgb"] * (calibrated - apart["rgb"])
    deep = files < share * FILES
    carried = np.interp(lesser, [*np.sort(lesser[deep]), 1], [*np.sort(better[deep]), 1])
    expected = np.full(FILES, np.inf)
    np.minimum.at(expected, files, np.where(deep, better, carried))

    hits = libraries[share].search(path_of(0)).fused(top=100)
    assert [hit.distance for hit in hits] == pytest.approx(expected[files_of(hits)], abs=1e-3)
    assert [hit.distance for hit in hits] == pytest.approx(np.sort(expected)[:100], abs=1e-3)


@pytest.mark.parametrize("is_named", [False, True])
def test_a_row_that_lacks_a_view_does_not_beat_a_better_row(libraries, is_named):
    """Were the lacking view's weight shared out, the row that is nearest in colour would lead."""
    for file in range(10):
        query = Query(path_of(file), for_view={"text": path_of(file)} if is_named else {})
        hits = libraries[0.5].search(query).fused({"text": 0.5, "colour": 0.5}, top=FILES)[1:]
        seen = [hit for hit in hits if not hit.estimated]
        unseen = next(hit for hit in hits if hit.estimated)
        nearest_text = min(hit.distances["text"] for hit in seen)
        better = [
            hit
            for hit in seen
            if hit.distances["colour"] <= unseen.distances["colour"]
            and hit.distances["text"] < nearest_text + 0.01
        ]
        assert all(hit.distance <= unseen.distance + 0.005 for hit in better)
        if is_named:  # Nothing tells what it would be, so it counts as a typical row.
            typical = np.median([hit.distances["text"] for hit in seen])
            assert unseen.distances["text"] == pytest.approx(typical, abs=0.01)
            assert not hits[0].estimated


def test_content_keeps_its_strength_while_a_better_deep_encoding_is_awaited(
    libraries, monkeypatch, tmp_path
):
    before = libraries[0.5].search(path_of(0)).fused()
    path = shutil.copytree(libraries[0.5].path, tmp_path / "library")
    with built_in_file(monkeypatch, tmp_path, SMALL_DEEP), Library.open(path) as library:
        library.index()
        assert [one.name for one in library.views["text"].own] == ["text@2", "text@3"]
        assert library.search(path_of(0)).fused() == before
