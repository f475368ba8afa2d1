"""Menus whose rows depend on the library."""

import datetime
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from whyalike.engine import BUILT_IN_PRESETS

from .commands import asking, weights
from .menus import Action
from .state import filters, queries

if TYPE_CHECKING:
    from .window import Window

Rows = Iterator[Action | None]


def _each(
    texts: dict[str, str],
    run: Callable[["Window", str], object],
    checked: Callable[[str], bool] | None = None,
) -> Rows:
    """One row for each key of `texts`."""

    def action(key: str) -> Action:
        test = (lambda _: checked(key)) if checked else None
        return Action(texts[key], "", lambda window: run(window, key), checked=test)

    return map(action, texts)


def _narrowing(text: str, **parts: Any) -> Action:
    def holds(window: "Window") -> bool:
        within = window.session.search.filter
        return all(getattr(within, name) == value for name, value in parts.items())

    return Action(text, "", lambda window: window.session.search.narrow(**parts), checked=holds)


def recent_libraries(window: "Window") -> Rows:
    paths = {path: path for path in window.workspace.preferences.recent_libraries}
    return _each(paths, lambda window, path: window.workspace.open(Path(path)))


def folders(window: "Window") -> Rows:
    search = window.session.search
    yield _narrowing("All folders", folder=None)
    for folder in window.session.contents.info.folders:
        yield _narrowing(folder.path + ("" if folder.online else " (offline)"), folder=folder.path)
    if window.items:
        yield _narrowing(
            "The selected picture’s folder", folder=os.path.dirname(window.items[0].path)
        )
    yield Action("Another folder…", "", asking.within_folder)
    yield None
    yield Action(
        "Hide the query’s own folder",
        "",
        lambda _: search.toggle_own_folder(),
        enabled=lambda _: search.hides_own_folder or queries.own_folder(search.query),
        checked=lambda _: search.hides_own_folder,
    )


def dates(window: "Window") -> Rows:
    for text, (after, before) in filters.spans(datetime.date.today()).items():
        yield _narrowing(text, after=after, before=before)
    yield Action("Other dates…", "", asking.within_dates)


def kinds(window: "Window") -> Rows:
    yield _narrowing("Pictures and videos", kind=None)
    yield _narrowing("Pictures only", kind="pictures")
    yield _narrowing("Videos only", kind="videos")


def views_to_ask(window: "Window") -> Rows:
    return _each(window.session.contents.labels, asking.for_view)


def presets(window: "Window") -> Rows:
    session = window.session
    return _each(
        {name: name for name in session.contents.presets},
        lambda _, name: session.mix.choose(session.contents.presets[name]),
        lambda name: name == session.preset,
    )


def own_presets(window: "Window") -> dict[str, str]:
    return {name: name for name in window.session.contents.presets if name not in BUILT_IN_PRESETS}


def presets_to_delete(window: "Window") -> Rows:
    return _each(own_presets(window), weights.remove_preset)


def lanes(window: "Window") -> Rows:
    preferences = window.workspace.preferences
    return _each(
        window.session.contents.labels,
        lambda _, view: preferences.toggle_lane(view),
        lambda view: view not in preferences.hidden_lanes,
    )


def themes(window: "Window") -> Rows:
    preferences = window.workspace.preferences
    return _each(
        {"system": "Follow the system", "light": "Light", "dark": "Dark"},
        lambda _, theme: preferences.change(theme=theme),
        lambda theme: theme == preferences.theme,
    )
