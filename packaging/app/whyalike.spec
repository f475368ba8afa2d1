# The PyInstaller recipe. packaging/build_app.py runs it, and passes the folder of models.
import re
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

import whyalike.resources

icon = str(Path(whyalike.resources.__file__).with_name("icons") / "whyalike.png")

# Preparing models and training need torch, and so are left to the pip install.
TORCH = """torch torchvision timm triton nvidia cuda onnx onnxscript onnx_ir huggingface_hub
    transformers sympy safetensors.torch onnxruntime.quantization onnxruntime.transformers"""
# Numba's compiler alone is 180 MB. Without it, NumPy counts the bits.
HEAVY = "numba llvmlite matplotlib whyalike.engine.search.popcount"
UNUSED = """tkinter scipy pandas IPython pytest hypothesis setuptools tifffile imagecodecs yaml
    PySide6.QtNetwork PySide6.QtQml PySide6.QtQuick PySide6.QtPdf PySide6.QtOpenGL"""
UNUSED_FILES = re.compile(
    r"Qt6(Quick|Qml|Pdf|VirtualKeyboard|EglF)|Qt/translations|qtvirtualkeyboard|qpdf|qeglfs"
    r"|egldeviceintegrations|libqgtk3|cv2/data/.*xml|libonnxruntime\.so"
    r"|Qt6Network|plugins/generic|libq(vnc|tiff|webp)"
    # What only the GTK theme and Qt's networking would have needed.
    r"|^lib(atk|cairo|gdk_pix|gio|gobject|pango|pixman|harfbuzz\.|jpeg\.|mount|blkid|gssapi|krb5)"
)

analysis = Analysis(
    ["launcher.py"],
    datas=[
        (sys.argv[1], "models"),
        *collect_data_files("whyalike.resources"),
        *copy_metadata("whyalike"),
    ],
    hiddenimports=[
        *collect_submodules("whyalike.engine.cli"),
        *collect_submodules("whyalike.engine.encodings.built_in"),
        *collect_submodules("PIL", lambda name: name.endswith("ImagePlugin")),
        *["whyalike.resources", "_libvips", "_cffi_backend"],
    ],
    excludes=f"{TORCH} {HEAVY} {UNUSED}".split(),
)
files = [
    entry
    for entry in analysis.binaries + analysis.datas
    if not UNUSED_FILES.search(Path(entry[0]).as_posix())
]
code = PYZ(analysis.pure)
programs = [
    EXE(code, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon)
    for name, console in [("whyalike", True), ("whyalike-gui", False)]
]
folder = COLLECT(*programs, files, name="whyalike")
if sys.platform == "darwin":
    pictures = {"CFBundleTypeRole": "Viewer", "LSItemContentTypes": ["public.image", "public.movie"]}
    BUNDLE(
        folder,
        name="whyalike.app",
        icon=icon,
        info_plist={"CFBundleExecutable": "whyalike-gui", "CFBundleDocumentTypes": [pictures]},
    )
