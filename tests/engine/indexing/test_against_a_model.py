"""Random changes to a folder, against a dictionary of what the folder holds."""

import itertools
import shutil

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from support.folders import codes_by_path, colour_library, picture_bytes, put
from whyalike.engine import Library
from whyalike.engine.indexing.reading import encode
from whyalike.engine.media.picture import decode_picture

DIRECTORIES = ["", "x/", "X/", "x/y/"]
names = st.sampled_from([d + name for d in DIRECTORIES for name in ("a.jpg", "A.jpg", "b.jpg")])
existing = st.integers(0, 11)
steps = st.one_of(
    st.tuples(st.just("write"), names, st.integers(0, 4)),
    st.tuples(st.just("edit"), existing, st.integers(0, 4)),
    st.tuples(st.just("spoil"), existing, st.none()),
    st.tuples(st.just("delete"), existing, st.none()),
    st.tuples(st.sampled_from(["move", "copy"]), existing, names),
    st.tuples(st.just("index"), st.sampled_from(DIRECTORIES), st.none()),
)


def apply(model, folder, verb, subject, value):
    if verb == "write":
        model[subject] = value
        put(folder / subject, value)
        return
    if not model:
        return
    name = sorted(model)[subject % len(model)]
    if verb == "edit":
        apply(model, folder, "write", name, value)
    elif verb == "spoil":
        model[name] = None
        (folder / name).write_bytes(bytes(len(picture_bytes(0))))
    elif verb == "delete":
        del model[name]
        (folder / name).unlink()
    elif name != value:
        model[value] = model.pop(name) if verb == "move" else model[name]
        (folder / value).parent.mkdir(parents=True, exist_ok=True)
        (shutil.move if verb == "move" else shutil.copy2)(folder / name, folder / value)


def test_the_library_ends_as_the_folder_is(tmp_path, decoded):
    with colour_library(tmp_path / "empty") as empty:
        views = list(empty.views.values())
    code_of = {
        seed: encode(decode_picture(picture_bytes(seed)).pixels, views)["colour"].tobytes()
        for seed in range(5)
    }
    numbers = itertools.count()

    @settings(max_examples=25, derandomize=True, deadline=None, suppress_health_check=HealthCheck)
    @given(st.lists(st.lists(steps, min_size=3, max_size=8), min_size=2, max_size=4))
    def check(rounds):
        home = tmp_path / str(next(numbers))
        folder, model = home / "photos", {}
        put(folder / "notes.txt", 0)  # An empty folder would be taken for offline.
        with Library.open(shutil.copytree(empty.path, home / "library")) as library:
            library.index(folder)
            for changes in rounds:
                for verb, subject, value in changes:
                    if verb != "index":
                        apply(model, folder, verb, subject, value)
                    elif (folder / subject).is_dir():
                        library.index(folder / subject)
                report = library.index(folder)
                paths = {str(folder / name): seed for name, seed in model.items()}
                good = {path: code_of[seed] for path, seed in paths.items() if seed is not None}
                assert codes_by_path(library) == good
                assert {skipped.path for skipped in report.skipped} == paths.keys() - good.keys()
                assert report.added + report.updated + report.moved + report.unchanged == len(good)

    check()
