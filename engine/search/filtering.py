"""Which rows a Filter lets through."""

import dataclasses
import os

import numpy as np

from ..runtime.arrays import Ids, Mask
from ..runtime.disk import StrPath
from ..runtime.errors import WhyalikeError
from ..store import paths
from ..store.catalogue import Catalogue
from .query import Filter, check_filter
from .snapshot import Snapshot


class FilterMasks:
    """Remembers its last answer, since each query in a window comes with the same filter."""

    def __init__(self, catalogue: Catalogue, snapshot: Snapshot) -> None:
        self._catalogue = catalogue
        self._snapshot = snapshot
        self._masks: dict[Filter, Mask] = {}

    def allowed(self, within: Filter) -> Mask:
        check_filter(within)
        lasting = dataclasses.replace(within, not_folder=None, not_files=(), not_ids=())
        mask = self._masks.get(lasting)
        if mask is None:
            mask = self._lasting_mask(lasting)
            self._masks = {lasting: mask}
        mask = mask.copy()
        if within.not_folder is not None:
            hidden = self._files_in(within.not_folder, deep=False)
            mask &= ~np.isin(self._snapshot.files, hidden)
        found = self._catalogue.find(within.not_files).values() if within.not_files else ()
        for file in (*within.not_ids, *(file.id for file in found)):
            mask[self._snapshot.span(file)] = False
        return mask

    def _files_in(self, folder: StrPath, deep: bool) -> Ids:
        files = self._catalogue.files_in(folder, deep=deep)
        is_known = len(files) or self._catalogue.has_files(paths.directory_key(folder))
        if not (is_known or os.path.isdir(paths.absolute(folder))):
            raise WhyalikeError(f"There is no folder {folder}.")
        return files

    def _lasting_mask(self, within: Filter) -> Mask:
        files, mask = self._snapshot.files, self._snapshot.live.copy()
        if within.folder is not None:
            mask &= np.isin(files, self._files_in(within.folder, deep=True))
        if within.after:
            mask &= np.isin(files, self._catalogue.files_from(within.after))
        if within.before:
            mask &= ~np.isin(files, self._catalogue.files_from(within.before))
        if within.kind:
            mask &= self._snapshot.is_frame == (within.kind == "videos")
        return mask
