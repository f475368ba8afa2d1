"""The search for copies: codes and thumbnails propose pairs, and the files decide."""

import itertools
import math
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import numpy as np

from ...lanes import Lane
from ...runtime.arrays import Ids
from ...runtime.pool import Pool
from ...runtime.progress import OnProgress, Progress
from ...runtime.workers import WorkerProcess
from ...search.searcher import Searcher
from ...store.catalogue import Catalogue
from ...store.records import Item, different_times
from ..signatures import signatures
from ..union_find import UnionFind
from .candidates import Outlines, likely_pairs, outline, resemblances
from .choices import Choices
from .evidence import MOST_PIXELS, Evidence, File
from .judging import Judge
from .neighbours import NEIGHBOURS, near_pairs
from .relation import PACKED_AGAIN, Copies, Relation

Pair = tuple[int, int]  # Rows.

_BATCH = 64
_MOST_MISSES = 3  # A picture's likeliest pairs go first, and it is left after so many wrong ones.
_FARTHEST_VIDEOS = 0.25
_DURATION_SLACK_S = 0.3


class CopyFinder:
    """One search. `evidence` may come from an earlier one."""

    def __init__(
        self,
        catalogue: Catalogue,
        searcher: Searcher,
        views: Mapping[str, Lane],
        evidence: Evidence,
        pool: Pool,
        progress: OnProgress,
    ) -> None:
        self._catalogue, self._searcher, self._views = catalogue, searcher, views
        self._evidence, self._pool, self._progress = evidence, pool, progress
        self._snapshot = searcher.snapshot()
        self._groups = UnionFind()
        self._dates: dict[int, float] = {}  # Of each group that has a capture date, by its leader.
        self._misses: Counter[int] = Counter()
        self._crowded: set[int] = set()
        self._without_thumbnails = 0
        evidence.start_over()

    def find(self) -> Copies:
        items = self._searcher.items(self._catalogue.newest_first().tolist())
        self._items = {item.row: item for item in sorted(items, key=lambda item: item.row)}
        self._join_identical()
        self._dates = {
            self._groups.leader(i.row): i.shot_at for i in items if i.shot_at is not None
        }
        leaders = [item for row, item in self._items.items() if self._groups.leader(row) == row]
        self._join_related(
            self._video_pairs([item for item in leaders if item.duration is not None])
        )
        rows = [item.row for item in leaders if item.duration is None]
        while len(rows) > 1:
            self._join_pictures(np.array(rows, np.int64))
            # Members of a large group may have found only each other, so their leaders go again.
            searched, large = len(rows), Counter(map(self._groups.leader, rows))
            rows = [row for row, count in large.items() if count > NEIGHBOURS]
            if len(rows) == searched:
                break
        groups = [[self._items[row] for row in rows] for rows in self._groups.groups()]
        found = judge(
            groups, self._evidence, Choices.load(self._catalogue), self._pool, self._progress
        )
        return Copies(found, self._limits())

    def _join_identical(self) -> None:
        """Fingerprints only propose. Some sample the file, and some are empty until it is read."""
        by_size = defaultdict(list)
        for item in self._items.values():
            by_size[item.size].append(item)
        suspects = []
        for items in by_size.values():
            counts = Counter(item.fingerprint for item in items)
            if len(items) > 1:
                suspects += [i for i in items if counts[i.fingerprint] > 1 or b"" in counts]

        def read(worker: WorkerProcess, item: Item) -> tuple[File | None, str | None]:
            file = File.look_at(item)
            return file, self._evidence.digest(worker, file) if file and file.status else None

        first_with: dict[object, int] = {}
        unread = []
        for item, (file, digest) in self._map("Reading files that seem the same", read, suspects):
            if digest:
                self._groups.join(item.row, first_with.setdefault(digest, item.row))
                first_with.setdefault(item.fingerprint, item.row)
            elif file is None:  # Or it might stand in for its twins, and match nothing.
                del self._items[item.row]
            elif not file.status and item.fingerprint:
                unread.append(item)
        for item in unread:
            self._groups.join(item.row, first_with.setdefault(item.fingerprint, item.row))

    def _video_pairs(self, videos: Sequence[Item]) -> list[Pair]:
        """Those of about one length, whose frames' codes agree on the whole."""
        snapshot, means = self._snapshot, {}
        for video in videos:
            frames = signatures(self._views, snapshot, snapshot.rows[snapshot.span(video.file)])
            if frames is not None and len(frames):
                bits = np.unpackbits(frames.view(np.uint8), axis=1).mean(axis=0) > 0.5
                means[video.row] = np.packbits(bits).view(np.uint64)
        if len({len(mean) for mean in means.values()}) != 1 or len(means) < 2:
            return []
        pairs = np.array(list(means))[
            near_pairs(np.array(list(means.values())), _FARTHEST_VIDEOS, self._progress)
        ]
        return [
            (a, b)
            for a, b in pairs.tolist()
            if abs((self._items[a].duration or 0) - (self._items[b].duration or 0))
            < _DURATION_SLACK_S
        ]

    def _join_pictures(self, rows: Ids) -> None:
        def read(worker: WorkerProcess, start: int) -> Outlines:
            wanted = rows[start : start + 8 * _BATCH].tolist()
            thumbnails = self._catalogue.thumbnails(wanted)
            return worker.call(outline, [thumbnails.get(row, b"") for row in wanted], start)

        parts = dict(
            self._map("Reading thumbnails", read, range(0, len(rows), 8 * _BATCH), "batches")
        )
        outlines = Outlines(
            *map(np.concatenate, zip(*(parts[s] for s in sorted(parts)), strict=True))
        )
        self._without_thumbnails += len(rows) - len(np.unique(outlines.owners))
        if len(outlines.owners) < 2:
            return
        codes = signatures(self._views, self._snapshot, rows)
        places = likely_pairs(codes, outlines, self._progress)
        dates = np.array([self._items[row].shot_at for row in rows.tolist()], float)
        pairs = rows[places[~different_times(*dates[places.T])]]
        self._join_related(self._resembling([(a, b) for a, b in pairs.tolist()]))

    def _resembling(self, pairs: Sequence[Pair]) -> list[Pair]:
        """Those whose thumbnails match. Where a file is offline, that is all there is to go by."""

        def compare(worker: WorkerProcess, start: int) -> list[tuple[Pair, bool, bool]]:
            batch = list(filter(self._is_open, pairs[start : start + _BATCH]))
            thumbnails = self._catalogue.thumbnails({row for pair in batch for row in pair})
            batch = [(a, b) for a, b in batch if a in thumbnails and b in thumbnails]
            found = worker.call(resemblances, [(thumbnails[a], thumbnails[b]) for a, b in batch])
            return [(pair, *each) for pair, each in zip(batch, found, strict=True)]

        passed: dict[int, list[Pair]] = {}
        starts = range(0, len(pairs), _BATCH)
        for start, batch in self._map("Comparing thumbnails", compare, starts, "batches"):
            passed[start] = []
            for pair, may_be_copies, look_the_same in batch:
                if not may_be_copies:
                    self._misses.update(pair)
                elif all(self._items[row].online for row in pair):
                    passed[start].append(pair)
                elif look_the_same:
                    self._join(*pair)
        self._misses.clear()
        return [pair for start in starts for pair in passed[start]]

    def _join_related(self, pairs: Sequence[Pair]) -> None:
        def compare(worker: WorkerProcess, pair: Pair) -> Relation | None:
            first, second = (File.look_at(self._items[row]) for row in pair)
            return self._evidence.relation(worker, first, second) if first and second else None

        open_pairs = filter(self._is_open, pairs)
        for pair, relation in self._map(
            "Comparing files", compare, open_pairs, "pairs", len(pairs)
        ):
            if relation:  # A program that packs a video again may stamp it with that day.
                self._join(*pair, is_certain=relation == PACKED_AGAIN)
            else:
                self._misses.update(pair)
                self._crowded.update(row for row in pair if self._misses[row] >= NEIGHBOURS)

    def _is_open(self, pair: Pair) -> bool:
        if self._groups.are_joined(*pair):
            return False
        if min(self._misses[row] for row in pair) >= _MOST_MISSES:
            self._crowded.update(pair)
            return False
        return True

    def _join(self, first: int, second: int, is_certain: bool = False) -> None:
        """An undated copy may match two shots of a fixed camera, and must not chain them."""
        dates = [self._dates.get(self._groups.leader(row), math.nan) for row in (first, second)]
        if is_certain or not different_times(*np.array(dates)):
            self._groups.join(first, second)
            self._dates[self._groups.leader(first)] = float(np.fmin(dates[0], dates[1]))

    def _map[Task, Result](
        self,
        task: str,
        work: Callable[[WorkerProcess, Task], Result],
        tasks: Iterable[Task],
        unit: str = "files",
        total: int | None = None,
    ) -> Iterator[tuple[Task, Result]]:
        total = len(tasks) if isinstance(tasks, Sequence) else total
        return self._pool.map(
            work, tasks, lambda done: self._progress(Progress(task, done, total, unit))
        )

    def _limits(self) -> list[str]:
        evidence = self._evidence
        limits = {
            "Pictures with so many look-alikes that only the closest were compared": len(
                self._crowded
            ),
            "Pictures that lack a thumbnail, and were not compared": self._without_thumbnails,
            f"Pictures of over {MOST_PIXELS // 10**6} million pixels, which were not compared": len(
                evidence.too_large
            ),
            "Files that could not be read for a comparison": len(evidence.unreadable),
        }
        return [f"{what}: {count:,}." for what, count in limits.items() if count]


def judge(
    groups: Sequence[Sequence[Item]],
    evidence: Evidence,
    choices: Choices,
    pool: Pool,
    progress: OnProgress,
) -> Copies:
    """Who leads and who is spare in each group, by the files as they are now."""

    def judge_one(worker: WorkerProcess, group: Sequence[Item]) -> Copies:
        files = sorted(filter(None, map(File.look_at, group)), key=lambda f: (f.is_link, f.path))
        targets = {os.path.realpath(file.path) for file in files if file.is_link}
        link_targets = {file.path for file in files if targets.intersection(file.identities)}
        return Copies(Judge(worker, evidence, choices, link_targets).groups(_each_once(files)))

    def tell(done: int) -> None:
        progress(Progress("Looking for the originals", done, len(groups), "groups"))

    judged = itertools.chain.from_iterable(found for _, found in pool.map(judge_one, groups, tell))
    return Copies(sorted(judged, key=lambda group: group[0].path))


def _each_once(files: Sequence[File]) -> list[File]:
    """A file that links or two spellings of a folder lead to is still one file."""
    seen: set[object] = set()
    once = []
    for file in files:
        if seen.isdisjoint(file.identities):
            once.append(file)
        seen.update(file.identities)
    return once
