"""Named mixes of the views: the built-in ones and those that the user saves in a library."""

from .encodings import DEFAULT_WEIGHTS
from .library import Library
from .runtime.errors import WhyalikeError
from .search.fusion import Weights, check_views, rescale

BUILT_IN: dict[str, dict[str, float]] = {
    "Balanced": DEFAULT_WEIGHTS,
    "Best match": {"text": 0.6, "rgb": 0.25, "colour": 0.05, "intensity": 0.1},
    "Same subject": {"rgb": 0.75, "intensity": 0.25},
    "Same colours": {"colour": 0.9, "rgb": 0.1},
    "Same pattern": {"edges": 0.8, "intensity": 0.2},
    "Same thing in another colour": {"rgb": 0.5, "intensity": 0.2, "colour": -0.3},
}
_SETTING = "presets"


def presets(library: Library) -> dict[str, dict[str, float]]:
    """The presets whose views the library has, built-in ones first. Each weighs every view."""
    views = library.views
    return {
        name: {view: weights.get(view, 0.0) for view in views}
        for name, weights in (BUILT_IN | _own(library)).items()
        if all(view in views for view, weight in weights.items() if weight)
    }


def save_preset(library: Library, name: str, weights: Weights) -> None:
    """Keep `weights` under `name`, in place of the user's earlier preset of that name."""
    name = name.strip()
    if not name:
        raise WhyalikeError("A preset needs a name.")
    if name.casefold() in map(str.casefold, BUILT_IN):
        raise WhyalikeError(f"{name!r} is a built-in preset. Choose another name.")
    check_views(weights, library.views)
    library.save_setting(_SETTING, _own(library) | {name: rescale(weights, weights)})


def delete_preset(library: Library, name: str) -> None:
    own = _own(library)
    if own.pop(name, None) is None:
        raise WhyalikeError(f"{name!r} is not one of your own presets.")
    library.save_setting(_SETTING, own)


def _own(library: Library) -> dict[str, dict[str, float]]:
    return dict(library.setting(_SETTING, {}))
