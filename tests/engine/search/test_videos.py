import json
import shutil

import pytest

from support.clips import panning, write_clip, write_sound
from whyalike.engine import Example, Filter, Library


@pytest.fixture(scope="module")
def scenes(samples):
    return sorted(samples.iterdir())[::4]


@pytest.fixture(scope="module")
def folder(scenes, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    write_clip(folder / "whole.mp4", panning(scenes[:3], seconds=3))
    write_clip(folder / "part.avi", panning(scenes[1:3]))
    write_clip(folder / "other.mkv", panning(scenes[4:6]))
    write_sound(folder / "sound.mp4")
    shutil.copy(scenes[6], folder / "still.jpg")
    return folder


@pytest.fixture(scope="module")
def library(folder, tmp_path_factory):
    with Library.open(tmp_path_factory.mktemp("library")) as library:
        library.index(folder)
        yield library


def names(hits):
    return [hit.path.rpartition("/")[2] for hit in hits]


def test_clips_are_indexed_beside_pictures(library, folder):
    info = library.info()
    assert (info.pictures, info.videos) == (1, 3)
    assert [skipped.path for skipped in info.skipped] == [str(folder / "sound.mp4")]
    assert len(library.collection(Filter(kind="videos"))) == 3


def test_a_still_finds_each_video_once_at_its_best_moment(library, scenes, cli):
    hits = json.loads(cli("search", scenes[2], "--json", "--library", library.path).out)["fused"]
    assert len(hits) == 4
    by_name = {hit["path"].rpartition("/")[2]: hit for hit in hits}
    assert 6 <= by_name["whole.mp4"]["seconds"] < 9
    assert "seconds" not in by_name["still.jpg"]
    assert sorted(names(library.search(scenes[2]).fused(top=2))) == ["part.avi", "whole.mp4"]


def test_a_video_leads_its_own_results_and_its_frames_vote_for_others(library, folder):
    ranking = library.search(folder / "part.avi")
    frames = len(library.rows_of([folder / "part.avi"])[str(folder / "part.avi")])
    for hits in (ranking.fused(), ranking.lane("rgb"), ranking.fused({"rgb": 1, "edges": 1})):
        assert names(hits[:2]) == ["part.avi", "whole.mp4"]
        assert [hit.votes for hit in hits] == [0, frames, 0, 0]
        assert hits[2].distance <= hits[3].distance
    weights = ranking.weights()
    for hit in ranking.fused():
        assert hit.distance == pytest.approx(sum(w * hit.distances[v] for v, w in weights.items()))


def test_a_video_from_outside_votes_too(library, scenes, tmp_path):
    clip = write_clip(tmp_path / "query.mp4", panning(scenes[4:6]))
    assert names(library.search(clip).fused(top=1)) == ["other.mkv"]


def test_one_frame_of_a_video_asks_as_a_still(library, folder):
    first, second = library.search(Example(folder / "whole.mp4", seconds=4.3)).fused(top=2)
    assert (first.votes, names([first, second])) == (None, ["whole.mp4", "part.avi"])
    assert abs(first.seconds - 4.3) < 2
    assert second.seconds < 2
