"""How well a network does on pictures that it was not trained on."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ..evaluation.metrics import average_precision_at
from ..networks.papers.classifier import Classifier, ClassifierOutput
from ..runtime.arrays import Codes, Ids
from ..runtime.progress import OnProgress, Progress
from ..search.distances import measure
from .pictures import Pictures

MOST_SEARCHED = 10_000
MOST_QUERIES = 1_000
_GPU_PICTURES_AT_ONCE = 256


@dataclass(frozen=True, slots=True)
class TestScores:
    pictures: int
    accuracy: float
    chance_accuracy: float  # Of always naming the commonest class.
    queries: int  # Test pictures that have another of their class to find.
    top5_map: float | None
    chance_top5_map: float | None  # Of results in a random order.


def load_inputs(network: Classifier, pictures: Pictures, indices: Ids) -> tuple[Tensor, Tensor]:
    """Standardised pictures and their labels, on the network's device."""
    device = network.standardise.mean.device
    pixels = torch.from_numpy(pictures.load(indices)).to(device).permute(0, 3, 1, 2)
    labels = torch.from_numpy(pictures.labels[indices]).to(device)
    return network.standardise(pixels.contiguous().float()), labels


def parts(network: Classifier, indices: Ids) -> list[Ids]:
    on_cpu = network.standardise.mean.is_cpu
    most = network.pictures_at_once if on_cpu else _GPU_PICTURES_AT_ONCE
    return np.array_split(indices, -(-len(indices) // most))


def count_right(output: ClassifierOutput, labels: Tensor) -> int:
    return int((output.scores.argmax(1) == labels).sum())


@torch.no_grad()
def validate(network: Classifier, pictures: Pictures) -> tuple[float, float]:
    """The loss, as the end of training defines it, and the accuracy."""
    loss = right = 0.0
    for _, inputs, labels, output in _verdicts(network, pictures):
        loss += float(network.loss(output, inputs, labels, spent=1)) * len(labels)
        right += count_right(output, labels)
    return loss / len(pictures), right / len(pictures)


@torch.no_grad()
def score(
    network: Classifier, pictures: Pictures, binary: bool, progress: OnProgress
) -> TestScores:
    """Accuracy, and the capsule paper's retrieval: each query against the other test pictures."""
    random = np.random.default_rng(0)
    searched = random.permutation(len(pictures)) < MOST_SEARCHED
    right, codes = 0, []
    for indices, _, labels, output in _verdicts(network, pictures):
        progress(Progress("Testing", int(indices[-1]) + 1, len(pictures), "pictures"))
        right += count_right(output, labels)
        features = output.features.cpu().numpy()[searched[indices]]
        codes.append(np.packbits(features > 0, axis=1) if binary else features)
    classes = pictures.labels[searched]
    queries = random.permutation(np.flatnonzero(np.bincount(classes)[classes] > 1))[:MOST_QUERIES]
    found, by_chance = top5_map(np.concatenate(codes), classes, queries, random)
    commonest = np.bincount(pictures.labels).max() / len(pictures)
    return TestScores(
        len(pictures), right / len(pictures), float(commonest), len(queries), found, by_chance
    )


def top5_map(
    codes: Codes, labels: Ids, queries: Ids, random: np.random.Generator
) -> tuple[float | None, float | None]:
    """The mean step AP of the five nearest codes, and of five drawn at random."""
    if not len(queries):
        return None, None
    top = min(5, len(codes) - 1)
    # Test pictures come class by class, so ties taken in order would flatter the first class.
    distances = measure(codes, codes[queries]).steps + random.random(len(codes))
    distances[np.arange(len(queries)), queries] = np.inf
    nearest = np.argsort(distances, axis=1)[:, :top]
    repeated = np.resize(queries, 10 * MOST_QUERIES)
    drawn = [
        (query + 1 + random.choice(len(codes) - 1, top, replace=False)) % len(codes)
        for query in repeated
    ]
    return (
        float(average_precision_at(labels[nearest] == labels[queries, None], 5).mean()),
        float(average_precision_at(labels[drawn] == labels[repeated, None], 5).mean()),
    )


def _verdicts(
    network: Classifier, pictures: Pictures
) -> Iterator[tuple[Ids, Tensor, Tensor, ClassifierOutput]]:
    network.eval()
    for indices in parts(network, np.arange(len(pictures))):
        inputs, labels = load_inputs(network, pictures, indices)
        yield indices, inputs, labels, network(inputs)
