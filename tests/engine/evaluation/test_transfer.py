import numpy as np
import pytest

from support.labelled import classes_of, indexed_set, noisy_codes
from whyalike.engine.encodings.encoding import install_encoding
from whyalike.engine.evaluation.class_table import (
    SHIPPED_TABLE,
    add_to_table,
    learn_classes,
    read_table,
)
from whyalike.engine.evaluation.transfer import classify
from whyalike.engine.lanes import DEFAULT_LANES
from whyalike.engine.runtime.errors import WhyalikeError

LABELS = classes_of([12, 12, 12, 3])
CODES = noisy_codes(LABELS, {"rgb": 0.3, "colour": 0.5}, bits=1024)
CURRENT = {"rgb": 0.7, "colour": 0.2, "added": 0.1}


def codes_of(name, count):
    paths = [path for path, label in LABELS.items() if label.name == name]
    return np.concatenate([CODES["rgb"][path] for path in paths[:count]])


def strangers(count):
    return np.random.default_rng(5).integers(256, size=(count, 128), dtype=np.uint8)


@pytest.fixture(scope="module")
def classes():
    return learn_classes(indexed_set(LABELS, CODES))


def test_each_class_gets_the_weights_that_find_it():
    labels = classes_of([12] * 4)
    sharp = noisy_codes(labels, {"rgb": 0.25, "colour": 0.25})
    codes = noisy_codes(labels, {"rgb": 0.5, "colour": 0.5}, seed=1)
    for path, label in labels.items():
        view = "colour" if label.name == "class 0" else "rgb"
        codes[view][path] = sharp[view][path]
    weights = {known.name: known.weights for known in learn_classes(indexed_set(labels, codes))}
    assert weights["class 0"]["colour"] > 0.5
    assert weights["class 1"]["rgb"] > 0.5


def test_the_majority_class_lends_its_weights(classes):
    sample = np.concatenate([codes_of("class 0", 4), codes_of("class 2", 7), strangers(3)])
    suggestion = classify(sample, classes, CURRENT)
    [winner] = [known for known in classes if known.name == "class 2"]
    assert suggestion.weights == {**winner.weights, "added": 0}
    assert "7 of 14" in suggestion.message
    assert "class 2 (set)" in suggestion.message


def test_where_no_class_fits_the_weights_stay(classes):
    suggestion = classify(np.concatenate([codes_of("class 0", 2), strangers(50)]), classes, CURRENT)
    assert (suggestion.class_name, suggestion.weights) == (None, CURRENT)
    assert "No known class fits" in suggestion.message


def test_a_set_taught_again_replaces_its_classes_and_small_classes_stay_out(tmp_path, classes):
    table = tmp_path / "new" / "table.json"
    add_to_table(table, classes)
    assert [known.name for known in read_table(table)] == ["class 0", "class 1", "class 2"]
    add_to_table(table, classes[:1])
    assert read_table(table) == classes[:1]


@pytest.mark.parametrize("content", ["", "{}", '{"a": 1}', '{"classes": [{"name": "x"}]}', "[1]"])
def test_a_file_that_is_no_table_is_refused_and_kept(tmp_path, classes, content):
    table = tmp_path / "table.json"
    table.write_text(content)
    with pytest.raises(WhyalikeError, match="not a table of classes"):
        add_to_table(table, classes)
    assert table.read_text() == content


def test_the_shipped_table_was_made_with_the_default_views(tmp_path):
    recipes = {}
    for name in DEFAULT_LANES:
        (tmp_path / name).mkdir()
        recipes[name] = install_encoding(name, None, tmp_path / name).recipe
    classes = read_table(SHIPPED_TABLE)
    assert classes
    assert all(known.recipes == recipes for known in classes), "rebuild it: see docs/quality.md"
