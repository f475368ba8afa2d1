import os
import shutil

import pytest
from PIL import Image

from support.copies import FolderTrash, halved, outline, photo
from whyalike.engine.analysis.copies.clearing import restore


@pytest.fixture
def group(find, photos):
    """An original, an identical file in a folder of its own, and a smaller copy."""
    (photos / "backup").mkdir()
    photo().save(photos / "original.jpg", quality=92)
    shutil.copy(photos / "original.jpg", photos / "backup" / "same.jpg")
    halved(Image.open(photos / "original.jpg")).save(photos / "small.jpg")
    (group,) = groups = find()
    assert outline(groups) == [["original.jpg", "-same.jpg", "-small.jpg"]]
    return group


def test_choices_decide_what_stays(library, photos, group):
    original, same, small = group
    none = library.copy_choices

    def after(choices):
        library.save_copy_choices(choices)
        return outline(library.judge_copies([group]))

    in_backup = [["same.jpg", "-original.jpg", "-small.jpg"]]
    assert after(none.keeping(same, in_place_of=group)) == in_backup
    assert after(none.preferring(str(photos / "backup"))) == in_backup
    # Keeping a lesser copy never gives up the original.
    assert after(none.keeping(small, group)) == [["original.jpg", "-same.jpg", "small.jpg"]]
    assert after(none.parting([small], [original, same])) == [["original.jpg", "-same.jpg"]]


def test_not_copies_follows_a_file_that_moves(library, photos, find, group):
    library.save_copy_choices(library.copy_choices.parting(group[2:], group[:2]))
    (photos / "small.jpg").rename(photos / "moved.jpg")
    assert outline(find()) == [["original.jpg", "-same.jpg"]]


def test_spares_go_to_the_trash_and_come_back_but_never_over_a_file(library, group, tmp_path):
    original, same, small = group
    trash = FolderTrash(tmp_path / "trash")
    refused = library.trash_spares(group[1:], FolderTrash())
    assert [reason for _, reason in refused.left] == ["its drive has no trash"] * 2
    assert refused.moved == [] and all(os.path.exists(copy.path) for copy in group)

    clearing = library.trash_spares(group, trash)
    assert dict(clearing.left)[original.path] == "it is not spare"
    assert all(os.path.exists(copy.path) for copy in group), "What they were judged by was to go."

    clearing = library.trash_spares([same, small], trash)
    assert [os.path.exists(copy.path) for copy in group] == [True, False, False]
    photo(1).save(small.path)
    assert [path for path, _ in restore(clearing.moved, trash)] == [small.path]
    assert os.path.exists(same.path) and Image.open(small.path).size == photo(1).size


def test_what_changed_after_the_search_is_left(library, photos, group, tmp_path):
    original, same, small = group
    trash = FolderTrash(tmp_path / "trash")
    halved(photo(1)).save(small.path)
    (photos / "backup" / "same.xmp").write_text("<rated/>")
    clearing = library.trash_spares([same, small], trash)
    assert dict(clearing.left) == {
        same.path: "it alone has a sidecar",
        small.path: f"it is no longer a copy of {original.path}",
    }
    (photos / "backup" / "same.xmp").unlink()
    os.remove(original.path)
    assert library.trash_spares([same], trash).moved == []
    os.symlink(same.path, original.path)
    assert library.trash_spares([same], trash).moved == []
    assert not trash.folder.exists()
