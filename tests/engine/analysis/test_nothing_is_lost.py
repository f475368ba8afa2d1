"""Whatever is called spare is removed from a random collection, and nothing is missed."""

import os
import random
import shutil

from PIL import Image

from support.copies import photo
from support.documents import DOCUMENTS
from support.edits import CHANGES
from support.pictures import exif, scene
from support.programs import PROGRAMS


def partly_sharp(seed):
    """As in a real photo, the detail gathers in places. Even detail could be added grain."""
    sharp = photo(seed)
    focus = Image.linear_gradient("L").resize(sharp.size).point(lambda level: 2 * level - 128)
    return Image.composite(sharp, scene(sharp.size, seed), focus)


class Collection:
    """Names and ages are random, so that neither gives an original away."""

    def __init__(self, folder, rng):
        self.folder, self.rng = folder, rng
        self.distinct, self.lesser, self.sources = [], [], {}

    def new_path(self, suffix=".jpg"):
        folder = self.folder / self.rng.choice("abc")
        folder.mkdir(exist_ok=True)
        return folder / f"{self.rng.getrandbits(48):x}{suffix}"

    def add_photo(self, seed, change):
        rng, original = self.rng, self.new_path()
        tags = exif(taken=f"2019:07:{seed % 28 + 1:02} 10:00:00" if rng.random() < 0.5 else None)
        partly_sharp(seed).save(original, quality=rng.randint(88, 95), exif=tags)
        edited, smaller = self.new_path(), self.new_path()
        change(Image.open(original), rng).save(edited, quality=rng.randint(80, 95))
        rng.choice(PROGRAMS)(original, smaller, rng.uniform(0.35, 0.75), rng.randint(65, 90))
        self.distinct += [original, edited]
        self.sources[edited] = original
        self.lesser.append(smaller)
        rng.choice([shutil.copy, os.link, os.symlink])(original, self.new_path())

    def add_documents(self, make):
        seed, suffix = self.rng.random(), self.rng.choice([".png", ".jpg"])
        for amount, scale in (("183.68", 1), ("188.68", 1), ("183.63", 0.6)):
            page = make(amount, seed)
            self.distinct.append(self.new_path(suffix))
            page = page.resize((round(page.width * scale), round(page.height * scale)))
            page.save(self.distinct[-1], quality=80)


def test_removing_the_spare_files_loses_no_picture(find, photos):
    made = Collection(photos, random.Random(2))
    for number, change in enumerate(CHANGES):
        made.add_photo(200 + number, change)
    for make in DOCUMENTS:
        made.add_documents(make)
    (photos / "linked").symlink_to(photos / "a")
    for path in sorted(photos.glob("[abc]/*")):
        os.utime(path, (1e9, made.rng.uniform(1e9, 1.5e9)))
    contents = {path: path.read_bytes() for path in made.distinct}

    groups = find()
    homes = {os.stat(copy.path).st_ino: n for n, group in enumerate(groups) for copy in group}
    grouped = [
        homes.get(edited.stat().st_ino, -1) == homes.get(source.stat().st_ino)
        for edited, source in made.sources.items()
    ]
    for copy in groups.spares:
        os.remove(copy.path)

    left = [path for path in photos.glob("[abc]/*") if not path.is_symlink()]
    assert [path for path, kept in contents.items() if kept not in map(_read, left)] == []
    assert all(path.exists() for path in photos.glob("[abc]/*")), "A link leads nowhere."
    assert len({path.stat().st_ino for path in left}) <= len(contents) + 0.05 * len(made.lesser)
    assert sum(grouped) >= 0.95 * len(grouped)
    assert len(groups) == len(CHANGES)


def _read(path):
    return path.read_bytes()
