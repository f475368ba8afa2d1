import numpy as np
import pytest

from support.classes import write_idx
from whyalike.engine.runtime.errors import WhyalikeError
from whyalike.engine.training.splits import split


def make(folder, **counts):
    """Splitting reads no pictures, so empty files do."""
    for name, count in counts.items():
        (folder / name).mkdir(parents=True)
        for number in range(count):
            (folder / name / f"{number}.jpg").touch()
    return folder


def sizes(part):
    return np.bincount(part.labels).tolist()


def test_a_tenth_of_each_class_is_the_test_and_a_tenth_of_the_rest_validates(tmp_path):
    splits = split(make(tmp_path, a=100, b=3, c=2, d=1), seed=0, pictures=None)
    assert sizes(splits.test) == [10, 1, 1]
    assert sizes(splits.validation) == [9, 1]
    assert sizes(splits.train) == [81, 1, 1, 1]
    parts = (splits.train, splits.validation, splits.test)
    assert len({path for part in parts for path in part.sources}) == 106
    for part in parts:
        for path, label in zip(part.sources, part.labels, strict=True):
            assert f"/{splits.classes[label]}/" in path.removeprefix(str(tmp_path))


def test_val_is_the_test_unless_there_is_a_test_folder(tmp_path):
    make(tmp_path / "train", a=10, b=10)
    make(tmp_path / "val", a=3, b=4)
    splits = split(tmp_path, 0, None)
    assert (sizes(splits.train), sizes(splits.test)) == ([9, 9], [3, 4])
    make(tmp_path / "test", b=5)
    splits = split(tmp_path, 0, None)
    assert [sizes(part) for part in (splits.train, splits.validation, splits.test)] == [
        [10, 10],
        [3, 4],
        [0, 5],
    ]


def test_train_may_be_a_class_and_hidden_folders_are_not(tmp_path):
    make(tmp_path, train=3, bus=3, **{".cache": 3})
    assert split(tmp_path, 0, None).classes == ["bus", "train"]


def test_smaller_training_sets_are_balanced_parts_of_larger_ones(tmp_path):
    make(tmp_path, a=50, b=30)
    small, large = (split(tmp_path, 0, pictures) for pictures in (6, 20))
    assert sizes(small.train) == [3, 3]
    assert set(small.train.sources) < set(large.train.sources)
    assert small.test.sources == large.test.sources
    with pytest.raises(WhyalikeError, match="Cannot train on 500"):
        split(tmp_path, 0, 500)


@pytest.mark.parametrize(
    ("counts", "cause"),
    [({}, "has none"), ({"a": 5}, "only one"), ({"a": 5, "b": 0}, "b has no pictures")],
)
def test_too_few_classes_or_pictures(tmp_path, counts, cause):
    with pytest.raises(WhyalikeError, match=cause):
        split(make(tmp_path, **counts), 0, None)


def test_a_class_that_only_val_has_is_named(tmp_path):
    make(tmp_path / "train", a=3, b=3)
    make(tmp_path / "val", c=1)
    with pytest.raises(WhyalikeError, match="c has no folder in train"):
        split(tmp_path, 0, None)


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("train-images-idx3-ubyte.gz", lambda data: data[:-20], "damaged or cut short"),
        ("t10k-images-idx3-ubyte", lambda data: data[:-1], "damaged or cut short"),
        ("t10k-images-idx3-ubyte", lambda data: b"", "damaged or cut short"),
        ("t10k-images-idx3-ubyte", lambda data: data[:4] + b"\xff" * 12, "more than the limit"),
        ("t10k-labels-idx1-ubyte", lambda data: b"x" + data[1:], "not an IDX file"),
        ("t10k-labels-idx1-ubyte", lambda data: data[:7] + b"\x01\x00", "but 1 labels"),
    ],
)
def test_damaged_idx_files(tmp_path, name, damage, cause):
    path = write_idx(tmp_path / "data") / name
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(WhyalikeError, match=cause):
        split(path.parent, 0, None)
