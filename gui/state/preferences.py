"""What the window remembers between runs."""

import json
import logging
from dataclasses import asdict, dataclass, field
from pathlib import Path

import platformdirs

from whyalike.engine import write_atomically

from .events import Emitter

log = logging.getLogger(__name__)

TILE_SIDES = (64, 80, 96, 128, 160, 208, 256)
_MOST_RECENT = 8


def _file() -> Path:
    return platformdirs.user_config_path("whyalike", appauthor=False) / "window.json"


@dataclass
class Preferences:
    recent_libraries: list[str] = field(default_factory=list)
    # For each library's path: where the sliders stood, and its default weights at that time.
    mixes: dict[str, dict[str, dict[str, float]]] = field(default_factory=dict)
    offered_deep_pass: list[str] = field(default_factory=list)  # Libraries.
    hidden_lanes: list[str] = field(default_factory=list)
    fused_only: bool = False
    geometry: str = ""
    sidebar_width: int = 248
    tile_side: int = 96
    whole_pictures: bool = False
    stacks: bool = True
    varied: bool = False
    theme: str = "system"
    uses_gpu: bool = True

    def __post_init__(self) -> None:
        self.changed = Emitter[[]]()

    @classmethod
    def load(cls) -> Preferences:
        preferences = cls()
        try:
            saved = dict(json.loads(_file().read_bytes()))
        except (OSError, ValueError, TypeError) as error:
            log.info("Starting from default preferences: %s", error)
            return preferences
        for name, default in asdict(preferences).items():
            if type(saved.get(name)) is type(default):
                setattr(preferences, name, saved[name])
        return preferences

    def save(self) -> None:
        try:
            _file().parent.mkdir(parents=True, exist_ok=True)
            write_atomically(_file(), json.dumps(asdict(self), indent=2).encode())
        except OSError as error:
            log.warning("Preferences were not saved: %s", error)

    def change(self, **values: object) -> None:
        for name, value in values.items():
            setattr(self, name, value)
        self.changed.emit()

    def remember_library(self, path: str) -> None:
        others = [other for other in self.recent_libraries if other != path]
        self.recent_libraries = [path, *others][:_MOST_RECENT]
        self.mixes = {key: mix for key, mix in self.mixes.items() if key in self.recent_libraries}

    @property
    def device(self) -> str:
        return "auto" if self.uses_gpu else "cpu"

    def shows_lane(self, view: str) -> bool:
        return not (self.fused_only or view in self.hidden_lanes)

    def toggle_lane(self, view: str) -> None:
        self.change(hidden_lanes=sorted(set(self.hidden_lanes) ^ {view}), fused_only=False)

    def zoom(self, steps: int) -> None:
        nearest = min(TILE_SIDES, key=lambda side: abs(side - self.tile_side))
        place = TILE_SIDES.index(nearest) + steps
        self.change(tile_side=TILE_SIDES[max(0, min(place, len(TILE_SIDES) - 1))])
