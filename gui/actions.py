"""Every command of the window. A new one is one new row."""

from typing import TYPE_CHECKING

from whyalike.engine import Copy, Hit

from . import submenus
from .commands import asking, copies, help, library, pictures, weights
from .log import log_file
from .menus import Action, Row, Submenu, Test
from .state import queries

if TYPE_CHECKING:
    from .window import Window


def _open(window: "Window") -> bool:
    return window.workspace.session is not None


def _filled(window: "Window") -> bool:
    return _open(window) and not window.session.contents.is_empty


def _when(test: Test) -> Test:
    return lambda window: _filled(window) and test(window)


def _switch(text: str, shortcut: str, preference: str) -> Action:
    def is_on(window: "Window") -> bool:
        return bool(getattr(window.workspace.preferences, preference))

    def flip(window: "Window") -> None:
        window.workspace.preferences.change(**{preference: not is_on(window)})

    return Action(text, shortcut, flip, checked=is_on)


_asked = _when(lambda w: w.session.search.ranking)
_in_lanes = _when(lambda w: w.session.search.ranking and not w.session.copies.on_show)
_selected = _when(lambda w: w.items)
_results_selected = _when(lambda w: w.items and isinstance(w.items[0], Hit))
_copies_selected = _when(lambda w: w.items and isinstance(w.items[0], Copy))
_one_copy = _when(lambda w: _copies_selected(w) and len(w.items) == 1)
_on_stack = _when(lambda w: (t := w.page.grid.selection.current) and (t.stacked or t.in_open_stack))

# fmt: off
MENUS: dict[str, tuple[Row, ...]] = {
    "&File": (
        Action("Add folder…", "Ctrl+Shift+O", library.add_folder, _open),
        Action("Folders…", "", library.show_folders, _open),
        Action("Skipped files…", "", library.show_skipped, _open),
        Action("Look for changes", "F5", lambda w: w.session.indexing.rescan(), _open),
        Action("Pause indexing", "Ctrl+P", lambda w: w.session.indexing.toggle_pause(),
               lambda w: _open(w) and w.session.indexing.busy, lambda w: w.session.indexing.paused),
        None,
        Action("New library…", "Ctrl+N", library.create),
        Action("Open library…", "Ctrl+L", library.open_other),
        Submenu("Recent libraries", submenus.recent_libraries,
                lambda w: w.workspace.preferences.recent_libraries),
        Action("Sample collection", "", lambda w: w.workspace.open_samples()),
        None,
        Action("Export lane as CSV…", "Ctrl+E", pictures.export_csv, _in_lanes),
        Action("Export lane as contact sheet…", "Ctrl+Shift+E", pictures.export_sheet, _in_lanes),
        Action("Copy lane’s files to a folder…", "", pictures.export_copies, _in_lanes),
        None,
        Action("Quit", "Ctrl+Q", lambda w: w.close()),
    ),
    "&Search": (
        Action("Search by a picture…", "Ctrl+O", asking.by_file, _open),
        Action("Paste a picture", "Ctrl+V", asking.paste, _open),
        Action("Search by words…", "Ctrl+F", asking.by_words, _filled),
        Action("Search by colour…", "Ctrl+K", lambda w: w.page.query.palette_bar.offer_colours(),
               _when(lambda w: w.session.takes_palette and w.page.query.palette_bar.has_room)),
        Action("More like a file…", "", lambda w: asking.add_file(w, like=True), _filled),
        Action("Less like a file…", "", lambda w: asking.add_file(w, like=False), _asked),
        None,
        Action("Back", "Alt+Left; Back", lambda w: w.session.search.step(-1),
               _when(lambda w: w.session.search.can_step(-1))),
        Action("Forward", "Alt+Right; Forward", lambda w: w.session.search.step(1),
               _when(lambda w: w.session.search.can_step(1))),
        Action("Browse the collection", "Alt+Home", lambda w: w.session.search.ask(queries.NOTHING),
               _when(lambda w: w.session.search.ranking or w.session.copies.on_show)),
        None,
        Submenu("Folder", submenus.folders, _filled),
        Submenu("Date", submenus.dates, _filled),
        Submenu("Kind", submenus.kinds, _filled),
        Action("Clear filters", "", lambda w: w.session.search.clear_filters(),
               _when(lambda w: w.session.search.is_filtered)),
    ),
    "&Picture": (
        Action("Why alike?", "Space", pictures.explain,
               _when(lambda w: w.page.grid.selection.current)),
        Action("Find similar", "Return; Enter", pictures.find_similar, _selected),
        Action("More like this", "+; =", lambda w: pictures.add_to_query(w, like=True), _selected),
        Action("Less like this", "-", lambda w: pictures.add_to_query(w, like=False), _selected),
        Submenu("Use for one view", submenus.views_to_ask, _filled),
        None,
        Action("Mark as right", "Y", lambda w: w.session.picks.mark(w.items, right=True),
               _results_selected),
        Action("Mark as wrong", "N", lambda w: w.session.picks.mark(w.items, right=False),
               _results_selected),
        Action("Open or close the stack", "S", pictures.toggle_stack, _on_stack),
        None,
        Action("Open", "Ctrl+Return", pictures.open_file, _selected),
        Action("Show in file manager", "Ctrl+R", pictures.reveal, _selected),
        Action("Copy", "Ctrl+C", pictures.copy, _selected),
        Action("Select all", "Ctrl+A", lambda w: w.page.grid.select_all(),
               _when(lambda w: w.page.grid.selects_many)),
    ),
    "&Weights": (
        Submenu("Presets", submenus.presets, _when(lambda w: w.session.contents.presets)),
        Action("Reset to the library’s default", "Ctrl+0",
               lambda w: w.session.mix.choose(w.session.contents.default_weights), _filled),
        None,
        Action("Save as a preset…", "Ctrl+S", weights.save_as_preset, _filled),
        Submenu("Delete a preset", submenus.presets_to_delete, _when(submenus.own_presets)),
        Action("Make these the default", "", lambda w: w.session.make_mix_default(), _filled),
        None,
        Action("Suggest weights", "", weights.suggest, _filled),
        Action("Tune from folders…", "", weights.tune_from_folders, _open),
        Action("Learn from my picks", "Ctrl+T", lambda w: w.session.picks.toggle_learning(), _asked,
               lambda w: w.session.picks.learning),
    ),
    "&Copies": (
        Action("Find copies", "Ctrl+D", lambda w: w.session.copies.find(), _filled),
        None,
        Action("Keep this file", "", lambda w: w.session.copies.keep(w.items[0]), _one_copy),
        Action("Prefer this file’s folder", "",
               lambda w: w.session.copies.prefer_folder_of(w.items[0]), _one_copy),
        Action("Not copies", "", lambda w: w.session.copies.dismiss(w.items), _copies_selected),
        Action("Forget these choices", "", lambda w: w.session.copies.forget_choices(), _filled),
        None,
        Action("Move spare copies to the trash…", "", copies.move_to_trash,
               _when(lambda w: w.session.copies.on_show and w.session.copies.groups.spares)),
        Action("Undo the move to the trash", "Ctrl+Z", copies.undo,
               _when(lambda w: w.session.copies.trashed)),
    ),
    "&View": (
        Action("Larger thumbnails", "Ctrl++; Ctrl+=", lambda w: w.workspace.preferences.zoom(1)),
        Action("Smaller thumbnails", "Ctrl+-", lambda w: w.workspace.preferences.zoom(-1)),
        _switch("Uncropped thumbnails", "Ctrl+U", "whole_pictures"),
        _switch("Stack bursts and copies", "Ctrl+G", "stacks"),
        None,
        _switch("Fused lane only", "Ctrl+B", "fused_only"),
        Submenu("Lanes", submenus.lanes, _filled),
        Action("Next lane", "Ctrl+Right; F6", lambda w: w.page.step_sideways(1), _filled),
        Action("Previous lane", "Ctrl+Left; Shift+F6", lambda w: w.page.step_sideways(-1), _filled),
        None,
        Submenu("Theme", submenus.themes, lambda w: True),
    ),
    "&Help": (
        Action("Keyboard shortcuts", "F1", help.show_shortcuts),
        Action("Open the log file", "", lambda w: pictures.launch(w, str(log_file()))),
        Action("About whyalike", "", help.show_about),
    ),
}
# fmt: on
