"""Random changes to a folder, against a dictionary of what the folder holds."""

import itertools
import json
import shutil

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from support.folders import codes_by_path, colour_library, picture_bytes, put
from whyalike.engine import Library
from whyalike.engine.media.picture import decode_picture
from whyalike.engine.media.timestamps import local_wall_clock

DIRECTORIES = ["", "x/", "X/", "x/y/"]
SEEDS = 5
names = st.sampled_from([d + name for d in DIRECTORIES for name in ("a.jpg", "A.jpg", "b.jpg")])
existing, seeds = st.integers(0, 11), st.integers(0, SEEDS - 1)
steps = st.one_of(
    st.tuples(st.just("write"), names, seeds),
    st.tuples(st.just("edit"), existing, seeds),
    st.tuples(st.sampled_from(["spoil", "delete"]), existing),
    st.tuples(st.sampled_from(["move", "copy"]), existing, names),
    st.tuples(st.just("index"), st.sampled_from(DIRECTORIES)),
    st.tuples(st.just("link"), st.sampled_from(DIRECTORIES), st.none() | seeds),
    st.tuples(st.just("date"), st.sampled_from(DIRECTORIES), st.sampled_from([None, 1e9, 1.1e9])),
    st.tuples(st.just("back_up")),
    st.tuples(st.just("restore"), st.sampled_from(["", "thumbnails.sqlite", "catalogue.sqlite"])),
)
rounds = st.tuples(st.lists(steps, min_size=3, max_size=8), st.sampled_from(["", "swap", "forget"]))


class Drive:
    def __init__(self, home, name, first_seed):
        self.name = name
        self.files = {}  # Each one's seed, or None where it is spoiled.
        self.dates = {}
        self.first_seed = first_seed  # No two drives have the same picture.
        self.seen = {}  # What the library had of it when it left.
        put(home / name / "notes.txt", 0)  # An empty folder would be taken for offline.


class World:
    """Two drives that take turns at one path, a library, and what the library should hold."""

    def __init__(self, home, empty_library):
        self.home, self.folder = home, home / "photos"
        self.drive, self.other = Drive(home, "one", 0), Drive(home, "two", SEEDS)
        (home / "one").rename(self.folder)
        self.library = Library.open(shutil.copytree(empty_library, home / "library"))
        self.library.index(self.folder)
        self.links = itertools.count()
        self.back_up()

    def write(self, name, seed):
        self.drive.files[name] = self.drive.first_seed + seed
        put(self.folder / name, self.drive.files[name])

    def edit(self, number, seed):
        for name in self._pick(number):
            self.write(name, seed)

    def spoil(self, number):
        for name in self._pick(number):
            self.drive.files[name] = None
            (self.folder / name).write_bytes(bytes(len(picture_bytes(0))))

    def delete(self, number):
        for name in self._pick(number):
            del self.drive.files[name]
            (self.folder / name).unlink()

    def copy(self, number, new, moves=False):
        files = self.drive.files
        for name in set(self._pick(number)) - {new}:
            files[new] = files.pop(name) if moves else files[name]
            (self.folder / new).parent.mkdir(parents=True, exist_ok=True)
            (shutil.move if moves else shutil.copy2)(self.folder / name, self.folder / new)

    def move(self, number, new):
        self.copy(number, new, moves=True)

    def link(self, directory, seed):
        """To a new folder outside with one picture, or else back to the top, which adds nothing."""
        link, name = self.folder / directory / "link", f"{directory}link/c.jpg"
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        self.drive.files.pop(name, None)
        if seed is None:
            link.symlink_to(self.folder)
        else:
            link.symlink_to(put(self.home / f"{next(self.links)}" / "notes.txt", 0).parent)
            self.write(name, seed)

    def date(self, directory, moment):
        sidecar = self.folder / directory / "b.jpg.json"
        sidecar.parent.mkdir(parents=True, exist_ok=True)
        sidecar.unlink(missing_ok=True)
        self.drive.dates[f"{directory}b.jpg"] = moment and local_wall_clock(moment)
        if moment:
            sidecar.write_text(json.dumps({"photoTakenTime": {"timestamp": str(int(moment))}}))

    def index(self, directory):
        if (self.folder / directory).is_dir():
            self.library.index(self.folder / directory)

    def back_up(self):
        shutil.rmtree(self.home / "backup", ignore_errors=True)
        shutil.copytree(self.library.path, self.home / "backup")

    def restore(self, part):
        self.library.close()
        path = self.library.path
        if part:
            shutil.copy2(self.home / "backup" / part, path)
        else:
            shutil.rmtree(path)
            shutil.copytree(self.home / "backup", path)
        self.library = Library.open(path)
        if part != "thumbnails.sqlite":
            self.other.seen = {}  # The backup may be from before that drive came.

    def swap(self):
        self.drive.seen = self.readable()
        self.folder.rename(self.home / self.drive.name)
        self.drive, self.other = self.other, self.drive
        (self.home / self.drive.name).rename(self.folder)

    def readable(self):
        files = self.drive.files.items()
        return {str(self.folder / name): seed for name, seed in files if seed is not None}

    def _pick(self, number):
        files = sorted(self.drive.files)
        return [files[number % len(files)]] if files else []


def check_library(world, code_of):
    library, drive = world.library, world.drive
    report = library.index(world.folder)
    good = {path: code_of[seed] for path, seed in world.readable().items()}
    items, snapshot = library.items(library.collection()), library.snapshot()
    here = [item for item in items if item.online]
    away = [item for item in items if not item.online]

    def with_codes(items):
        return sorted(
            (item.path, snapshot.codes("colour@2", [item.row]).tobytes()) for item in items
        )

    assert with_codes(here) == sorted(good.items())
    assert len(library.thumbnails(item.row for item in here)) == len(here)
    dates = {str(world.folder / name): taken for name, taken in drive.dates.items()}
    assert [item.taken for item in here] == [dates.get(item.path) for item in here]
    spoiled = {str(world.folder / name) for name in drive.files} - good.keys()
    assert {skipped.path for skipped in report.skipped} == spoiled
    assert report.added + report.updated + report.moved + report.unchanged == len(good)

    assert len(away) == sum(report.vanished.values())
    # A catalogue that is restored alone can name shards that are no more.
    live = set(snapshot.rows[snapshot.live])
    assert live <= {item.row for item in items}
    searchable = set(with_codes(item for item in away if item.row in live))
    assert searchable >= {(path, code_of[seed]) for path, seed in world.other.seen.items()}
    return good


def test_the_library_ends_as_the_folder_is(tmp_path, decoded):
    with colour_library(tmp_path / "empty") as empty:
        encoding = empty.views["colour"].current
    pixels = (decode_picture(picture_bytes(seed)).pixels for seed in range(2 * SEEDS))
    code_of = [encoding.encode(encoding.prepare(each)[None]).tobytes() for each in pixels]
    numbers = itertools.count()

    @settings(max_examples=25, derandomize=True, deadline=None, suppress_health_check=HealthCheck)
    @given(st.lists(rounds, min_size=2, max_size=5))
    def check(history):
        world = World(tmp_path / str(next(numbers)), empty.path)
        try:
            for changes, ending in history:
                for verb, *arguments in changes:
                    getattr(world, verb)(*arguments)
                good = check_library(world, code_of)
                if ending == "swap":
                    world.swap()
                elif ending == "forget":
                    world.library.forget_vanished()
                    world.other.seen = {}
                    assert codes_by_path(world.library) == good
        finally:
            world.library.close()

    check()
