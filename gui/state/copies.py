"""The groups of copies that were found last, and what the user does about them."""

import os
from collections.abc import Callable, Sequence

from whyalike.engine import (
    Choices,
    Clearing,
    Copies,
    Copy,
    Item,
    Library,
    OnProgress,
    Skipped,
    Trash,
    Trashed,
    restore,
)

from .background import Background, ignore
from .events import Emitter
from .indexing import Indexing
from .tasks import UserTasks
from .wording import counted, file_name, file_size

Group = Sequence[Copy]


class CopyReview:
    def __init__(
        self, library: Library, background: Background, tasks: UserTasks, indexing: Indexing
    ) -> None:
        self.groups = Copies()
        self.on_show = False
        self.trashed: list[Trashed] = []  # What Undo would put back.
        self.changed = Emitter[[]]()
        self._library, self._tasks, self._indexing = library, tasks, indexing
        self._background, self._notices = background, background.notices
        self._thread = background.thread("copies")
        self._generation = -1  # The library's generation when the groups were found.
        self._awaits_restored_files = False
        indexing.finished.connect(self._find_restored)

    @property
    def busy(self) -> bool:
        return self._thread.busy or self._awaits_restored_files

    def find(self) -> None:
        """While the library is as it was, only the known groups' files need another look."""
        known, known_generation = self.groups, self._generation

        def find(progress: OnProgress) -> tuple[int, Copies]:
            generation = self._library.generation()
            if generation == known_generation:
                return generation, Copies(self._library.judge_copies(known, progress), known.limits)
            return generation, self._library.duplicates(progress)

        self._tasks.run("Finding copies", find, lambda found: self._show(*found))

    def close(self) -> None:
        if self.on_show:
            self.on_show = False
            self.changed.emit()

    def keep(self, item: Item) -> None:
        groups = self._groups_of([item])
        rivals = [copy for group in groups for copy in group]
        self._choose(lambda choices: choices.keeping(item, in_place_of=rivals), groups)

    def prefer_folder_of(self, item: Item) -> None:
        folder = os.path.dirname(item.path)
        inside = [copy for group in self.groups for copy in group if copy.path.startswith(folder)]
        self._choose(lambda choices: choices.preferring(folder), self._groups_of(inside))

    def dismiss(self, items: Sequence[Item]) -> None:
        """Part `items` from the rest of their groups, or a whole group's from each other."""
        rows, groups = {item.row for item in items}, self._groups_of(items)

        def part(choices: Choices) -> Choices:
            for group in groups:
                these = [copy for copy in group if copy.row in rows]
                those = [copy for copy in group if copy.row not in rows]
                choices = choices.parting(these, those or these)
            return choices

        self._choose(part, groups)

    def forget_choices(self) -> None:
        self._generation = -1
        self._thread.submit(
            lambda: self._library.save_copy_choices(Choices()), lambda _: self.find()
        )

    def move_to_trash(self, spares: Sequence[Copy], trash: Trash) -> None:
        def report(clearing: Clearing) -> None:
            self.trashed = clearing.moved or self.trashed
            self._judge_again(self._groups_of(spares))
            paths = [one.path for one in clearing.moved]
            self._indexing.put_first(lambda: self._library.forget_files(paths), failed=ignore)
            size = file_size(sum(one.size for one in clearing.moved))
            moved = f"Moved {counted(len(clearing.moved), 'file')} ({size}) to the trash."
            self._report(moved if clearing.moved else "Nothing was moved.", clearing.left)

        self._tasks.run(
            "Moving spare copies to the trash",
            lambda progress: self._library.trash_spares(spares, trash, progress),
            report,
            reports_when_cancelled=True,
        )

    def undo(self, trash: Trash) -> None:
        trashed, self.trashed = self.trashed, []

        def report(left: list[Skipped]) -> None:
            stayed = {path for path, _ in left}
            self.trashed = [one for one in trashed if one.path in stayed]
            self._generation, self._awaits_restored_files = -1, True
            self._indexing.rescan()
            self._report(f"Put {counted(len(trashed) - len(left), 'file')} back.", left)

        self._thread.submit(lambda: restore(trashed, trash), report)
        self.changed.emit()

    def follow_library(self) -> None:
        """Judge again each group in which a file has gone or moved, as it may be the best copy."""
        groups = self.groups

        def disturbed() -> list[Group]:
            now = self._library.items(copy.row for group in groups for copy in group)
            places = {(item.row, item.path, item.online) for item in now}
            return [g for g in groups if any((c.row, c.path, c.online) not in places for c in g)]

        if self.on_show:
            self._thread.submit(disturbed, self._judge_again)

    def _groups_of(self, items: Sequence[Item]) -> list[Group]:
        rows = {item.row for item in items}
        return [group for group in self.groups if any(copy.row in rows for copy in group)]

    def _choose(self, change: Callable[[Choices], Choices], groups: Sequence[Group]) -> None:
        library = self._library
        self._thread.submit(
            lambda: library.save_copy_choices(change(library.copy_choices)),
            lambda _: self._judge_again(groups),
        )

    def _judge_again(self, groups: Sequence[Group]) -> None:
        rows = {copy.row for group in groups for copy in group}

        def judge() -> Copies:
            now = [self._library.items(copy.row for copy in group) for group in groups]
            return self._library.judge_copies(now, lambda _: self._background.check())

        def replace(judged: Copies) -> None:
            """Each new group takes the place of the old one, so that nothing jumps."""
            by_row = {group[0].row: group for group in judged}
            merged = []
            for group in self.groups:
                is_judged = any(copy.row in rows for copy in group)
                merged += (
                    [by_row[c.row] for c in group if c.row in by_row] if is_judged else [group]
                )
            self.groups = Copies(merged, self.groups.limits)
            self.changed.emit()

        if groups:
            self._thread.submit(judge, replace)

    def _find_restored(self) -> None:
        if self._awaits_restored_files and not self._indexing.busy:
            self._awaits_restored_files = False
            if self.on_show:
                self.find()

    def _show(self, generation: int, groups: Copies) -> None:
        self._generation, self.groups, self.on_show = generation, groups, bool(groups)
        self.changed.emit()
        if not groups:
            self._notices.tell(" ".join(["No copies were found.", *groups.limits]))

    def _report(self, done: str, left: Sequence[Skipped]) -> None:
        if left:
            others = f", and {counted(len(left) - 1, 'other')}" if len(left) > 1 else ""
            self._notices.warn(f"{done} Left {file_name(left[0].path)}{others}: {left[0].reason}.")
        else:
            self._notices.tell(done)
        self.changed.emit()
