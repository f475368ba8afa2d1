import itertools

from whyalike.engine.samples import DEMO_QUERY, write_samples


def test_a_small_count_still_crosses_shapes_patterns_and_palettes(tmp_path):
    paths = write_samples(tmp_path, 8)
    choices = [tuple(path.stem.split("-")) for path in paths]
    kinds = [set(kind) for kind in zip(*choices, strict=True)]
    assert [len(kind) for kind in kinds] == [2, 2, 2]
    assert set(choices) == set(itertools.product(*kinds))
    assert paths[0].name == DEMO_QUERY
    assert len({path.read_bytes() for path in paths}) == 8


def test_only_missing_samples_are_drawn_and_they_come_out_the_same(tmp_path):
    kept, lost = write_samples(tmp_path, 2)
    stamp, content = kept.stat().st_mtime_ns, lost.read_bytes()
    lost.unlink()
    write_samples(tmp_path, 2)
    assert (kept.stat().st_mtime_ns, lost.read_bytes()) == (stamp, content)
