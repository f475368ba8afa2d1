from support.folders import put
from support.gpu import plug_in_gpu


def test_the_window_names_its_device_tells_of_a_failure_and_can_do_without_the_gpu(
    make_window, library, monkeypatch, tmp_path
):
    plug_in_gpu(monkeypatch, tmp_path, "raise RuntimeError('too hot')")
    user = make_window("--library", library)
    user.wait(lambda: "That is the stand-in." in user.rows("Index with"))

    user.choose("Index with", "The CPU only")
    user.drop(put(tmp_path / "first/a.jpg", 0).parent)
    assert user.rows("Index with")["The CPU only"].isChecked()
    assert (user.session.contents.info.pictures, user.message) == (28, "")

    user.choose("Index with", "The best device")
    user.drop(put(tmp_path / "second/b.jpg", 1).parent)
    assert user.message == "The GPU failed (too hot), so the CPU goes on."
    assert user.message in user.rows("Index with")
    assert user.session.contents.info.pictures == 29
