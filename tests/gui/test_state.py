"""Decisions that need no display."""

import datetime
import queue
import threading
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyalike.engine import Filter, WhyalikeError
from whyalike.engine.runtime.progress import Progress
from whyalike.gui.state import wording
from whyalike.gui.state.background import Background
from whyalike.gui.state.meter import Meter
from whyalike.gui.state.mix import Mix
from whyalike.gui.state.notices import Notices
from whyalike.gui.state.preferences import Preferences
from whyalike.gui.state.tiles import Layout, group_tiles

seeded = settings(derandomize=True, deadline=None, max_examples=50)


@pytest.fixture
def background():
    calls = queue.SimpleQueue()
    made = Background(calls.put, Notices())

    def deliver():
        made.join()
        while not calls.empty():
            calls.get()()

    made.deliver = deliver
    return made


def test_the_newest_request_wins(background):
    thread, started, release = background.thread("test"), threading.Event(), threading.Event()
    ran, answers = [], []
    thread.submit(lambda: (started.set(), release.wait(), ran.append("running")), answers.append)
    thread.submit(lambda: ran.append("waiting"), answers.append)
    started.wait()
    thread.cancel()
    thread.submit(lambda: "newest", answers.append)
    release.set()
    background.deliver()
    assert ran == ["running"] and answers == ["newest"] and not thread.busy


def test_a_users_mistake_is_a_message_and_ours_is_a_fault(background):
    def fail(error):
        raise error

    faults, thread = [], background.thread("test")
    background.notices.faulted.connect(faults.append)
    thread.submit(lambda: fail(WhyalikeError("No such thing.")))
    thread.submit(lambda: fail(KeyError("bug")))
    background.deliver()
    assert background.notices.text == "No such thing."
    assert [type(fault) for fault in faults] == [KeyError]


def test_progress_gives_rate_and_time_left_and_ignores_the_wait_to_start():
    clock = iter([0, 30, 40])
    meter = Meter(now=lambda: next(clock))
    texts = []
    for done in (0, 864, 1204):
        meter.record(Progress("Indexing Trips", done, 3310))
        texts.append(meter.read())
    assert texts[1:] == ["Indexing Trips 864/3,310", "Indexing Trips 1,204/3,310, 34/s, 1 min left"]


def asking(**named):
    return SimpleNamespace(views=["rgb", "colour", "text"], named=named)


def test_a_named_view_is_lifted_until_the_query_lets_go_of_it():
    mix = Mix({"rgb": 0.6, "colour": -0.4, "text": 0})
    mix.follow(asking(text=0.5), {"text": "dog"})
    assert mix.shares(mix.chosen)["text"] == 0.5
    mix.follow(asking(colour=0.5), {"colour": "blue"})
    assert mix.weights == {"rgb": 0.6, "colour": 0.6, "text": 0}
    mix.move("colour", 0.1)
    mix.follow(asking(colour=0.5), {"colour": "blue"})
    assert mix.weights["colour"] == 0.1
    mix.follow(asking(colour=0.5), {"colour": "red"})
    assert mix.weights["colour"] == 0.6


def test_moving_a_slider_leaves_a_lifted_one_where_it_stands():
    mix = Mix({"rgb": 0.6, "colour": 0.4, "text": 0})
    for _ in range(2):  # The second is the same query under another filter.
        mix.follow(asking(text=0.5), {"text": "dog"})
        mix.move("rgb", 0.1)
        assert mix.weights == {"rgb": 0.1, "colour": 0.4, "text": 1}


@pytest.mark.parametrize("content", ["", "[1]", '{"tile_side": "huge", "stacks": false'])
def test_damaged_preferences_give_the_defaults(content, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    Preferences(tile_side=64).save()
    (tmp_path / "whyalike" / "window.json").write_text(content)
    assert Preferences.load() == Preferences()


def test_dates_are_shown_inclusive():
    after, before = wording.date_spans(datetime.date(2024, 2, 29))["Last year"]
    assert wording.date_text(Filter(after=after, before=before)) == "2023-01-01 to 2023-12-31"


@seeded
@given(st.integers(40, 4000), st.integers(48, 256), st.integers(0, 1_000_000))
def test_a_tile_is_found_where_it_is_drawn(width, side, place):
    layout = Layout.fit(width, side, footer=9)
    x, y = layout.corner(place)
    assert x + layout.side <= width
    assert layout.place_at(x, y) == layout.place_at(x + layout.side - 1, y + layout.side) == place
    assert layout.place_at(x - 1, y) is None
    assert place in layout.places_between(y, y + 1, place + 1)


@seeded
@given(st.integers(1, 7), st.sets(st.integers(1, 39), max_size=4))
def test_sections_begin_on_lines_of_their_own_under_a_heading(columns, starts):
    layout = Layout(columns, 50, 9, (0, *sorted(starts)), heading=20)
    for place in range(40):
        x, y = layout.corner(place)
        assert layout.place_at(x, y) == place
        assert place in layout.places_between(y, y + 1, 40)
        assert layout.corner(layout.below(place, 1))[1] - y in (67, 87)
        if place in layout.sections:
            assert (x, layout.place_at(x, y - 20)) == (8, None)


@seeded
@given(st.lists(st.integers(2, 9), min_size=1, max_size=9), st.integers(1, 8))
def test_each_group_of_copies_fills_a_rectangle_of_its_own(sizes, columns):
    groups = [[(group, copy) for copy in range(size)] for group, size in enumerate(sizes)]
    tiles = group_tiles(groups, columns)
    assert [tile.item for tile in tiles if tile] == [item for group in groups for item in group]
    for place, tile in enumerate(tiles):
        if tile:
            first, last = tile.group[0] // columns, tile.group[-1] // columns
            lines = tiles[first * columns : (last + 1) * columns]
            assert place in tile.group
            assert first == last or all(one.group == tile.group for one in lines if one)
