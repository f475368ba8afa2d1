"""The one way in, for the window, the command line and scripts."""

import os
import threading
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from .analysis.copies.choices import Choices
from .analysis.copies.relation import Copies, Copy
from .analysis.stacks import Stacks
from .encodings import DEFAULT_VIEWS, DEFAULT_WEIGHTS, View, load_view
from .indexing import folders as followed
from .indexing.control import Control
from .indexing.report import IndexReport
from .indexing.view_set import add_views, drop_views
from .indexing.watch import watch
from .media.file_types import SIDE
from .runtime.arrays import Ids
from .runtime.disk import StrPath, default_library
from .runtime.pool import Pool
from .runtime.progress import OnProgress, ignore_progress
from .search.distances import hamming
from .search.fusion import Weights, check_views, rescale
from .search.query import EVERYTHING, Example, Filter, Query, as_example
from .search.query_worker import Preview
from .search.ranking import Hit, Ranking
from .search.searcher import Searcher
from .search.snapshot import Snapshot
from .store import paths
from .store.catalogue import Catalogue
from .store.database import check_library, create_library
from .store.records import Folder, Item, Skipped
from .store.schema import VIEWS_FOLDER
from .store.writer import Writer, open_writer

if TYPE_CHECKING:
    from .analysis.copies.clearing import Clearing, Trash
    from .analysis.copies.evidence import Evidence


@dataclass(frozen=True)
class Info:
    pictures: int
    videos: int
    views: list[View]
    folders: list[Folder]
    skipped: list[Skipped]


class Library:
    """An indexed collection, kept in one folder. Any thread may call any method."""

    def __init__(self, path: Path) -> None:
        check_library(path)
        self.path = path
        self.name = path.name.removesuffix(".whyalike")
        self._catalogue = Catalogue(path)
        self._searcher = Searcher(self._catalogue)
        self._load_view = cache(load_view)
        self._running: set[Control] = set()
        self._stacks: Stacks | None = None

    @classmethod
    def open(cls, path: StrPath | None = None, *, create: bool = True) -> Self:
        """Open the library at `path`, or the user's default one. Opening takes no lock."""
        folder = Path(paths.absolute(default_library() if path is None else path))
        if create:
            create_library(folder)
        library = cls(folder)
        if create and not library._catalogue.views():
            with library._writing() as writer:
                add_views(writer, [(name, None) for name in DEFAULT_VIEWS])
        return library

    def close(self) -> None:
        """Stop any indexing, which keeps what it has, and end the worker processes."""
        for control in list(self._running):
            control.stop()
        self._stacks = None
        self._searcher.close()
        self._catalogue.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Changing the library. One writer at a time: a second one gets LibraryBusy.

    @contextmanager
    def _writing(self, control: Control | None = None) -> Iterator[Writer]:
        control = control or Control()
        self._running.add(control)
        try:
            with open_writer(self._catalogue) as writer:
                yield writer
        finally:
            self._running.discard(control)

    def index(
        self,
        *folders: StrPath,
        exclude: Sequence[str] = (),
        device: str = "auto",
        workers: int | None = None,
        progress: OnProgress = ignore_progress,
        control: Control | None = None,
        background: bool = False,
        retry: bool = False,
        only: Collection[str] | None = None,
    ) -> IndexReport:
        """Add each folder and bring it up to date; with none, all that the library has.

        `exclude` globs stay with these folders. `background` workers yield to other programs.
        `retry` reads skipped files again. With `only`, no other file is decoded.
        """
        from .indexing.run import Run
        from .networks.devices import choose_device

        followed.check_folders(self._catalogue, folders)
        if device != "auto":
            choose_device(device)  # A mistake even when there is nothing to read.
        control = control or Control()
        with self._writing(control) as writer:
            outdated = [(name, None) for name, view in self.views.items() if view.outdated]
            add_views(writer, outdated, progress, control, replace=True)
            run = Run(writer, self.views, device, workers, background, control, progress)
            return run.index(
                folders, [exclude] if isinstance(exclude, str) else exclude, retry, only
            )

    def add_view(
        self, name: str, source: StrPath | None = None, progress: OnProgress = ignore_progress
    ) -> None:
        """Add a view for good, at weight 0. The next `index` computes its codes."""
        control = Control()
        with self._writing(control) as writer:
            add_views(writer, [(name, os.fspath(source) if source else None)], progress, control)

    def forget_view(self, *names: str) -> None:
        with self._writing() as writer:
            drop_views(writer, names)

    def forget(self, folder: StrPath) -> None:
        """Take a folder out of the library. Its files are not touched."""
        with self._writing() as writer:
            followed.forget_folder(writer, folder)

    def relocate(self, old: StrPath, new: StrPath) -> None:
        """Point a folder at its new place, keeping its codes."""
        with self._writing() as writer:
            followed.relocate_folder(writer, old, new)

    def watch(self, stop: threading.Event) -> Iterator[None]:
        """Yields whenever `index` may find something new, until `stop` is set."""
        return watch(self._catalogue, stop)

    # What it holds.

    @property
    def views(self) -> dict[str, View]:
        root = self.path / VIEWS_FOLDER
        return {name: self._load_view(root / folder) for name, folder, _ in self._catalogue.views()}

    def info(self) -> Info:
        offline = self._searcher.look_for_offline()
        roots = dict.fromkeys([*self._catalogue.folders(), *offline])
        folders = [Folder(paths.shown(root), root not in offline) for root in roots]
        pictures, videos = self._catalogue.counts()
        return Info(pictures, videos, list(self.views.values()), folders, self._catalogue.skipped())

    def generation(self) -> int:
        """Grows with each commit, by any program."""
        return self._catalogue.generation()

    def collection(self, within: Filter = EVERYTHING) -> Ids:
        """One row id for each file, newest first."""
        return self._searcher.collection(within)

    def items(self, rows: Iterable[int]) -> list[Item]:
        """In the order given, without rows that have gone."""
        return self._searcher.items(rows)

    def thumbnails(self, rows: Iterable[int]) -> dict[int, bytes]:
        """JPEG data, by row id."""
        return self._catalogue.thumbnails(rows)

    def rows_of(self, files: Iterable[StrPath]) -> dict[str, Ids]:
        """The row ids of those files that are indexed."""
        snapshot = self.snapshot()
        found = self._catalogue.find(files)
        return {path: snapshot.rows[snapshot.span(file.id)] for path, file in found.items()}

    def snapshot(self) -> Snapshot:
        """All codes, in memory."""
        return self._searcher.snapshot()

    # Settings need no lock, and can be saved while indexing goes on.

    def setting(self, key: str, default: Any = None) -> Any:
        return self._catalogue.setting(key, default)

    def save_setting(self, key: str, value: object) -> None:
        self._catalogue.save_setting(key, value)

    @property
    def weights(self) -> dict[str, float]:
        """The default mix. Where it gives none of the library's views a weight, all are equal."""
        views, saved = self.views, self.setting("weights", DEFAULT_WEIGHTS)
        if not any(saved.get(view) for view in views):
            saved = dict.fromkeys(views, 1)
        return rescale(saved, views) if views else {}

    def save_weights(self, weights: Weights) -> None:
        check_views(weights, self.views)
        self.save_setting("weights", rescale(weights, self.views))

    # Searching.

    def warm_up(self) -> None:
        """Do now what would slow the first search."""
        self.snapshot()
        self._searcher.reader.warm_up(list(self.views.values()))
        hamming.compile()

    def search(
        self,
        query: Query | Example | StrPath | bytes,
        within: Filter = EVERYTHING,
        progress: OnProgress = ignore_progress,
    ) -> Ranking:
        if not isinstance(query, Query):
            query = Query(like=[as_example(query)])
        return self._searcher.search(query, within, self.views, self.weights, progress)

    def preview(self, example: Example | StrPath, side: int = SIDE) -> Preview:
        """The picture with its shorter side at most `side`, and as each view sees it."""
        return self._searcher.reader.preview(as_example(example), side, self.views.values())

    # Copies and stacks.

    def duplicates(self, progress: OnProgress = ignore_progress) -> Copies:
        """Groups of copies, the best first, judged from the files as they are now."""
        from .analysis.copies.finding import CopyFinder

        with Pool() as pool:
            parts = self._catalogue, self._searcher, self.views, self._evidence
            return CopyFinder(*parts, pool, progress).find()

    def judge_copies(
        self, groups: Sequence[Sequence[Item]], progress: OnProgress = ignore_progress
    ) -> Copies:
        """Groups that `duplicates` found, as they stand after a choice or a change on disk."""
        from .analysis.copies.finding import judge

        self._evidence.start_over()
        with Pool() as pool:
            return judge(groups, self._evidence, self.copy_choices, pool, progress)

    @property
    def copy_choices(self) -> Choices:
        """Which files to keep, which folders to prefer, and what is no copy."""
        return Choices.load(self._catalogue)

    def save_copy_choices(self, choices: Choices) -> None:
        choices.save(self._catalogue)

    def trash_spares(
        self, spares: Sequence[Copy], trash: "Trash", progress: OnProgress = ignore_progress
    ) -> "Clearing":
        """Move each file that is still spare at that moment."""
        from .analysis.copies.clearing import move_to_trash

        with Pool() as pool:
            return move_to_trash(spares, trash, self.copy_choices, pool, progress)

    @cached_property
    def _evidence(self) -> "Evidence":
        from .analysis.copies.evidence import Evidence

        return Evidence()

    def stacks(self, hits: Sequence[Hit]) -> list[list[Hit]]:
        """A lane with bursts, RAW+JPEG pairs, Live Photos and copies folded together."""
        return self._current_stacks().fold(hits)

    def stacked_lane(
        self, ranking: Ranking, weights: Weights | None = None, top: int = 20
    ) -> list[list[Hit]]:
        """The best `top` stacks by `weights`, each whole. One view's lane is `{view: 1}`."""
        stacks, count = self._current_stacks(), top
        while True:
            hits = ranking.fused(weights, count)
            folded = stacks.fold(hits)
            if len(folded) >= top or len(hits) < count:
                break
            count *= 2
        shown = {hit.file for hit in hits}
        homes = {file: stack for stack in folded[:top] for file in stacks.files_with(stack[0])}
        others = ranking.hits_of(homes.keys() - shown, weights)
        for hit in sorted(others, key=lambda hit: (hit.distance, hit.path)):
            homes[hit.file].append(hit)
        return folded[:top]

    def _current_stacks(self) -> Stacks:
        snapshot, stacks = self.snapshot(), self._stacks
        if stacks is None or stacks.snapshot is not snapshot:
            stacks = Stacks(self._catalogue, self._searcher, snapshot, self.views, stacks)
            self._stacks = stacks
        return stacks
