"""Both capsule networks as their papers write them: the references that the fast ones must equal.

Each function takes a network for its weights alone. Every vote is formed, and every line of a
routing procedure is one line here.
"""

import math

import torch
from torch.nn import functional

from whyalike.engine.networks.papers.capsnet_em import INVERSE_TEMPERATURES, TINY, VARIANCE_FLOOR
from whyalike.engine.networks.papers.classifier import ClassifierOutput


def squash(s):
    length = s.norm(dim=-1, keepdim=True)
    return length**2 / (1 + length**2) * s / length


def capsnet_dr(network, inputs):
    maps = functional.relu(functional.conv2d(inputs, network.conv.weight, network.conv.bias))
    kernels = network.primary.weight.permute(3, 2, 0, 1)
    maps = functional.conv2d(maps, kernels, network.primary.bias, stride=2)
    u = squash(maps.reshape(len(inputs), 8, 1152).mT)  # (n, i, 8)
    w = network.transforms.permute(3, 0, 1, 2)  # (i, j, 16, 8)
    u_hat = (w @ u[:, :, None, :, None])[..., 0]  # (n, i, j, 16)
    b = inputs.new_zeros(u_hat.shape[:3])
    for iteration in range(3):
        c = b.softmax(dim=2)
        s = (c[..., None] * u_hat).sum(dim=1)
        v = squash(s)
        if iteration < 2:
            b = b + (u_hat * v[:, None]).sum(dim=-1)
    return ClassifierOutput(v.flatten(1), v.norm(dim=-1))


def capsnet_em(network, inputs):
    maps = network.primary(functional.relu(network.stem(inputs))).flatten(2).mT
    # Poses (n, position, type, 4, 4). The network stores each matrix transposed.
    m = maps[..., :128].unflatten(-1, (8, 4, 4)).mT
    a = maps[..., 128:].sigmoid()
    for layer in (network.first, network.second):
        m, a = conv_capsules(layer, m, a)
    m, a = class_capsules(network.last, m, a)
    return ClassifierOutput((m.mT * a[..., None, None]).flatten(1), a)


def conv_capsules(layer, m, a):
    _, positions, types = a.shape
    side = math.isqrt(positions)
    corners = range(0, side - 2, layer.stride)
    # For each parent position, the children in its window, numbered position by position.
    windows = torch.tensor(
        [
            [
                ((top + row) * side + left + column) * types + kind
                for row in range(3)
                for column in range(3)
                for kind in range(types)
            ]
            for top in corners
            for left in corners
        ]
    )
    votes = m.flatten(1, 2)[:, windows, None] @ layer.transforms.mT
    return em_routing(layer, votes.flatten(-2), a.flatten(1), windows)


def class_capsules(layer, m, a):
    side = math.isqrt(a.shape[1])
    coordinates = m.new_zeros(side * side, 1, 1, 4, 4)
    for position in range(side * side):
        row, column = divmod(position, side)
        coordinates[position, ..., 0, 3] = (row + 0.5) / side
        coordinates[position, ..., 1, 3] = (column + 0.5) / side
    votes = (m[:, :, :, None] @ layer.transforms.mT + coordinates).flatten(1, 2).flatten(-2)
    m, a = em_routing(layer, votes[:, None], a.flatten(1), torch.arange(votes.shape[1])[None])
    return m[:, 0], a[:, 0]


def em_routing(layer, v, a_in, windows):
    """Procedure 1. Votes are (n, parent position, child in its window, parent type, 16)."""
    children = a_in.shape[1]
    load = children / (v.shape[1] * v.shape[3])
    owner = windows.flatten().expand(len(v), -1)

    def share_among_parents(log_p):
        """Each child's R sums to one over the parents of every window that holds it."""
        peak = torch.full_like(a_in, -math.inf).scatter_reduce(
            1, owner, log_p.detach().amax(dim=3).flatten(1), "amax"
        )
        p = (log_p - peak[:, windows, None]).exp()
        total = torch.zeros_like(a_in).scatter_add(1, owner, p.sum(dim=3).flatten(1))
        return p / total[:, windows, None]

    r = share_among_parents(v.new_zeros(v.shape[:4]))
    for iteration, inverse_temperature in enumerate(INVERSE_TEMPERATURES):
        # M-step
        r = (r * a_in[:, windows, None])[..., None]
        r_sum = r.sum(dim=2, keepdim=True) + TINY
        mu = (r * v).sum(dim=2, keepdim=True) / r_sum
        variance = (r * (v - mu) ** 2).sum(dim=2, keepdim=True) / r_sum + VARIANCE_FLOOR
        cost = (layer.beta_u + variance.sqrt().log()) * r_sum
        a = torch.sigmoid(layer.beta_a[:, 0] - inverse_temperature / load * cost.sum(dim=-1))
        if iteration == 0:
            # E-step
            log_p = (-((v - mu) ** 2) / (2 * variance) - (2 * math.pi * variance).log() / 2).sum(-1)
            r = share_among_parents(a.log() + log_p)
    return mu[:, :, 0].unflatten(-1, (4, 4)), a[:, :, 0]
