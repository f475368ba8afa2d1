"""Build the wheel, install it outside the checkout, and run both demos from there.

Give a requirement, such as git+file:///path/to/checkout, to check that in place of the wheel.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def build_wheel(home: Path) -> Path:
    # Built from a clean copy, since setuptools would pack what an older build left behind.
    listed = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listed, cwd=ROOT, text=True).splitlines():
        if (ROOT / name).is_file():
            (home / "source" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, home / "source" / name)
    pip = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", home]
    subprocess.run([*pip, home / "source"], check=True)
    return next(home.glob("*.whl"))


def install(requirement: object, home: Path) -> Path:
    """A fresh environment that borrows this one's gigabytes of dependencies, but not whyalike."""
    venv.create(home / "venv", with_pip=True)
    paths = sysconfig.get_paths("venv", vars={"base": home / "venv", "platbase": home / "venv"})
    programs = Path(paths["scripts"])
    subprocess.run([programs / "pip", "install", "-q", "--no-deps", str(requirement)], check=True)
    # Only real site folders run their .pth files, so the editable install stays out of sight.
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return programs


def check_demos(whyalike: Path, window: Path, home: Path) -> None:
    """Run the terminal demo, then see the window index the samples into a library of its own."""
    folders = {f"XDG_{kind}_HOME": str(home / kind) for kind in ("DATA", "CONFIG", "STATE")}
    settings = {"cwd": home, "env": {**os.environ, **folders, "QT_QPA_PLATFORM": "offscreen"}}
    lanes = subprocess.check_output([whyalike, "demo"], text=True, **settings)
    assert "Fused" in lanes and (home / "whyalike-demo.png").exists()
    library = next((home / "DATA").rglob("Samples.whyalike"))
    shutil.rmtree(library)
    search = [whyalike, "search", "--palette", "red", "--library", library]
    with subprocess.Popen([window, "--demo"], **settings) as process:
        try:
            deadline = time.monotonic() + 120
            while subprocess.run(search, capture_output=True, **settings).returncode:
                assert process.poll() is None and time.monotonic() < deadline, "the window failed"
                time.sleep(2)
        finally:
            process.kill()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        programs = install(sys.argv[1] if len(sys.argv) > 1 else build_wheel(home), home)
        check_demos(programs / "whyalike", programs / "whyalike-gui", home)
    print("The installed package runs both demos.")
