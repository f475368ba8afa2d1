"""Taking a lane's pictures out: as CSV, as a contact sheet, or as copies of their files."""

from collections.abc import Callable

from whyalike.engine import Hit, OnProgress

from ..panels.dialogs import prompts
from ..panels.results.lanes import LaneGrid
from ..state import queries, wording
from ..state.lanes import FUSED
from .menus import Context


def as_csv(context: Context) -> None:
    from whyalike.engine import write_csv

    hits = _chosen_hits(context)
    export = _exporter(context, hits, lambda path, progress: write_csv(hits, path, progress))
    title = f"Export {wording.counted(len(hits), 'result')} as CSV"
    prompts.choose_new_file(context.window(), title, "results.csv", export)


def as_sheet(context: Context) -> None:
    from whyalike.engine import contact_sheet

    session, hits = context.session, _chosen_hits(context)
    lanes = {session.contents.labels.get(_lane(context).name, "Fused"): hits}
    preview = session.previews.get(queries.main_example(session.search.query))
    query = preview.pixels if preview else None
    export = _exporter(
        context,
        hits,
        lambda path, progress: contact_sheet(session.library, lanes, path, query, progress),
    )
    title = f"Export {wording.counted(len(hits), 'result')} as a contact sheet"
    prompts.choose_new_file(context.window(), title, "results.png", export)


def as_files(context: Context) -> None:
    from whyalike.engine import copy_files

    hits = _chosen_hits(context)
    export = _exporter(context, hits, lambda folder, progress: copy_files(hits, folder, progress))
    title = f"Copy {wording.counted(len(hits), 'file')} to a folder"
    prompts.choose_folder(context.window(), title, export)


def _chosen_hits(context: Context) -> list[Hit]:
    """The lane's selection, or else all that it shows, in its order. A closed stack shows one."""
    grid = _lane(context)
    shown = context.session.lanes.tiles(grid.name)
    tiles = [tile for tile in shown if grid.selection.holds(tile)] or shown
    return [tile.item for tile in tiles if isinstance(tile.item, Hit)]


def _lane(context: Context) -> LaneGrid:
    """The lane used last."""
    page = context.page
    return page.grid if isinstance(page.grid, LaneGrid) else page.lanes.lanes[FUSED].grid


def _exporter(
    context: Context, hits: list[Hit], write: Callable[[str, OnProgress], object]
) -> prompts.Chosen:
    """What to do once the user has chosen a place: `write` there, as a task."""
    session = context.session

    def export(place: str) -> None:
        confirmation = f"Exported {wording.counted(len(hits), 'result')} to {place}."
        session.tasks.run(
            "Exporting",
            lambda progress: write(place, progress),
            lambda _: session.notices.tell(confirmation),
            reports_when_cancelled=True,  # If Cancel came too late, the files exist.
        )

    return export
