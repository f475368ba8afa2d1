"""Stand-ins for originals and the trash, and a short way to write down groups of copies."""

import os

import numpy as np
from PIL import Image

from whyalike.engine import WhyalikeError

from .pictures import scene


def photo(seed=0, size=(480, 360)):
    """A scene with detail down to the pixel, as a sharp photo has."""
    width, height = size
    grain = np.random.default_rng(seed).normal(0, 14, (height * 2 // 3, width * 2 // 3))
    grain = np.asarray(Image.fromarray(grain.astype("f4")).resize(size, Image.BICUBIC))
    return Image.fromarray((scene(size, seed) + grain[..., None]).clip(0, 255).astype("u1"))


def halved(image):
    return image.resize((image.width // 2, image.height // 2), Image.LANCZOS)


def outline(groups):
    """Each group as its files' names, the best first, with "-" before each that is spare."""
    named = ([f"{'-' * c.spare}{os.path.basename(c.path)}" for c in group] for group in groups)
    return sorted([best, *sorted(others)] for best, *others in named)


class FolderTrash:
    """With no folder, it is a drive that has no trash."""

    def __init__(self, folder=None):
        self.folder = folder

    def put(self, path):
        if self.folder is None:
            raise WhyalikeError("its drive has no trash")
        self.folder.mkdir(exist_ok=True)
        place = self.folder / str(len(os.listdir(self.folder)))
        os.rename(path, place)
        return str(place)

    def restore(self, trashed, path):
        os.link(trashed, path)  # It fails where the name is taken.
        os.remove(trashed)
