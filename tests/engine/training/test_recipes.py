"""The thesis's recipe, the schedules, the batches and the scores."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from support.classes import write_classes
from whyalike.engine.networks.papers.alexnet import AlexNet
from whyalike.engine.networks.papers.loader import load_encoder
from whyalike.engine.networks.papers.recipes import RECIPES
from whyalike.engine.training.batches import batch_indices, random_crops
from whyalike.engine.training.job import TrainingConfig, train
from whyalike.engine.training.loop import make_optimiser
from whyalike.engine.training.pictures import prepare
from whyalike.engine.training.schedule import Budget, Check, Schedule, State
from whyalike.engine.training.scoring import top5_map
from whyalike.engine.training.splits import split

THESIS = RECIPES["alexnet"]["thesis"]


def with_losses(losses):
    return State(checks=[Check(0, 0, 0, 0, 0, 0, loss, 0) for loss in losses])


def test_the_thesis_recipe_starts_from_its_initialisation_and_mean_image(tmp_path):
    data = write_classes(tmp_path / "data", count=4)
    train(
        TrainingConfig(
            "alexnet", data, tmp_path / "run", input="intensity", recipe="thesis", epochs=1
        )
    )
    network = load_encoder(tmp_path / "run").network
    pictures = [prepare(path, "intensity", 256) for path in split(data, 0, None).train.sources]
    assert np.allclose(network.standardise.mean[0], np.mean(pictures, axis=0)[..., 0])
    assert network.standardise.spread == 1
    assert network.fc7.weight.std().item() == pytest.approx(0.01, rel=0.05)
    assert network.conv2.bias.mean().item() == pytest.approx(0.5, abs=0.01)
    assert not any(name.startswith("norms") for name in network.state_dict())


def test_alexnet_has_the_thesis_layers_and_optimiser():
    with torch.device("meta"):
        network = AlexNet(channels=3, classes=1000, batch_norm=False)
    assert sum(parameter.numel() for parameter in network.parameters()) == 62_378_344
    group = make_optimiser(torch.nn.Linear(1, 1), THESIS).param_groups[0]
    assert (THESIS.batch, group["momentum"], group["weight_decay"]) == (256, 0.9, 5e-4)


def test_the_thesis_cuts_the_rate_by_steps_and_on_plateaus_and_then_stops():
    schedule = Schedule(THESIS, Budget(), pictures=1000, validation_pictures=100)
    rates = [schedule.rate(State(step=step)) for step in (0, 69_999, 70_000, 140_000)]
    assert rates == pytest.approx([0.01, 0.01, 0.001, 0.0001])
    assert schedule.rate(with_losses([3, 2, 2, 2, 2, 2, 1])) == 0.01
    assert schedule.rate(with_losses([3, 2, 2, 2, 2, 2, 2])) == pytest.approx(0.001)
    assert not schedule.is_over(with_losses([1] * 20))
    assert schedule.is_over(with_losses([1] * 21))


def test_the_rate_falls_to_zero_over_whichever_budget_runs_out_first():
    recipe = replace(RECIPES["cnn"]["paper"], batch=10, rate=1)
    schedule = Schedule(recipe, Budget(epochs=2, minutes=10), 1000, 100)
    assert schedule.rate(State(step=150, seconds=60)) == pytest.approx(0.25)
    assert schedule.rate(State(step=20, seconds=540)) == pytest.approx(0.1)
    assert schedule.is_over(State(step=200)) and schedule.is_over(State(seconds=600))


def test_each_epoch_shows_every_picture_once():
    shown = np.concatenate([batch_indices(0, step, 4, 10) for step in range(5)])
    assert sorted(shown[:10]) == sorted(shown[10:]) == list(range(10))
    assert list(shown[:10]) != list(shown[10:])


def test_the_thesis_crops_227_from_anywhere_in_256():
    torch.manual_seed(0)
    columns = torch.arange(256.0).expand(200, 1, 256, 256)
    crops = random_crops(columns, THESIS)
    assert crops.shape == (200, 1, 227, 227)
    assert (crops[:, 0, 0, 0].min(), crops[:, 0, 0, -1].max()) == (0, 255)
    assert (crops.diff() == 1).all()


def test_top5_map_on_a_worked_example():
    codes = np.float32([[0], [1], [2], [3], [4], [5], [6]])
    labels = np.array([0, 1, 0, 0, 1, 1, 0])
    found, by_chance = top5_map(codes, labels, np.array([0]), np.random.default_rng(0))
    assert found == pytest.approx((1 / 2 + 2 / 3) / 2)
    assert 0.5 < by_chance < 0.8
