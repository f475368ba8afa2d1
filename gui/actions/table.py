"""Every command of the window. A new one is one new row."""

from whyalike.engine import Copy, Hit, log_file

from ..state import queries
from . import asking, copies, exports, help, library, pictures, submenus, weights
from .menus import Action, Context, Row, Submenu, Test


def _open(context: Context) -> bool:
    return context.workspace.session is not None


def _filled(context: Context) -> bool:
    return _open(context) and not context.session.contents.is_empty


def _when(test: Test) -> Test:
    return lambda context: _filled(context) and test(context)


def _switch(text: str, shortcut: str, preference: str) -> Action:
    def is_on(context: Context) -> bool:
        return bool(getattr(context.workspace.preferences, preference))

    def flip(context: Context) -> None:
        context.workspace.preferences.change(**{preference: not is_on(context)})

    return Action(text, shortcut, flip, checked=is_on)


_asked = _when(lambda c: c.session.search.ranking)
_in_lanes = _when(lambda c: c.session.search.ranking and not c.session.copies.on_show)
_selected = _when(lambda c: c.items)
_results_selected = _when(lambda c: c.items and isinstance(c.items[0], Hit))
_copies_selected = _when(lambda c: c.items and isinstance(c.items[0], Copy))
_one_copy = _when(lambda c: _copies_selected(c) and len(c.items) == 1)
_takes_colour = _when(
    lambda c: c.session.contents.takes_palette and c.page.query.palette_bar.has_room
)
_on_stack = _when(lambda c: (t := c.page.grid.selection.current) and (t.stacked or t.in_open_stack))

# fmt: off
MENUS: dict[str, tuple[Row, ...]] = {
    "&File": (
        Action("Add folder…", "Ctrl+Shift+O", library.add_folder, _open),
        Action("Folders…", "", library.show_folders, _open),
        Action("Skipped files…", "", library.show_skipped, _open),
        Action("Look for changes", "F5", lambda c: c.session.indexing.rescan(), _open),
        Action("Pause indexing", "Ctrl+P", lambda c: c.session.indexing.toggle_pause(),
               lambda c: _open(c) and c.session.can_pause, lambda c: c.session.indexing.paused),
        Action("Look deeper", "", library.switch_deep_pass, _filled,
               lambda c: c.session.deep_pass.is_on),
        Submenu("Index with", submenus.devices, _open),
        None,
        Action("New library…", "Ctrl+N", library.create),
        Action("Open library…", "Ctrl+L", library.open_other),
        Submenu("Recent libraries", submenus.recent_libraries,
                lambda c: c.workspace.preferences.recent_libraries),
        Action("Sample collection", "", lambda c: c.workspace.open_samples()),
        None,
        Action("Export lane as CSV…", "Ctrl+E", exports.as_csv, _in_lanes),
        Action("Export lane as contact sheet…", "Ctrl+Shift+E", exports.as_sheet, _in_lanes),
        Action("Copy lane’s files to a folder…", "", exports.as_files, _in_lanes),
        None,
        Action("Quit", "Ctrl+Q", lambda c: c.window().close()),
    ),
    "&Search": (
        Action("Search by a picture…", "Ctrl+O", asking.by_file, _open),
        Action("Paste a picture", "Ctrl+V", asking.paste, _open),
        Action("Search by words…", "Ctrl+F", asking.by_words, _filled),
        Action("Search by colour…", "Ctrl+K", lambda c: c.page.query.palette_bar.offer_colours(),
               _takes_colour),
        Action("Find this inside pictures", "Ctrl+J",
               lambda c: c.session.search.edit(inside=not c.session.search.latest.inside),
               _when(lambda c: queries.is_one_picture(c.session.search.latest)),
               lambda c: c.session.search.latest.inside),
        Action("More like a file…", "", lambda c: asking.add_file(c, like=True), _filled),
        Action("Less like a file…", "", lambda c: asking.add_file(c, like=False), _asked),
        None,
        Action("Back", "Alt+Left; Back", lambda c: c.session.search.step(-1),
               _when(lambda c: c.session.search.can_step(-1))),
        Action("Forward", "Alt+Right; Forward", lambda c: c.session.search.step(1),
               _when(lambda c: c.session.search.can_step(1))),
        Action("Browse the collection", "Alt+Home", lambda c: c.session.search.ask(queries.NOTHING),
               _when(lambda c: c.session.search.ranking or c.session.copies.on_show)),
        None,
        Submenu("Folder", submenus.folders, _filled),
        Submenu("Date", submenus.dates, _filled),
        Submenu("Kind", submenus.kinds, _filled),
        Action("Clear filters", "", lambda c: c.session.search.clear_filters(),
               _when(lambda c: c.session.search.is_filtered)),
    ),
    "&Picture": (
        Action("Why alike?", "Space", pictures.explain,
               _when(lambda c: c.page.grid.selection.current)),
        Action("Find similar", "Return; Enter", pictures.find_similar, _selected),
        Action("More like this", "+; =", lambda c: pictures.add_to_query(c, like=True), _selected),
        Action("Less like this", "-", lambda c: pictures.add_to_query(c, like=False), _selected),
        Submenu("Use for one view", submenus.views_to_ask, _filled),
        None,
        Action("Mark as right", "Y", lambda c: c.session.picks.mark(c.items, right=True),
               _results_selected),
        Action("Mark as wrong", "N", lambda c: c.session.picks.mark(c.items, right=False),
               _results_selected),
        Action("Open or close the stack", "S", pictures.toggle_stack, _on_stack),
        None,
        Action("Open", "Ctrl+Return", pictures.open_file, _selected),
        Action("Show in file manager", "Ctrl+R", pictures.reveal, _selected),
        Action("Copy", "Ctrl+C", pictures.copy, _selected),
        Action("Select all", "Ctrl+A", lambda c: c.page.grid.select_all(),
               _when(lambda c: c.page.grid.selects_many)),
    ),
    "&Weights": (
        Submenu("Presets", submenus.presets, _when(lambda c: c.session.contents.presets)),
        Action("Reset to the library’s default", "Ctrl+0",
               lambda c: c.session.mix.choose(c.session.contents.default_weights), _filled),
        None,
        Action("Save as a preset…", "Ctrl+S", weights.save_as_preset, _filled),
        Submenu("Delete a preset", submenus.presets_to_delete, _when(submenus.own_presets)),
        Action("Make these the default", "", lambda c: c.session.make_mix_default(), _filled),
        None,
        Action("Suggest weights", "", weights.suggest, _filled),
        Action("Tune from folders…", "", weights.tune_from_folders, _open),
        Action("Learn from my picks", "Ctrl+T", lambda c: c.session.picks.toggle_learning(), _asked,
               lambda c: c.session.picks.learning),
    ),
    "&Copies": (
        Action("Find copies", "Ctrl+D", lambda c: c.session.copies.find(), _filled),
        None,
        Action("Keep this file", "", lambda c: c.session.copies.keep(c.items[0]), _one_copy),
        Action("Prefer this file’s folder", "",
               lambda c: c.session.copies.prefer_folder_of(c.items[0]), _one_copy),
        Action("Not copies", "", lambda c: c.session.copies.dismiss(c.items), _copies_selected),
        Action("Forget these choices", "", lambda c: c.session.copies.forget_choices(), _filled),
        None,
        Action("Move spare copies to the trash…", "", copies.move_to_trash,
               _when(lambda c: c.session.copies.on_show and c.session.copies.groups.spares)),
        Action("Undo the move to the trash", "Ctrl+Z", copies.undo,
               _when(lambda c: c.session.copies.trashed)),
    ),
    "&View": (
        Action("Larger thumbnails", "Ctrl++; Ctrl+=", lambda c: c.workspace.preferences.zoom(1)),
        Action("Smaller thumbnails", "Ctrl+-", lambda c: c.workspace.preferences.zoom(-1)),
        _switch("Uncropped thumbnails", "Ctrl+U", "whole_pictures"),
        _switch("Stack bursts and copies", "Ctrl+G", "stacks"),
        _switch("Varied results", "Ctrl+Shift+G", "varied"),
        None,
        _switch("Fused lane only", "Ctrl+B", "fused_only"),
        Submenu("Lanes", submenus.lanes, _filled),
        Action("Next lane", "Ctrl+Right; F6", lambda c: c.page.step_sideways(1), _filled),
        Action("Previous lane", "Ctrl+Left; Shift+F6", lambda c: c.page.step_sideways(-1), _filled),
        None,
        Submenu("Theme", submenus.themes, lambda c: True),
    ),
    "&Help": (
        Action("Keyboard shortcuts", "F1", help.show_shortcuts),
        Action("Open the log file", "", lambda c: pictures.launch(c, str(log_file("window")))),
        Action("About whyalike", "", help.show_about),
    ),
}
# fmt: on
