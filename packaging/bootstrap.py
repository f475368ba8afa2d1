"""Set whyalike up in this checkout, then run it or its tests. Needs only Python 3.14.

python3 packaging/bootstrap.py [FOLDER] [OPTIONS]   the window; with no display, the terminal
python3 packaging/bootstrap.py --test [OPTIONS]     the tests; options go to pytest
python3 packaging/bootstrap.py --install EXTRA      only install: dev, benchmarks or freeze
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
# ONNX Runtime, h5py and the JPEG XL plugin have no builds for a later one yet.
PYTHON_VERSION = (ROOT / ".python-version").read_text().strip()

QT_PACKAGES = """fonts-dejavu-core libdbus-1-3 libegl1 libfontconfig1 libgl1 libglib2.0-0
    libx11-xcb1 libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0
    libxcb-render-util0 libxcb-shape0 libxcb-xkb1 libxkbcommon-x11-0"""
TEST_PACKAGES = "xvfb xdotool"


def run(*command: object) -> None:
    code = subprocess.run([str(part) for part in command]).returncode
    if code:
        sys.exit(code)


def install_debian_packages(names: str) -> None:
    if not shutil.which("apt-get"):
        return
    # Newer releases rename some libraries, and keep the old name under "Provides".
    fields = "--showformat=${db:Status-Status} ${Package} ${Provides}\n"
    listing = subprocess.run(["dpkg-query", "--show", fields], capture_output=True, text=True)
    lines = [line.replace(",", " ").split() for line in listing.stdout.splitlines()]
    present = {word for line in lines if line[0] == "installed" for word in line}
    if missing := [name for name in names.split() if name not in present]:
        print("Installing system packages:", *missing, file=sys.stderr, flush=True)
        if os.geteuid() and not shutil.which("sudo"):
            sys.exit(f"As root, run: apt-get install {' '.join(missing)}")
        apt = [*["sudo"] * bool(os.geteuid()), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
        run(*apt, "update", "-qq")
        run(*apt, "install", "-qq", "--yes", "--no-install-recommends", *missing)


def python_command() -> list[str]:
    """This script may be run by another Python than the one that whyalike needs."""
    if sys.version.startswith(f"{PYTHON_VERSION}."):
        return [sys.executable]
    command = ["py", f"-{PYTHON_VERSION}"] if os.name == "nt" else [f"python{PYTHON_VERSION}"]
    if not shutil.which(command[0]):
        sys.exit(f"whyalike needs Python {PYTHON_VERSION}: install it, and run this again.")
    return command


def install(extra: str | None) -> None:
    """Quick when pyproject.toml has not changed since the last time."""
    version = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    marks = [VENV / f"installed-{name}" for name in {"app", extra or "app"}]
    if all(mark.exists() and mark.read_text() == version for mark in marks):
        return
    is_usable = shutil.which("pip", path=PROGRAMS) and (
        f"version = {PYTHON_VERSION}." in (VENV / "pyvenv.cfg").read_text()
    )
    if not is_usable:
        command = python_command()
        if shutil.which(command[0]).startswith("/usr/bin/"):  # Debian's own comes without it.
            install_debian_packages(f"python{PYTHON_VERSION}-venv")
        run(*command, "-m", "venv", "--clear", VENV)
    print("Installing whyalike into .venv. This takes some minutes.", file=sys.stderr, flush=True)
    project = f"{ROOT}[{extra}]" if extra else ROOT
    run(PROGRAMS / "python", "-m", "pip", "install", "--quiet", "--editable", project)
    run(PROGRAMS / "python", "-m", "compileall", "-q", ROOT / "engine", ROOT / "gui")
    for mark in marks:
        mark.write_text(version)


def main(arguments: list[str]) -> None:
    has_display = sys.platform != "linux" or any(map(os.getenv, ["DISPLAY", "WAYLAND_DISPLAY"]))
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
    elif arguments[:1] == ["--install"]:
        install_debian_packages(QT_PACKAGES)
        install(",".join(arguments[1:]))
    elif arguments[:1] == ["--test"]:
        install_debian_packages(f"{QT_PACKAGES} {TEST_PACKAGES}")
        install("dev")
        os.chdir(ROOT)
        run(PROGRAMS / "pytest", "--numprocesses=2", "--dist=loadfile", *arguments[1:])
    elif has_display:
        install_debian_packages(QT_PACKAGES)
        install(None)
        run(PROGRAMS / "whyalike-gui", *(arguments or ["--demo"]))
    else:
        install(None)
        folders = [argument for argument in arguments if argument != "--demo"]
        run(PROGRAMS / "whyalike", "index" if folders else "demo", *folders)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
