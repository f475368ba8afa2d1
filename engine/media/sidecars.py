"""Which of a directory's other files belong to a picture or video, by their names alone."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator

from .file_types import SIDECAR_SUFFIXES

_SUFFIXES = tuple(suffix.encode() for suffix in SIDECAR_SUFFIXES)
_SUBTITLES = (".srt", ".vtt", ".ass", ".ssa", ".sub", ".idx", ".smi")
_SUBTITLE_LABEL = re.compile(r"(\.([a-z]{2,3}([-_][a-z]{2,4})?|forced|default)){1,2}$")

_TAKEOUT_ENDING = ".supplemental-metadata"
_TAKEOUT_NAME_LENGTH = 51  # Google cuts longer names, but keeps the extension and the counter.
_TAKEOUT_STEM_LENGTH = _TAKEOUT_NAME_LENGTH - len(".json")
_COUNTER = re.compile(r"(.*?)(\(\d+\))?", re.DOTALL)
_EDITED = (  # Google adds the word in the account's language.
    *("-edited", "-effects", "-smile", "-mix", "-bearbeitet", "-modifié", "-editado"),
    *("-ha editado", "-editat", "-editada", "-modificato", "-bewerkt", "-edytowane", "-redigerad"),
    *("-redigeret", "-redigert", "-muokattu", "-upraveno", "-измененный", "-編集済み", "-수정됨"),
)


def is_sidecar_name(name: bytes) -> bool:
    return name.lower().endswith(_SUFFIXES)


class Sidecars:
    """One directory's sidecars. Letter case and Unicode composition do not matter."""

    def __init__(self, names: Iterable[bytes]) -> None:
        self._xmp: dict[str, list[bytes]] = defaultdict(list)
        self._takeout: dict[tuple[str, str], list[bytes]] = defaultdict(list)  # With the counter.
        self._others: dict[str, list[bytes]] = defaultdict(list)
        for name in sorted(filter(is_sidecar_name, names)):
            owner, suffix = os.path.splitext(_folded(name))
            if suffix == ".xmp":
                self._xmp[owner].append(name)
            elif suffix == ".json":
                owner, counter = _without_counter(owner)
                for spelling in {owner, _without_takeout_ending(owner)}:
                    self._takeout[spelling, counter].append(name)
            else:
                for spelling in {owner, _without_label(owner, suffix)}:
                    self._others[spelling].append(name)

    def of(self, name: bytes) -> list[bytes]:
        """XMP, then Takeout's JSON, then the rest. `a.jpg.xmp` comes before `a.xmp`."""
        whole = _folded(name)
        stem, suffix = os.path.splitext(whole)
        groups = [self._xmp.get(whole), self._xmp.get(stem)]
        if self._takeout:
            groups += map(self._takeout.get, _takeout_keys(stem, suffix))
        groups += self._others.get(whole), self._others.get(stem)
        # Where two pictures differ only in letter case, each prefers the sidecar spelled like it.
        prefixes = name, os.path.splitext(name)[0]
        found = (
            sidecar
            for group in filter(None, groups)
            for sidecar in sorted(group, key=lambda s: [not s.startswith(p) for p in prefixes])
        )
        return [sidecar for sidecar in dict.fromkeys(found) if sidecar != name]


def _folded(name: bytes) -> str:
    return unicodedata.normalize("NFC", os.fsdecode(name)).lower()


def _without_counter(text: str) -> tuple[str, str]:
    parts = _COUNTER.fullmatch(text)
    assert parts is not None
    return parts[1], parts[2] or ""


def _without_takeout_ending(text: str) -> str:
    owner, dot, ending = text.rpartition(".")
    return owner if dot and _TAKEOUT_ENDING.startswith(dot + ending) else text


def _without_label(owner: str, suffix: str) -> str:
    if suffix in _SUBTITLES:  # a.en.srt
        return _SUBTITLE_LABEL.sub("", owner)
    if suffix == ".aae":  # Apple keeps the edits to IMG_1234 in IMG_O1234 too.
        return owner.replace("img_o", "img_", 1)
    return owner.removesuffix(".out") if suffix == ".pp3" else owner


def _takeout_keys(stem: str, suffix: str) -> Iterator[tuple[str, str]]:
    for original in dict.fromkeys([stem, _without_edited(stem, suffix)]):
        # In a(1).jpg the counter is either part of the name, or Google's for a second a.jpg.
        uncounted, counter = _without_counter(original)
        for owner, number in dict.fromkeys(
            [(original + suffix, ""), (uncounted + suffix, counter)]
        ):
            yield owner, number
            yield owner[:_TAKEOUT_STEM_LENGTH], number
            yield os.fsdecode(os.fsencode(owner)[:_TAKEOUT_STEM_LENGTH]), number
        yield uncounted, counter


def _without_edited(stem: str, suffix: str) -> str:
    uncounted, counter = _without_counter(stem)
    original, dash, ending = uncounted.rpartition("-")
    is_cut = len(uncounted + suffix) >= _TAKEOUT_NAME_LENGTH
    is_edited = dash + ending in _EDITED or (
        is_cut and any(word.startswith(dash + ending) for word in _EDITED)
    )
    return original + counter if dash and is_edited else stem
