"""Menus whose rows depend on the library."""

import datetime
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from whyalike.engine import BUILT_IN_PRESETS

from ..state import queries, wording
from . import asking, weights
from .menus import Action, Context

Rows = Iterator[Action | None]


def _each(
    texts: dict[str, str],
    run: Callable[[Context, str], object],
    checked: Callable[[str], bool] | None = None,
) -> Rows:
    """One row for each key of `texts`."""

    def action(key: str) -> Action:
        test = (lambda _: checked(key)) if checked else None
        return Action(texts[key], "", lambda context: run(context, key), checked=test)

    return map(action, texts)


def _narrowing(text: str, **parts: Any) -> Action:
    def holds(context: Context) -> bool:
        within = context.session.search.filter
        return all(getattr(within, name) == value for name, value in parts.items())

    return Action(text, "", lambda context: context.session.search.narrow(**parts), checked=holds)


def recent_libraries(context: Context) -> Rows:
    paths = {path: path for path in context.workspace.preferences.recent_libraries}
    return _each(paths, lambda context, path: context.workspace.open(Path(path)))


def folders(context: Context) -> Rows:
    search = context.session.search
    yield _narrowing("All folders", folder=None)
    for folder in context.session.contents.info.folders:
        yield _narrowing(folder.path + ("" if folder.online else " (offline)"), folder=folder.path)
    if context.items:
        yield _narrowing(
            "The selected picture’s folder", folder=os.path.dirname(context.items[0].path)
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


def dates(context: Context) -> Rows:
    for text, (after, before) in wording.date_spans(datetime.date.today()).items():
        yield _narrowing(text, after=after, before=before)
    yield Action("Other dates…", "", asking.within_dates)


def kinds(context: Context) -> Rows:
    yield _narrowing("Pictures and videos", kind=None)
    yield _narrowing("Pictures only", kind="pictures")
    yield _narrowing("Videos only", kind="videos")


def views_to_ask(context: Context) -> Rows:
    return _each(context.session.contents.labels, asking.for_view)


def presets(context: Context) -> Rows:
    session = context.session
    return _each(
        {name: name for name in session.contents.presets},
        lambda _, name: session.mix.choose(session.contents.presets[name]),
        lambda name: name == session.mix.preset(session.contents.presets),
    )


def own_presets(context: Context) -> dict[str, str]:
    """One may have the name of a built-in preset that came later."""
    return {
        name: name
        for name, weights in context.session.contents.presets.items()
        if {view: weight for view, weight in weights.items() if weight}
        != BUILT_IN_PRESETS.get(name)
    }


def presets_to_delete(context: Context) -> Rows:
    return _each(own_presets(context), weights.remove_preset)


def lanes(context: Context) -> Rows:
    preferences = context.workspace.preferences
    return _each(
        context.session.contents.labels,
        lambda _, view: preferences.toggle_lane(view),
        lambda view: view not in preferences.hidden_lanes,
    )


def devices(context: Context) -> Rows:
    indexing, preferences = context.session.indexing, context.workspace.preferences
    best, cpu = _each(
        {"auto": "The best device", "cpu": "The CPU only"},
        lambda _, device: indexing.use_gpu(device == "auto"),
        lambda device: device == preferences.device,
    )
    yield from (best, Action(indexing.device_note, "", lambda _: None, lambda _: False), None, cpu)


def themes(context: Context) -> Rows:
    preferences = context.workspace.preferences
    return _each(
        {"system": "Follow the system", "light": "Light", "dark": "Dark"},
        lambda _, theme: preferences.change(theme=theme),
        lambda theme: theme == preferences.theme,
    )
