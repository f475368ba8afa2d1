"""rclip, set up for timing. Its weights are random: speed does not depend on them."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
from report import WORK

HOME = WORK / "rclip"
PROGRAM = HOME / "venv" / "bin" / "rclip"
MODEL = HOME / "ViT-B-32-256-datacomp_s34b_b86k"
ENVIRONMENT = {**os.environ, "RCLIP_DATADIR": str(HOME), "HF_HUB_OFFLINE": "1"}

EXPORT = """
import sys, timm, torch
model = timm.create_model("vit_base_patch32_clip_256", num_classes=512).eval()
torch.onnx.export(
    model, (torch.zeros(2, 3, 256, 256),), sys.argv[1], input_names=["input"],
    dynamic_shapes=({0: "batch"},), external_data=False, verbose=False,
)
"""


def install():
    if not PROGRAM.exists():
        subprocess.run([sys.executable, "-m", "venv", HOME / "venv"], check=True)
        subprocess.run([PROGRAM.with_name("pip"), "install", "-q", "rclip==3.3.0"], check=True)
    if not (MODEL / "visual.onnx").exists():
        for empty in (MODEL / "textual.onnx", HOME / "tokenizer" / "bpe_simple_vocab_16e6.txt.gz"):
            empty.parent.mkdir(parents=True, exist_ok=True)
            empty.touch()
        subprocess.run([sys.executable, "-c", EXPORT, MODEL / "visual.onnx"], check=True)


def run(folder, query, *options):
    """Index `folder`, unless the options say not to, and search it."""
    command = [PROGRAM, *options, "-f", "-t", "1", query]
    subprocess.run(command, cwd=folder, env=ENVIRONMENT, check=True, capture_output=True)


def forget():
    (HOME / "db.sqlite3").unlink(missing_ok=True)


def indexed():
    with closing(sqlite3.connect(HOME / "db.sqlite3")) as database:
        return database.execute("SELECT count(*) FROM images").fetchone()[0]


def make_up(folder, query, count):
    """An index of `count` made-up pictures in the empty `folder`."""
    forget()
    run(folder, query)
    vectors = np.random.default_rng(0).normal(size=(count, 512)).astype(np.float32)
    rows = [(str(folder / f"{n}.jpg"), vector.tobytes()) for n, vector in enumerate(vectors)]
    with closing(sqlite3.connect(HOME / "db.sqlite3")) as database, database:
        query = "INSERT INTO images (filepath, modified_at, size, vector) VALUES (?, 0, 0, ?)"
        database.executemany(query, rows)
