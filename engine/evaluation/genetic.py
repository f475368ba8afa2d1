"""The genetic algorithm of the four-view thesis (section 6.1.1)."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..runtime.progress import OnProgress, Progress, ignore_progress

POPULATION = 10
GENERATIONS = 100

_WHOLE = 100  # Genes are whole per cents, as the sliders show them.
_CROSSOVER_REACH = 0.25  # How far beyond its parents a child may lie.
# Precision at 1 is a staircase: small steps climb it, and large ones leave a false summit.
_MUTATION_SIZES = (0.015, 0.04, 0.1, 0.25)

Genes = tuple[float, ...]  # Not negative, and summing to 1.
Measure = Callable[[Genes], float]


def evolve(
    fitness: Measure,
    tie_break: Measure,
    start: Sequence[float],
    seed: int = 1,
    progress: OnProgress = ignore_progress,
) -> Genes:
    """The fittest genes found. `start` joins the first generation, which is otherwise random.

    `tie_break` is only called for genes of equal fitness, so it may be the slower measure.
    """
    random = np.random.default_rng(seed)
    judge = _Judge(functools.cache(fitness), functools.cache(tie_break))
    newcomers = random.dirichlet(np.ones(len(start)), POPULATION - 1)
    population = [_rounded(genes) for genes in (np.array(start), *newcomers)]
    for generation in range(GENERATIONS):
        progress(Progress("Evolving weights", generation, GENERATIONS, "generations"))
        children = [judge.best(population)]
        while len(children) < POPULATION:
            mother, father = (judge.best(_draw(population, random)) for _ in range(2))
            children.append(_rounded(_mutate(_cross(mother, father, random), random)))
        population = children
    progress(Progress("Evolving weights", GENERATIONS, GENERATIONS, "generations"))
    return judge.best(population)


@dataclass(frozen=True)
class _Judge:
    fitness: Measure
    tie_break: Measure

    def best(self, rivals: Sequence[Genes]) -> Genes:
        highest = max(map(self.fitness, rivals))
        tied = [genes for genes in dict.fromkeys(rivals) if self.fitness(genes) == highest]
        return tied[0] if len(tied) == 1 else max(tied, key=self.tie_break)


def _draw(population: Sequence[Genes], random: np.random.Generator) -> list[Genes]:
    """The entrants of a tournament, whose winner becomes a parent."""
    return [population[at] for at in random.integers(len(population), size=3)]


def _cross(mother: Genes, father: Genes, random: np.random.Generator) -> NDArray[np.float64]:
    share = random.uniform(-_CROSSOVER_REACH, 1 + _CROSSOVER_REACH, len(mother))
    return np.asarray(share * mother + (1 - share) * father, np.float64)


def _mutate(genes: NDArray[np.float64], random: np.random.Generator) -> NDArray[np.float64]:
    size = _MUTATION_SIZES[random.integers(len(_MUTATION_SIZES))]
    return genes + random.normal(0, size, len(genes))


def _rounded(genes: NDArray[np.float64]) -> Genes:
    """Negative genes become 0, and the rest whole per cents that sum to 1."""
    running = np.cumsum(genes.clip(1e-9))
    cents = np.diff(np.rint(running / running[-1] * _WHOLE), prepend=0)
    return tuple((cents / _WHOLE).tolist())
