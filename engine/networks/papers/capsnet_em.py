"""CapsNet-EM: Hinton, Sabour and Frosst, "Matrix Capsules with EM Routing" (2018).

Positions and pictures are the last axes of every tensor here, so that each operation runs along
long rows of memory, not across 4×4 matrices.
"""

import itertools
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from .classifier import Classifier, ClassifierOutput

SIDE = 28
A, B, C, D, K = 32, 8, 16, 16, 3
POSE_SIZE = 16
INVERSE_TEMPERATURES = (0.1, 0.2)  # One for each iteration; a layer divides them by its load.
VARIANCE_FLOOR = 1e-3
TINY = 1e-6
NOISE = 0.15
CLASS_BETA_A = -3.0
NOTHING = -1e30


class Capsules(NamedTuple):
    poses: Tensor  # (types, 4, 4, rows, columns, pictures), each matrix transposed.
    activations: Tensor  # (types, rows, columns, pictures)


class CapsNetEM(Classifier):
    """The features are the class capsules' poses, each scaled by its activation."""

    def __init__(self, channels: int, classes: int, first_stride: int = 1) -> None:
        super().__init__(channels, SIDE)
        self.pictures_at_once = first_stride**2  # About 10 MB of votes, which the cache holds.
        self.stem = nn.Conv2d(channels, A, 5, stride=2)
        self.primary = nn.Conv2d(A, B * (POSE_SIZE + 1), 1)
        self.first = ConvCapsules(B, C, first_stride)
        self.second = ConvCapsules(C, D, 1)
        self.last = ClassCapsules(D, classes)
        nn.init.kaiming_normal_(self.stem.weight)
        nn.init.kaiming_normal_(self.primary.weight)

    def forward(self, inputs: Tensor) -> ClassifierOutput:
        maps = self.primary(functional.relu(self.stem(inputs))).permute(1, 2, 3, 0)
        poses, logits = maps.split([B * POSE_SIZE, B])
        primary = Capsules(poses.unflatten(0, (B, 4, 4)), logits.sigmoid())
        poses, activations = self.last(self.second(self.first(primary)))
        return ClassifierOutput((poses * activations[:, None]).flatten(0, 1).T, activations.T)

    def loss(
        self, output: ClassifierOutput, inputs: Tensor, labels: Tensor, spent: float
    ) -> Tensor:
        return spread_loss(output.scores, labels, margin=0.2 + 0.7 * spent)


def spread_loss(activations: Tensor, labels: Tensor, margin: float) -> Tensor:
    """Equation 3."""
    gaps = activations.gather(1, labels[:, None]) - activations
    return functional.relu(margin - gaps).square().scatter(1, labels[:, None], 0).sum(1).mean()


class CapsuleLayer(nn.Module):
    """Transformation matrices, and two iterations of EM routing (procedure 1).

    Votes are (children, parents, 16, places), where a place is one position in one picture.
    Weights, the paper's R times the child's activation, are (children, parents, places).
    """

    def __init__(self, children: int, parents: int) -> None:
        super().__init__()
        # Near the identity, a parent starts as the mean of its children rather than as noise.
        self.transforms = nn.Parameter(torch.eye(4) + NOISE * torch.randn(children, parents, 4, 4))
        self.beta_u = nn.Parameter(torch.zeros(parents, 1))
        self.beta_a = nn.Parameter(torch.zeros(parents, 1))

    def vote(self, poses: Tensor) -> Tensor:
        """All of a child's votes, from poses (children, 4, 4 × places), in one matrix product."""
        children, parents = self.transforms.shape[:2]
        votes = torch.bmm(self.transforms.flatten(1, 2), poses)
        return votes.view(children, parents, POSE_SIZE, -1)

    def route(
        self,
        votes: Tensor,
        even_weights: Tensor,
        even_sums: tuple[Tensor, Tensor],
        weigh: Callable[[Tensor], Tensor],
        load: float,
    ) -> tuple[Tensor, Tensor]:
        """The parents' poses (parents, 16, places) and activations (parents, places).

        `even_sums` are the votes and their squares, summed under the first iteration's
        `even_weights`. `weigh` turns log densities into weights. `load` is the number of children
        for each parent.
        """
        first, last = (temperature / load for temperature in INVERSE_TEMPERATURES)
        means, variances, logits = self._maximise(even_weights, *even_sums, first)
        # Taken about the first means, one table of squares serves the E-step and the next M-step.
        offsets = votes + -means  # Subtracting would negate the whole table's gradient.
        squares = offsets * offsets
        log_peaks = functional.logsigmoid(logits) - variances.log().sum(1) / 2
        weights = weigh(log_peaks + (squares * (-0.5 / variances)).sum(2))[:, :, None]
        sums = (weights * offsets).sum(0), (weights * squares).sum(0)
        shifts, _, logits = self._maximise(weights, *sums, last)
        return means + shifts, logits.sigmoid()

    def _maximise(
        self, weights: Tensor, sums: Tensor, sums_of_squares: Tensor, inverse_temperature: float
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The M-step: each parent's means, variances and the logit of its activation."""
        assigned = weights.sum(0) + TINY
        means = sums / assigned
        variances = functional.relu(sums_of_squares / assigned - means.square()) + VARIANCE_FLOOR
        cost = (self.beta_u + variances.log().mean(1) / 2) * POSE_SIZE * assigned[:, 0]
        return means, variances, self.beta_a - inverse_temperature * cost


class ConvCapsules(CapsuleLayer):
    """Each child shares itself among all the parents, at any position, whose window holds it."""

    def __init__(self, child_types: int, parent_types: int, stride: int) -> None:
        super().__init__(K * K * child_types, parent_types)
        self.stride = stride

    def forward(self, children: Capsules) -> Capsules:
        types, side = children.activations.shape[:2]
        parents = self.transforms.shape[1]
        grid = (side - K) // self.stride + 1
        poses = self._windows(children.poses).flatten(3)
        activations = self._windows(children.activations).flatten(1)[:, None]

        def among_windows(log_shares: Tensor) -> Tensor:
            """The softmax over a child's windows, of (children, 1, places)."""
            spread = self._spread(log_shares.view(K * K, types, grid, grid, -1), side)
            return (log_shares - self._windows(spread.logsumexp(0)).view_as(log_shares)).exp()

        def weigh(log_densities: Tensor) -> Tensor:
            totals = log_densities.logsumexp(1, keepdim=True)
            return log_densities.softmax(1) * (among_windows(totals) * activations)

        even = (among_windows(torch.zeros_like(activations)) * activations / parents)[:, None]
        # While the weights are the same for every parent, the sums need no votes: the sum of
        # w M W is one matrix product, and so is that of w (M W)², over pairs of entries.
        weighted = even * poses
        pairs = weighted[:, :, None] * poses[:, None]
        transforms = self.transforms.permute(1, 2, 0, 3)
        transform_pairs = transforms[..., None] * transforms[..., None, :]
        sums, sums_of_squares = (
            (left.reshape(parents * 4, -1) @ right.flatten(0, -3).flatten(1)).view(parents, 16, -1)
            for left, right in ((transforms, weighted), (transform_pairs, pairs))
        )
        load = types * side**2 / (parents * grid**2)
        poses, activations = self.route(
            self.vote(poses.flatten(2)), even, (sums, sums_of_squares), weigh, load
        )
        return Capsules(
            poses.view(parents, 4, 4, grid, grid, -1), activations.view(parents, grid, grid, -1)
        )

    def _windows(self, maps: Tensor) -> Tensor:
        """(types, ..., rows, columns, pictures) -> the same with K × K × types, for each parent."""
        windows = maps.unfold(-3, K, self.stride).unfold(-3, K, self.stride)
        return windows.movedim((-2, -1), (0, 1)).flatten(0, 2)

    def _spread(self, logs: Tensor, side: int) -> Tensor:
        """Lay each of the K × K parts of the windows back on the children's grid."""
        spread = logs.new_full((K, K, logs.shape[1], side, side, logs.shape[-1]), NOTHING)
        reach = (logs.shape[2] - 1) * self.stride + 1
        for part, (row, column) in enumerate(itertools.product(range(K), repeat=2)):
            rows, columns = (slice(start, start + reach, self.stride) for start in (row, column))
            spread[row, column, :, rows, columns] = logs[part]
        return spread.flatten(0, 1)


class ClassCapsules(CapsuleLayer):
    """Children of one type share their matrices, and add their coordinates to their votes."""

    def __init__(self, child_types: int, classes: int) -> None:
        super().__init__(child_types, classes)
        # At first all votes agree. This keeps every class from starting saturated.
        nn.init.constant_(self.beta_a, CLASS_BETA_A)

    def forward(self, children: Capsules) -> tuple[Tensor, Tensor]:
        types, side = children.activations.shape[:2]
        parents = self.transforms.shape[1]
        votes = self.vote(children.poses.flatten(2)).view(types, parents, POSE_SIZE, side**2, -1)
        centres = (torch.arange(side).to(votes) + 0.5) / side
        coordinates = torch.cartesian_prod(centres, centres).T
        # The first two entries of the right-hand column, which is the last row here.
        votes = votes + functional.pad(coordinates, (0, 0, 12, 2))[..., None]
        votes = votes.permute(0, 3, 1, 2, 4).flatten(0, 1)
        activations = children.activations.flatten(0, 2)[:, None]
        even = activations[:, None] / parents
        weighted = even * votes
        return self.route(
            votes,
            even,
            (weighted.sum(0), (weighted * votes).sum(0)),
            lambda log_densities: log_densities.softmax(1) * activations,
            load=types * side**2 / parents,
        )
