"""Within one group of copies: which file is the original, and which can go.

A file is spare only against one that stays, and that holds everything that it holds.
"""

import dataclasses
import os
from collections.abc import Collection, Sequence

from ...media.holdings import CAMERA, DATE
from ...media.walk import PHOTOS_LIBRARY
from ...runtime.workers import WorkerProcess
from ...store.records import Item
from .choices import Choices
from .evidence import Evidence, File
from .relation import IDENTICAL, RESIZED, Copy, Kind, Relation

_MOST_SOURCES = 8  # How many kept files each file is compared with, in a group of many edits.


class Judge:
    def __init__(
        self,
        worker: WorkerProcess,
        evidence: Evidence,
        choices: Choices,
        link_targets: Collection[str] = (),
    ) -> None:
        """`link_targets` are files to which a link in the library leads."""
        self._worker, self._evidence, self._choices = worker, evidence, choices
        self._link_targets = link_targets

    def groups(self, files: Sequence[File]) -> list[list[Copy]]:
        """One group, unless the user has said that some of the files are not copies."""
        parts: list[list[File]] = []
        for file in sorted(files, key=self._order):
            if file.has_changed and not any(
                self._relation(file, other) for other in files if other is not file
            ):
                continue  # It was overwritten with another picture.
            fits = (p for p in parts if not any(self._choices.parts(file.item, f.item) for f in p))
            if part := next(fits, None):
                part.append(file)
            else:
                parts.append([file])
        return [self._judge(part) for part in parts if len(part) > 1]

    def obstacle(self, kept: File, file: File) -> str | None:
        """None if `file` is spare beside `kept`. Otherwise why not: "" where it is no mere copy."""
        relation = self._relation(kept, file)
        if not relation or not relation.adds_nothing or relation.first_is_source is False:
            return ""
        if kept.may_be(file):
            return "it may be the very same file"
        if self._choices.keeps(file.item):
            return "you chose to keep it"
        if self._choices.preference(file.item) < self._choices.preference(kept.item):
            return "it is in a folder that you prefer"
        if file.is_link or file.path in self._link_targets:
            return "it is a link" if file.is_link else "a link leads to it"
        if PHOTOS_LIBRARY.match(os.fsencode(file.path)):
            return "it belongs to a Photos library"
        evidence, worker = self._evidence, self._worker
        if self._may_be_the_source(file, kept, relation):
            return "it is no newer, and may be the original"
        lost = evidence.beside(file) - evidence.beside(kept)
        if relation != IDENTICAL:
            lost |= evidence.inside(worker, file) - evidence.inside(worker, kept)
        return f"it alone has {' and '.join(sorted({h.what for h in lost})[:2])}" if lost else None

    def _may_be_the_source(self, file: File, other: File, relation: Relation) -> bool:
        """Where the pixels leave a doubt, a camera's tags or the files' ages must settle it."""
        assert file.status and other.status
        if not relation.is_doubtful or file.status.st_mtime_ns > other.status.st_mtime_ns:
            return False
        return not {CAMERA, DATE} & (self._kinds_held(other) - self._kinds_held(file))

    def _judge(self, files: list[File]) -> list[Copy]:
        """`files` come in `_order`."""
        best = self._original(files)
        kept, copies = [best], [_copy(best, "best")]
        for file in files:
            if file is not best:
                copies.append(self._describe(file, kept))
                if not copies[-1].spare and file.status:
                    kept.append(file)
        return copies

    def _describe(self, file: File, kept: Sequence[File]) -> Copy:
        if not file.status:
            return _copy(file, "unchecked")
        size = file.status.st_size
        twins = [one for one in kept if one.status and one.status.st_size == size]
        described = None
        for source in dict.fromkeys([*twins[:_MOST_SOURCES], *kept[:_MOST_SOURCES]]):
            obstacle = self.obstacle(source, file)
            if obstacle != "" and (relation := self._relation(source, file)):
                kind: Kind = "identical" if relation == IDENTICAL else "lesser"
                if obstacle is None:
                    return _copy(file, kind, relation.change, kept=source.item)
                described = described or _copy(file, kind, relation.change, why_kept=obstacle)
        if described:
            return described
        if not kept[0].status:
            return _copy(file, "unchecked")
        relations = (self._relation(source, file) for source in kept[:_MOST_SOURCES])
        relation = next(filter(None, relations), None)
        if relation and relation.first_is_source is False:
            return _copy(file, "edit", "without the camera's tags")
        return _copy(file, "edit", relation.change if relation else "of another file here")

    def _original(self, files: Sequence[File]) -> File:
        best = files[0]
        for _ in range(2):  # The original may be related to the first only through a later one.
            start = best
            for file in files:
                if file is not best and self._comes_before(file, best):
                    best = file
            if best is start:
                break
        return best

    def _comes_before(self, file: File, other: File) -> bool:
        """By the camera's metadata, then by what the pixels tell, then by age."""
        relation = self._relation(file, other)
        if relation is None or relation == IDENTICAL:
            return False
        if relation.adds_nothing and relation.first_is_source is not None:
            source, copy = (file, other) if relation.first_is_source else (other, file)
            return relation.first_is_source != self._may_be_the_source(copy, source, relation)
        marks = [len(self._kinds_held(one) & {CAMERA, DATE}) for one in (file, other)]
        if marks[0] != marks[1]:
            return marks[0] > marks[1]
        if relation.adds_nothing:
            return self.obstacle(file, other) is None and self.obstacle(other, file) is not None
        if relation.first_is_source is not None:
            return relation.first_is_source
        return (file.item.modified, file.path) < (other.item.modified, other.path)

    def _order(self, file: File) -> tuple[object, ...]:
        """Sources before what was made from them, and of equal files the one that should stay."""
        item = file.item
        return (
            -item.width * item.height,
            -item.size,
            file.status is None,
            not self._choices.keeps(item),
            self._choices.preference(item),
            file.is_link,
            -len(self._evidence.beside(file)),
            item.path not in self._link_targets,
            item.modified,
            len(os.path.basename(item.path)),  # "a.jpg" is older than "a copy.jpg".
            item.path,
        )

    def _relation(self, first: File, second: File) -> Relation | None:
        relation = self._evidence.relation(self._worker, first, second)
        if relation and relation.change == RESIZED and relation.first_is_source is not None:
            # A soft photo has no detail to prove itself by, but an enlargement of the smaller
            # file could not have gained the camera's tags.
            large, small = (first, second) if relation.first_is_source else (second, first)
            if CAMERA in self._kinds_held(large) - self._kinds_held(small):
                return Relation("smaller", relation.first_is_source, adds_nothing=True)
        return relation

    def _kinds_held(self, file: File) -> set[str]:
        return {holding.what for holding in self._evidence.inside(self._worker, file)}


def _copy(
    file: File, kind: Kind, change: str = "", kept: Item | None = None, why_kept: str = ""
) -> Copy:
    facts = (getattr(file.item, field.name) for field in dataclasses.fields(Item))
    return Copy(*facts, kind, change, kept, why_kept)  # type: ignore[call-arg]
