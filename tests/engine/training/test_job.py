"""RUN folders: resuming, extending, refusing and bad input."""

import json
import shutil
from dataclasses import replace

import filelock
import pytest
import torch

from support.classes import write_classes, write_idx
from whyalike.engine.networks import devices
from whyalike.engine.networks.papers import run_folder as run
from whyalike.engine.networks.papers.loader import load_encoder, read_tensors, write_tensors
from whyalike.engine.runtime.errors import Cancelled, WhyalikeError
from whyalike.engine.training import loop, pictures
from whyalike.engine.training.job import TrainingConfig, train


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    job = TrainingConfig("cnn", write_idx(folder / "data"), folder / "run", epochs=2)
    train(job)
    return job


@pytest.fixture
def job(finished, tmp_path):
    """A finished training that the test may change."""
    return replace(finished, out=shutil.copytree(finished.out, tmp_path / "run"))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


def weights(job):
    return (job.out / run.WEIGHTS_FILE).read_bytes()


def test_a_gpu_that_fails_is_named_and_the_cpu_can_carry_on(job, monkeypatch):
    def fail(*_):
        raise torch.OutOfMemoryError("CUDA out of memory.\nAdvice for programmers.")

    longer = replace(job, epochs=3)
    with monkeypatch.context() as patch:
        patch.setattr(devices, "choose_device", lambda _: devices.Device("cpu:0", "a stand-in"))
        patch.setattr(loop, "load_inputs", fail)
        with pytest.raises(WhyalikeError, match=r"GPU failed \(CUDA out of memory.\).*device cpu"):
            train(longer)
    assert train(replace(longer, device="cpu")).epochs >= 3


def test_a_run_holds_weights_settings_metrics_and_a_plot(finished):
    files = contents(finished.out)
    assert files[run.PLOT_FILE].startswith(b"\x89PNG")
    settings, metrics = json.loads(files[run.SETTINGS_FILE]), json.loads(files[run.METRICS_FILE])
    assert (settings["classes"], settings["input"]) == (["0", "7"], "intensity")
    assert (metrics["training_pictures"], metrics["validation_pictures"]) == (36, 4)
    assert metrics["test"]["pictures"] == 20
    best = max(check["validation_accuracy"] for check in metrics["checks"])
    assert metrics["chosen"]["validation_accuracy"] == best


def test_a_stopped_training_ends_as_an_unbroken_one_would(finished, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(loop, "_SAVING_SHARE", float("inf"))
    job, seen = replace(finished, out=tmp_path / "run"), []

    def watch(progress):
        if progress.task.startswith("Training"):
            seen.append(progress.done)
            if seen == [0, 16, 32, 48]:
                raise Cancelled

    with pytest.raises(Cancelled):
        train(job, watch)
    (job.out / "tmp1234.draft").write_bytes(b"half a checkpoint")
    train(job, watch)
    assert seen == [0, 16, 32, 48, 48, 64]
    assert weights(job) == weights(finished)
    assert contents(job.out).keys() == contents(finished.out).keys()


def test_the_test_set_has_no_say_in_the_weights(finished, tmp_path):
    job = replace(finished, data=write_idx(tmp_path / "data", test=6), out=tmp_path / "run")
    assert train(job).test.pictures == 6
    assert weights(job) == weights(finished)


def test_a_larger_budget_extends_and_the_same_one_changes_nothing(job):
    before = weights(job)
    assert train(job).epochs == pytest.approx(2, abs=0.5)
    assert weights(job) == before
    assert train(replace(job, epochs=3)).epochs == pytest.approx(3, abs=0.5)


def test_a_budget_in_minutes_ends_the_training(finished, tmp_path):
    metrics = train(replace(finished, out=tmp_path / "run", epochs=None, minutes=1e-9))
    assert [check.step for check in metrics.checks] == [1]


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"seed": 1}, "other pictures|another seed"), ({"pictures": 9}, "other pictures")],
)
def test_another_training_replaces_a_run_only_when_told_to(job, change, cause):
    before = contents(job.out)
    with pytest.raises(WhyalikeError, match=f"({cause}).*--restart"):
        train(replace(job, **change))
    assert contents(job.out) == before
    train(replace(job, restart=True, epochs=0.1, **change))
    assert weights(job) != before[run.WEIGHTS_FILE]


def test_a_folder_of_other_files_is_left_alone(finished, tmp_path):
    (tmp_path / run.SETTINGS_FILE).write_text("mine")
    with pytest.raises(WhyalikeError, match="holds other files"):
        train(replace(finished, out=tmp_path, restart=True))
    assert contents(tmp_path) == {run.SETTINGS_FILE: b"mine"}


def test_two_trainings_do_not_share_a_run(job):
    with (
        filelock.FileLock(job.out / ".training.lock"),
        pytest.raises(WhyalikeError, match="Another"),
    ):
        train(job)


@pytest.mark.parametrize("name", [run.SETTINGS_FILE, run.WEIGHTS_FILE, run.CHECKPOINT_FILE])
def test_a_damaged_file_is_named(job, name):
    path = job.out / name
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(WhyalikeError, match=f"{name} is damaged"):
        train(job)


@pytest.mark.parametrize(
    "change", [{"network": "resnet"}, {"classes": 3}, {"input": []}, {"classes": ["a", "b", "c"]}]
)
def test_settings_that_do_not_fit_are_refused(job, change):
    path = job.out / run.SETTINGS_FILE
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(WhyalikeError, match="damaged"):
        load_encoder(job.out)


def test_weights_that_are_not_numbers_are_refused(job):
    path = job.out / run.WEIGHTS_FILE
    write_tensors(path, read_tensors(path) | {"head.1.bias": torch.full((2,), torch.nan)})
    with pytest.raises(WhyalikeError, match="damaged"):
        load_encoder(job.out)


def test_unreadable_pictures_are_skipped_by_name(cli, tmp_path):
    data = write_classes(tmp_path / "data", count=6)
    (data / "down" / "broken.jpg").write_text("no picture")
    outcome = cli("train", "cnn", data, "--out", tmp_path / "run", "--epochs", 1)
    assert outcome.code == 0
    assert "broken.jpg" in outcome.err
    assert "test accuracy" in outcome.out


def test_a_class_with_no_readable_picture_is_named(tmp_path):
    data = write_classes(tmp_path / "data", count=3)
    (data / "junk").mkdir()
    (data / "junk" / "broken.jpg").write_text("no picture")
    with pytest.raises(WhyalikeError, match="'junk' has no readable picture"):
        train(TrainingConfig("cnn", data, tmp_path / "run"))


def test_pictures_beyond_the_memory_limit_train_alike(finished, tmp_path, monkeypatch):
    monkeypatch.setattr(pictures, "MEMORY_BYTES", 3 * 28 * 28)
    job = replace(finished, out=tmp_path / "run")
    train(job)
    assert weights(job) == weights(finished)


@pytest.mark.parametrize(
    "options",
    [["--epochs", 0], ["--minutes", "nan"], ["--recipe", "thesis"], ["--first-stride", 2]],
)
def test_a_bad_option_gets_one_line(cli, finished, tmp_path, options):
    outcome = cli("train", "cnn", finished.data, "--out", tmp_path / "run", *options)
    assert outcome.code != 0
    assert len(outcome.err.splitlines()) == 1
    assert not (tmp_path / "run").exists()


def test_the_learning_curve_is_a_table_and_a_plot(cli, finished, tmp_path):
    options = ["--sizes", "8,4", "--shown", 8, "--first-stride", 2]
    outcome = cli("curve", finished.data, "--out", tmp_path, *options)
    curve = json.loads((tmp_path / "curve.json").read_text())
    lines = [line.split() for line in outcome.out.splitlines()]
    assert lines[0] == ["pictures", "cnn", "capsnet-em"]
    assert [line[0] for line in lines[1:]] == ["4", "8"]
    metrics = json.loads((tmp_path / "capsnet-em-4" / run.METRICS_FILE).read_text())
    assert (metrics["training_pictures"], metrics["epochs"]) == (4, 2)
    assert curve["accuracies"]["capsnet-em"][0] == metrics["test"]["accuracy"]
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")
