"""The networks that can be trained, and how each one is. Imports no torch."""

from dataclasses import dataclass

from ...runtime.errors import WhyalikeError

CHANNELS = {"rgb": 3, "crcb": 2, "intensity": 1, "edges": 1}


@dataclass(frozen=True, slots=True)
class Recipe:
    batch: int
    rate: float
    epochs: float  # The budget when the user names none.
    side: int = 28  # Of the network's input, in pixels.
    training_side: int = 28  # Of the square that random crops are taken from.
    shift: int = 2  # Pixels by which a crop may reach past that square.
    mirror: bool = False
    weight_decay: float = 0
    # The thesis's: the mean image, SGD, a rate cut in steps, and early stopping. Otherwise each
    # channel's mean and the spread, and AdamW with a rate that falls to zero over the budget.
    thesis: bool = False


# A network's first recipe is its default.
RECIPES = {
    "alexnet": {
        "quick": Recipe(32, 3e-4, 20, 227, 256, shift=0, mirror=True, weight_decay=0.05),
        "thesis": Recipe(256, 0.01, 90, 227, 256, shift=0, weight_decay=5e-4, thesis=True),
    },
    "capsnet-dr": {"paper": Recipe(128, 1.5e-3, 10)},
    "capsnet-em": {"paper": Recipe(16, 0.01, 3)},
    "cnn": {"paper": Recipe(16, 1e-3, 10)},
}


def recipe_name(network: str, request: str | None) -> str:
    """The recipe asked for, or the network's default."""
    if network not in RECIPES:
        raise WhyalikeError(f"There is no network {network!r}. Choose from {', '.join(RECIPES)}.")
    recipes = RECIPES[network]
    if request is not None and request not in recipes:
        raise WhyalikeError(f"{network} has no recipe {request!r}, only {' and '.join(recipes)}.")
    return request or next(iter(recipes))
