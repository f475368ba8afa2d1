"""What a run of indexing did."""

from dataclasses import dataclass, field

from ..store.records import Skipped


@dataclass
class IndexReport:
    added: int = 0
    updated: int = 0  # Edited, or given a view that they lacked.
    moved: int = 0
    removed: int = 0
    unchanged: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    offline: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return (
            f"{self.added:,} added, {self.updated:,} updated, {self.moved:,} moved, "
            f"{self.removed:,} removed, {self.unchanged:,} unchanged, {len(self.skipped):,} skipped"
        )
