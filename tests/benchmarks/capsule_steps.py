"""A training step of each capsule network, against the direct transcription of its paper."""

import report
import torch

from support import direct_capsules
from whyalike.engine.networks.papers.capsnet_dr import CapsNetDR
from whyalike.engine.networks.papers.capsnet_em import CapsNetEM
from whyalike.engine.networks.papers.recipes import RECIPES
from whyalike.engine.training.loop import make_optimiser
from whyalike.engine.training.machine import tuned_for_training


def run():
    for title, name, network, direct in (
        ("CapsNet-DR", "capsnet-dr", CapsNetDR(1, 10), direct_capsules.capsnet_dr),
        ("CapsNet-EM", "capsnet-em", CapsNetEM(1, 10), direct_capsules.capsnet_em),
        ("CapsNet-EM, stride 2", "capsnet-em", CapsNetEM(1, 10, 2), direct_capsules.capsnet_em),
    ):
        recipe = RECIPES[name]["paper"]
        fast_s, direct_s = (
            _step_seconds(network, forward, recipe) for forward in (type(network).forward, direct)
        )
        work = f"Training step of {recipe.batch} pictures: {title}"
        report.faster_than(work, fast_s, "direct transcription", direct_s, 2)


def _step_seconds(network, forward, recipe):
    """Both forms get the same process settings, optimiser and cache-sized parts of the batch."""
    optimiser = make_optimiser(network, recipe)
    batch = torch.randn(recipe.batch, 1, 28, 28)

    def step():
        optimiser.zero_grad()
        for inputs in batch.split(network.pictures_at_once):
            labels = torch.arange(len(inputs)) % 10
            network.loss(forward(network, inputs), inputs, labels, spent=0.5).backward()
        optimiser.step()

    with tuned_for_training():
        step()
        return report.seconds(step, repeats=3)
