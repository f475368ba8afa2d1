"""The lanes that a library has: adding and dropping them, and moving them to better encodings."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from ..encodings.built_in import built_in, newest
from ..encodings.encoding import RECORD_FILE, Encoding, install_encoding, load_encoding
from ..lanes import DEEP_LANE, REGIONS_LANE, Lane, check_lanes, lanes_of
from ..runtime.disk import sync_folder
from ..runtime.errors import WhyalikeError
from ..runtime.pool import run_apart
from ..runtime.progress import OnProgress, ignore_progress
from ..runtime.workers import send
from ..store.catalogue import Catalogue
from ..store.records import Coverage, Skipped, StoredEncoding
from ..store.schema import VIEWS_FOLDER
from ..store.writer import Writer

_DEEP_SETTING = "deep"


class LaneSet:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._loaded: dict[StoredEncoding, Encoding | None] = {}

    def all(self) -> dict[str, Lane]:
        """Those that the user knows."""
        return {name: lane for name, lane in self._with_unseen().items() if name != REGIONS_LANE}

    def regions(self) -> Encoding | None:
        lane = self._with_unseen().get(REGIONS_LANE)
        return lane.current if lane else None

    def _with_unseen(self) -> dict[str, Lane]:
        return lanes_of(list(self._usable().values()))

    def damaged(self) -> list[Skipped]:
        """Added views of format 1 that have lost their only record. The rest work without them."""
        return [
            Skipped(
                str(self._folder(stored) / RECORD_FILE),
                f"damaged: run `whyalike forget --view {stored.lane}`, and add the view again",
            )
            for stored in self._catalogue.encodings()
            if self._load(stored) is None
        ]

    def quick(self) -> list[Encoding]:
        """What makes a file searchable. In a library of deep lanes alone, that is those."""
        current = [lane.current for lane in self.all().values()]
        return [encoding for encoding in current if not encoding.definition.is_deep] or current

    def deep(self) -> list[Encoding]:
        """Nothing while the deep pass is off."""
        if not self._catalogue.setting(_DEEP_SETTING, True):
            return []
        return [lane.current for lane in self._with_unseen().values() if lane.definition.is_deep]

    def deep_coverage(self) -> Coverage | None:
        """None while the deep pass is off."""
        total = sum(self._catalogue.counts())
        lacking = [self._catalogue.count_lacking(encoding.name) for encoding in self.deep()]
        return Coverage(total - max(lacking), total) if lacking else None

    def switch_deep_pass(self, is_on: bool) -> None:
        """Needs no lock. Switching it on takes effect once the library has the deep lane."""
        self._catalogue.save_setting(_DEEP_SETTING, is_on)

    def add(
        self,
        writer: Writer,
        wanted: Sequence[tuple[str, str | None]],
        progress: OnProgress = ignore_progress,
    ) -> None:
        """Add lanes by name and source, all or none. Asking for one again changes nothing."""
        recipes = {stored.lane: stored.recipe for stored in self._catalogue.encodings()}
        added = []
        for name, source in wanted:
            if name == REGIONS_LANE:
                raise WhyalikeError(f"{name} comes with the deep pass: choose another name.")
            if name in recipes and source is None:
                continue
            encoding = _install(writer, name, source, progress)
            if name not in recipes:
                recipes[name] = encoding.recipe
                added.append(encoding)
            elif recipes[name] != encoding.recipe:
                raise WhyalikeError(
                    f"The library has another view named {name}: "
                    "choose a new name, or forget that one."
                )
        _store(writer, added)
        self._add_what_they_bring(writer, progress)
        if (DEEP_LANE, None) in wanted:
            self.switch_deep_pass(True)

    def drop(self, writer: Writer, names: Sequence[str]) -> None:
        stored = self._catalogue.encodings()
        present = dict.fromkeys(one.lane for one in stored if one.lane != REGIONS_LANE)
        check_lanes(names, present)
        if present.keys() <= set(names):
            raise WhyalikeError("A library needs at least one view: add another first.")
        with writer.transaction():
            for encoding in stored:
                if encoding.lane in names or (encoding.lane == REGIONS_LANE and DEEP_LANE in names):
                    writer.drop_encoding(encoding.name)

    def upgrade(self, writer: Writer, progress: OnProgress) -> None:
        """Give each built-in lane this release's best encoding, beside the one that it has."""
        for stored, encoding in self._usable().items():
            encoding.heal()
            if stored.record is None:
                with writer.transaction():
                    writer.set_record(stored.name, encoding.record_json)
        lanes = [
            one for one in self._with_unseen().values() if one.current.record.kind in built_in()
        ]
        outdated = [lane.name for lane in lanes if lane.definition is not newest(lane.name)]
        _store(writer, [_install(writer, name, None, progress) for name in outdated])
        self._add_what_they_bring(writer, progress)
        self.retire_old_encodings(writer)

    def _add_what_they_bring(self, writer: Writer, progress: OnProgress) -> None:
        lanes = self._with_unseen()
        lacking = {
            name for lane in lanes.values() for name in lane.definition.brings
        } - lanes.keys()
        _store(writer, [_install(writer, name, None, progress) for name in lacking])

    def retire_old_encodings(self, writer: Writer) -> None:
        """An encoding goes only when every file has the one that replaces it, offline ones too."""
        for lane in self._with_unseen().values():
            if len(lane.own) > 1 and not self._catalogue.count_lacking(lane.current.name):
                with writer.transaction():
                    for old in lane.own[:-1]:
                        writer.drop_encoding(old.name)

    def _usable(self) -> dict[StoredEncoding, Encoding]:
        return {
            stored: one for stored in self._catalogue.encodings() if (one := self._load(stored))
        }

    def _folder(self, stored: StoredEncoding) -> Path:
        return self._catalogue.library / VIEWS_FOLDER / stored.folder

    def _load(self, stored: StoredEncoding) -> Encoding | None:
        if stored not in self._loaded:
            folder = self._folder(stored)
            self._loaded[stored] = (
                Encoding(folder, stored.record)
                if stored.record
                else load_encoding(stored.lane, folder, stored.recipe)
            )
        return self._loaded[stored]


def _install(writer: Writer, lane: str, source: str | None, progress: OnProgress) -> Encoding:
    folder = Path(tempfile.mkdtemp(prefix="view-", dir=writer.library / VIEWS_FOLDER))
    definition = newest(lane) if source is None and lane in built_in() else None
    if definition and (definition.network is None or definition.constants_file.exists()):
        return install_encoding(lane, None, folder)  # It needs no model yet.
    return run_apart(install_encoding, (lane, source, folder, send), progress)


def _store(writer: Writer, encodings: Sequence[Encoding]) -> None:
    if encodings:
        sync_folder(writer.library / VIEWS_FOLDER)
        with writer.transaction():
            for one in encodings:
                lane, folder = one.record.name, one.folder.name
                writer.add_encoding(
                    StoredEncoding(one.name, lane, folder, one.recipe, one.record_json)
                )
