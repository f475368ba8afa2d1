"""The one way in, for the window, the command line and scripts."""

import os
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Self

from . import lanes
from .analysis.copies.choices import Choices
from .analysis.copies.relation import Copies, Copy
from .analysis.stacks import Stacks
from .analysis.why.asking import explain_in
from .analysis.why.explanation import Explanation
from .encodings.built_in import newest
from .encodings.model_files import bytes_to_download, discard_unfinished, prune_models
from .indexing import folders as followed
from .indexing.lane_set import LaneSet
from .indexing.planner import fill_in
from .indexing.quick_pass import quick_pass
from .indexing.run import IndexReport, Run
from .indexing.watch import watch
from .lanes import DEEP_LANE, DEFAULT_LANES, Lane, Weights, check_weights, rescale
from .media.file_types import SIDE
from .networks import devices
from .runtime.arguments import check_count, check_path, expect, several, several_paths
from .runtime.arrays import Ids
from .runtime.disk import StrPath, default_library
from .runtime.errors import Paused
from .runtime.pool import Pool, default_worker_count
from .runtime.progress import OnProgress, Progress, ignore_progress
from .search.distances import hamming
from .search.query import EVERYTHING, Example, Filter, Query, as_example, check_filter
from .search.query_worker import Preview
from .search.ranking import Hit, Ranking
from .search.searcher import Searcher
from .search.snapshot import Snapshot
from .store import paths
from .store.catalogue import Catalogue
from .store.database import check_library, create_library
from .store.records import Coverage, Folder, Item, Skipped
from .store.writer import open_writer

if TYPE_CHECKING:
    from .analysis.copies.clearing import Clearing, Trash
    from .analysis.copies.evidence import Evidence


@dataclass(frozen=True)
class Info:
    pictures: int
    videos: int
    views: list[Lane]
    folders: list[Folder]
    skipped: list[Skipped]
    deep: Coverage | None  # None while the deep pass is off.
    vanished: dict[str, int]  # By folder: files that count as offline until they are forgotten.


@dataclass(frozen=True)
class DeepCost:
    download_bytes: int  # 0 once the model is here.
    seconds: float  # Roughly, for the files that are left, on this computer's processor.


class _Closed(Paused):
    """Ends work that was under way when the library was closed."""


def _check_progress(progress: object) -> None:
    expect(progress, Callable, "`progress` is a function")


def _row_ids(rows: Iterable[int]) -> tuple[int, ...]:
    return several(rows, Integral, "A row id is a whole number")


class Library:
    """An indexed collection, kept in one folder. Any thread may call any method."""

    def __init__(self, path: Path) -> None:
        check_library(path)
        self.path = path
        self.name = path.name.removesuffix(".whyalike")
        self._catalogue = Catalogue(path)
        self._lanes = LaneSet(self._catalogue)
        self._searcher = Searcher(self._catalogue)
        self._stacks: Stacks | None = None
        self._closings = 0

    @classmethod
    def open(cls, path: StrPath | None = None, *, create: bool = True) -> Self:
        """Open the library at `path`, or the user's default one. Opening takes no lock."""
        folder = Path(paths.absolute(default_library() if path is None else path))
        if create:
            create_library(folder)
        library = cls(folder)
        if create and not library._catalogue.encodings():
            with open_writer(library._catalogue) as writer:
                library._lanes.add(writer, [(name, None) for name in DEFAULT_LANES])
        return library

    def close(self) -> None:
        """Stop any indexing, which keeps what it has, and end the worker processes."""
        self._closings += 1
        self._stacks = None
        self._searcher.close()
        self._catalogue.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _until_closed(self, progress: OnProgress) -> OnProgress:
        _check_progress(progress)
        closings = self._closings

        def tell(now: Progress) -> None:
            if self._closings != closings:
                raise _Closed("The library was closed.")
            progress(now)

        return tell

    # Changing the library. One writer at a time: a second one gets LibraryBusy.

    def index(
        self,
        *folders: StrPath,
        exclude: Sequence[str] = (),
        device: str = "auto",
        workers: int | None = None,
        retry: bool = False,
        deep: bool | None = None,
        progress: OnProgress = ignore_progress,
        background: bool = False,
        only: Collection[str] | None = None,
        quick_only: bool = False,
    ) -> IndexReport:
        """Add each folder and bring it up to date; with none, all that the library has.

        `exclude` globs stay with these folders. `retry` reads skipped files again. `deep` switches
        the deep pass on or off for good. `background` workers yield to other programs. With `only`,
        no other file is decoded. `quick_only` leaves the rest to `fill_in`.
        """
        globs = several(exclude, str, "What to exclude is text")
        followed.check_folders(self._catalogue, folders)
        run = self._run(progress, device, workers, background, only)
        starts = tuple(map(paths.directory_key, folders)) or (b"",)
        with suppress(_Closed):
            if deep is not None:
                self.switch_deep_pass(deep)
            with open_writer(self._catalogue) as writer:
                starts = quick_pass(run, writer, self._lanes, folders, globs, retry)
            prune_models()
            if not quick_only:
                fill_in(run, self._lanes)
        return self._finish(run.report, starts)

    def fill_in(
        self, progress: OnProgress = ignore_progress, background: bool = False, device: str = "auto"
    ) -> IndexReport:
        """Give indexed files what they lack: better codes, thumbnails, and the deep pass.

        Other writers can work meanwhile.
        """
        run = self._run(progress, device, None, background, None)
        with suppress(_Closed):
            fill_in(run, self._lanes)
        return run.report

    def _run(
        self,
        progress: OnProgress,
        device: str,
        workers: int | None,
        background: bool,
        only: Collection[str] | None,
    ) -> Run:
        if workers is not None:
            check_count(workers, "The number of workers")
        only = None if only is None else several_paths(only)
        expect(device, str, "A device is a name")
        devices.check_request(device)
        return Run(self._catalogue, self._until_closed(progress), device, workers, background, only)

    def _finish(self, report: IndexReport, starts: tuple[bytes, ...]) -> IndexReport:
        def is_walked(path: str) -> bool:
            return (os.fsencode(path) + paths.SEPARATOR).startswith(starts)

        report.vanished = {path: n for path, n in self._vanished().items() if is_walked(path)}
        offline = filter(is_walked, map(paths.shown, self._catalogue.offline_directories()))
        report.offline = list(dict.fromkeys([*offline, *report.vanished]))
        report.skipped = [one for one in self._catalogue.skipped() if is_walked(one.path)]
        report.skipped += self._lanes.damaged()
        return report

    def switch_deep_pass(self, is_on: bool) -> None:
        """The next `index` or `fill_in` does the work. Switching off keeps the codes."""
        expect(is_on, bool, "The deep pass is switched by True or False")
        if is_on and DEEP_LANE not in self.views:
            self.add_view(DEEP_LANE)
        self._lanes.switch_deep_pass(is_on)
        if not is_on:
            discard_unfinished(newest(DEEP_LANE))

    def deep_cost(self) -> DeepCost:
        definition, lane = newest(DEEP_LANE), self.views.get(DEEP_LANE)
        files = sum(self._catalogue.counts())
        if lane:
            files = self._catalogue.count_lacking(lane.current.name)
        each = sum(one.cpu_seconds for one in (definition, *map(newest, definition.brings)))
        seconds = files * each / default_worker_count()
        return DeepCost(bytes_to_download(definition), seconds)

    def add_view(
        self, name: str, source: StrPath | None = None, progress: OnProgress = ignore_progress
    ) -> None:
        """Add a view for good, at weight 0. The next `index` computes its codes."""
        expect(name, str, "A view's name is text")
        if source is not None:
            check_path(source)
        wanted = [(name, os.fspath(source) if source else None)]
        with open_writer(self._catalogue) as writer:
            self._lanes.add(writer, wanted, self._until_closed(progress))

    def forget_view(self, *names: str) -> None:
        for name in names:
            expect(name, str, "A view's name is text")
        with open_writer(self._catalogue) as writer:
            self._lanes.drop(writer, names)
        if DEEP_LANE in names:
            discard_unfinished(newest(DEEP_LANE))

    def forget(self, folder: StrPath) -> None:
        """Take a folder out of the library. Its files are not touched."""
        with open_writer(self._catalogue) as writer:
            followed.forget_folder(writer, folder)

    def forget_vanished(self, folder: StrPath | None = None) -> int:
        """Confirm that the files that vanished are gone for good. Returns their number."""
        with open_writer(self._catalogue) as writer:
            return followed.forget_vanished(writer, folder)

    def forget_files(self, files: Iterable[StrPath]) -> None:
        """For files that were deleted on purpose, so that however many they are, none is missed."""
        gone = [file for file in several_paths(files) if not os.path.lexists(file)]
        with open_writer(self._catalogue) as writer:
            known = [file.id for file in self._catalogue.find(gone).values()]
            with writer.transaction():
                writer.remove(known)

    def relocate(self, old: StrPath, new: StrPath) -> None:
        """Point a folder at its new place, keeping its codes."""
        with open_writer(self._catalogue) as writer:
            followed.relocate_folder(writer, old, new)

    def watch(self, stop: threading.Event) -> Iterator[None]:
        """Yields whenever `index` may find something new, until `stop` is set."""
        expect(stop, threading.Event, "`stop` is a threading.Event")
        return watch(self._catalogue, stop)

    # What it holds.

    @property
    def views(self) -> dict[str, Lane]:
        return self._lanes.all()

    def info(self) -> Info:
        catalogue, offline = self._catalogue, self._searcher.look_for_offline()
        roots = dict.fromkeys([*catalogue.folders(), *offline])
        folders = [Folder(paths.shown(root), root not in offline) for root in roots]
        pictures, videos = catalogue.counts()
        deep = self._lanes.deep_coverage()
        views = list(self.views.values())
        skipped = [*catalogue.skipped(), *self._lanes.damaged()]
        return Info(pictures, videos, views, folders, skipped, deep, self._vanished())

    def _vanished(self) -> dict[str, int]:
        return {paths.shown(root): n for root, n in self._catalogue.count_vanished().items()}

    def generation(self) -> int:
        """Grows with each commit, by any program."""
        return self._catalogue.generation()

    def collection(self, within: Filter = EVERYTHING) -> Ids:
        """One row id for each file, newest first."""
        check_filter(within)
        return self._searcher.collection(within)

    def items(self, rows: Iterable[int]) -> list[Item]:
        """In the order given, without rows that have gone."""
        return self._searcher.items(_row_ids(rows))

    def thumbnails(self, rows: Iterable[int]) -> dict[int, bytes]:
        """JPEG data, by row id."""
        return self._catalogue.thumbnails(_row_ids(rows))

    def rows_of(self, files: Iterable[StrPath]) -> dict[str, Ids]:
        """The row ids of those files that are indexed."""
        snapshot = self.snapshot()
        found = self._catalogue.find(several_paths(files))
        return {path: snapshot.rows[snapshot.span(file.id)] for path, file in found.items()}

    def snapshot(self) -> Snapshot:
        """All codes, in memory."""
        return self._searcher.snapshot()

    # Settings need no lock, and can be saved while indexing goes on.

    @property
    def weights(self) -> dict[str, float]:
        """The default mix."""
        return lanes.default_weights(self._catalogue, self.views)

    def save_weights(self, weights: Weights) -> None:
        check_weights(weights, self.views)
        self._catalogue.save_setting("weights", rescale(weights, self.views))

    def presets(self) -> dict[str, dict[str, float]]:
        return lanes.presets(self._catalogue, self.views)

    def save_preset(self, name: str, weights: Weights) -> None:
        """In place of the user's earlier preset of that name."""
        check_weights(weights, self.views)
        expect(name, str, "A preset's name is text")
        lanes.save_preset(self._catalogue, name, weights)

    def delete_preset(self, name: str) -> None:
        expect(name, str, "A preset's name is text")
        lanes.delete_preset(self._catalogue, name)

    # Searching.

    def warm_up(self) -> None:
        """Do now what would slow the first search."""
        self._searcher.reader.warm_up(list(self.views.values()), self.snapshot())
        hamming.compile()

    def search(
        self,
        query: Query | Example | StrPath | bytes,
        within: Filter = EVERYTHING,
        progress: OnProgress = ignore_progress,
    ) -> Ranking:
        check_filter(within)
        _check_progress(progress)
        if not isinstance(query, Query):
            query = Query(like=[as_example(query)])
        regions = self._lanes.regions() if query.inside else None
        return self._searcher.search(query, within, self.views, self.weights, regions, progress)

    def preview(self, example: Example | StrPath, side: int = SIDE) -> Preview:
        """The picture with its shorter side at most `side`, and as each view sees it."""
        check_count(side, "A preview's side")
        return self._searcher.reader.preview(as_example(example), side, self.views.values())

    def explain(
        self,
        first: Example | StrPath | bytes,
        second: Example | StrPath | bytes,
        hit: Hit | None = None,
        progress: OnProgress = ignore_progress,
    ) -> Explanation:
        """Offline pictures too. With the `hit` of a search by `first`, its verdicts are kept."""
        _check_progress(progress)
        expect(hit, Hit | None, "`hit` is what a search has found")
        reader = self._searcher.reader
        examples = (reader.reachable(as_example(one)) for one in (first, second))
        return explain_in(reader.encoder, next(examples), next(examples), hit, progress)

    # Copies and stacks.

    def duplicates(self, progress: OnProgress = ignore_progress) -> Copies:
        """Groups of copies, the best first, judged from the files as they are now."""
        from .analysis.copies.finding import CopyFinder

        _check_progress(progress)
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
        expect(choices, Choices, "Choices are what `copy_choices` gives")
        choices.save(self._catalogue)

    def trash_spares(
        self, spares: Sequence[Copy], trash: Trash, progress: OnProgress = ignore_progress
    ) -> Clearing:
        """Move each file that is still spare at that moment."""
        from .analysis.copies.clearing import move_to_trash

        with Pool() as pool:
            return move_to_trash(spares, trash, self.copy_choices, pool, progress)

    @cached_property
    def _evidence(self) -> Evidence:
        from .analysis.copies.evidence import Evidence

        return Evidence()

    def stacks(self, hits: Sequence[Hit]) -> list[list[Hit]]:
        """A lane with bursts, RAW+JPEG pairs, Live Photos and copies folded together."""
        return self._current_stacks().fold(several(hits, Hit, "What is stacked are hits"))

    def stacked_lane(
        self, ranking: Ranking, weights: Weights | None = None, top: int = 20
    ) -> list[list[Hit]]:
        """The best `top` stacks by `weights`, each whole. One view's lane is `{view: 1}`."""
        expect(ranking, Ranking, "A lane is read from the Ranking that `search` gives")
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
