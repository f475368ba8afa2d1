"""Build the desktop app into dist/whyalike, and check that it indexes and searches.

python3 packaging/bootstrap.py --install freeze
.venv/bin/python packaging/build_app.py
"""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path

from check_wheel import ROOT, build_wheel, check_demos, install

RECIPE = ROOT / "packaging" / "app"
APP = ROOT / "dist" / "whyalike"
MOST_MEGABYTES = 600
# The app has no use for the contrib modules, and this build is 65 MB smaller.
SLIM_OPENCV = "opencv-python-headless==4.11.0.86"


def freeze(home: Path) -> None:
    programs = install(build_wheel(home), home)  # PyInstaller cannot follow an editable install.
    subprocess.run([programs / "pip", "install", "-q", "--no-deps", SLIM_OPENCV], check=True)
    subprocess.run([programs / "whyalike", "models", home / "models"], check=True)
    command = [programs / "python", "-m", "PyInstaller", "--noconfirm", "--log-level=ERROR"]
    command += ["--distpath", APP.parent, "--workpath", home / "work", RECIPE / "whyalike.spec"]
    subprocess.run([*command, "--", home / "models"], cwd=home, check=True)
    shutil.copy(ROOT / "THIRD_PARTY_NOTICES.md", APP)
    copy_licences(home / "work" / "whyalike" / "PYZ-00.toc")
    if sys.platform == "linux":
        for name in ("whyalike.desktop", "install.sh"):
            shutil.copy(RECIPE / name, APP)
        slim_down(APP / "_internal")


def slim_down(inside: Path) -> None:
    # Python's own files only: stripping breaks libraries that a wheel's maker has patched.
    debuggable = [*inside.glob("libpython*"), *inside.glob("python3*/lib-dynload/*.so")]
    subprocess.run(["strip", "--strip-debug", *debuggable], check=True)
    # PyAV's copies of these, for recording the screen, are 27 MB of padding. Take this machine's.
    listing = subprocess.check_output(["/sbin/ldconfig", "--print-cache"], text=True)
    for name in ("libxcb", "libxcb-shm", "libxcb-shape", "libxcb-xfixes", "libXau"):
        plain = re.search(rf"=> (\S+/{name}\.so\.\d+)", listing)[1]
        for padded in inside.glob(f"{name}-{'[0-9a-f]' * 8}.so*"):
            shutil.copyfile(plain, padded)


def copy_licences(table_of_contents: Path) -> None:
    """The licence files of every Python distribution that went in."""
    _, modules = ast.literal_eval(table_of_contents.read_text(encoding="utf-8"))
    names = {name.partition(".")[0] for name, *_ in modules}
    names |= {path.name.partition(".")[0] for path in (APP / "_internal").iterdir()}
    owners = metadata.packages_distributions()
    for distribution in {owner for name in names for owner in owners.get(name, [])}:
        for file in metadata.files(distribution) or []:
            if any(word in file.name.upper() for word in ("LICEN", "COPYING", "NOTICE")):
                target = APP / "licences" / distribution / "-".join(file.parts[1:])
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file.locate(), target)


def write_every_format(folder: Path) -> int:
    """One file for each decoder that is loaded on demand, as those are what a freeze misses."""
    import av
    import pillow_heif
    import pillow_jxl  # noqa: F401
    from PIL import Image

    pillow_heif.register_heif_opener()
    folder.mkdir()
    picture = Image.effect_mandelbrot((320, 240), (-2, -1, 1, 1), 50).convert("RGB")
    suffixes = ["jpg", "png", "webp", "tif", "gif", "bmp", "heic", "avif", "jxl", "jp2"]
    for suffix in suffixes:
        picture.save(folder / f"picture.{suffix}")
    with av.open(folder / "clip.mp4", "w") as clip:
        stream = clip.add_stream("mpeg4", 1, width=320, height=240)
        clip.mux([*stream.encode(av.VideoFrame.from_image(picture)), *stream.encode()])
    return len(suffixes) + 1


def check(home: Path) -> None:
    files = [path for path in APP.rglob("*") if path.is_file() and not path.is_symlink()]
    megabytes = sum(path.stat().st_size for path in files) / 1e6
    print(f"{APP} takes {megabytes:.0f} MB.")
    os.environ["XDG_CACHE_HOME"] = str(home / "empty cache")  # It must bring its own models.
    check_demos(APP / "whyalike", APP / "whyalike-gui", home)

    whyalike = [APP / "whyalike", "--library", home / "library"]

    def answer(*arguments: object) -> dict:
        return json.loads(subprocess.check_output([*whyalike, *arguments, "--json"]))

    count = write_every_format(home / "formats")
    (home / "formats" / "damaged.nef").write_bytes(bytes(4096))
    report = answer("index", home / "formats")
    assert report["added"] == count, report
    assert "module" not in report["skipped"][0]["reason"].lower(), report
    query = shutil.copy(home / "formats" / "picture.png", home)
    assert answer("search", query)["fused"][0]["distance"] == 0
    assert b"picture.jpg" in subprocess.check_output([*whyalike, "duplicates"])
    assert megabytes < MOST_MEGABYTES
    print("The frozen app indexes and searches.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        freeze(Path(scratch))
        check(Path(scratch))
