"""The whole GPU path, with no network: its codes, both passes, and training.

Any folder with some hundreds of JPEG photos will do as DATA.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import report
import torch
from processes import whyalike

from whyalike.engine import DEEP_LANE, Library
from whyalike.engine.encodings.built_in import built_in, newest
from whyalike.engine.encodings.coder import unit
from whyalike.engine.lanes import REGIONS_LANE
from whyalike.engine.media.picture import decode_picture
from whyalike.engine.networks.devices import choose_device
from whyalike.engine.networks.papers.loader import load_network
from whyalike.engine.networks.papers.recipes import RECIPES
from whyalike.engine.networks.papers.run_folder import read_settings
from whyalike.engine.networks.spec import NoWeights
from whyalike.engine.networks.torch_runner import TorchRunner
from whyalike.engine.runtime.pool import default_worker_count
from whyalike.engine.training.job import TrainingConfig, train
from whyalike.engine.training.loop import make_optimiser

WORK = report.WORK / "gpu"
CHECKED = 128
SMALL_BYTES, CAMERA_BYTES = 300_000, 1_500_000
SMALL_A_CORE, CAMERA_A_CORE = 1000, 100
QUICK_PEER, DEEP_PEER = "vit_small_patch14_dinov2", "vit_base_patch16_siglip_224"


def run(data):
    device, description = choose_device("auto")
    print(f"| Device | {description}, PyTorch {torch.__version__} | | |", flush=True)
    if device == "cpu":
        return
    photos = sorted(path for path in data.rglob("*") if path.suffix.lower() == ".jpg")
    small = [path for path in photos if path.stat().st_size < SMALL_BYTES]
    camera = [path for path in photos if path.stat().st_size > CAMERA_BYTES]
    shutil.rmtree(WORK, ignore_errors=True)
    checked = spread(small or photos)
    lanes = check_features(checked, device)
    check_codes(copies("checked", checked, len(checked)), lanes, device)
    check_training(checked, device)
    for kind, sources, count in ("small", small, SMALL_A_CORE), ("camera", camera, CAMERA_A_CORE):
        if sources:
            folder = copies(kind, spread(sources), count * default_worker_count())
            time_passes(folder, device, deep=DEEP_LANE in lanes and kind == "small")
    shutil.rmtree(WORK)


def spread(paths):
    return paths[:: max(1, len(paths) // CHECKED)][:CHECKED]


def copies(name, sources, count):
    (folder := WORK / name).mkdir(parents=True)
    for number in range(count):
        shutil.copy(sources[number % len(sources)], folder / f"{number}.jpg")
    return folder


def check_features(paths, device):
    """Gives the lanes that can be checked on this machine."""
    pictures, lanes = [decode_picture(path).pixels for path in paths], []
    for name, definition in built_in().items():
        if network := definition.network:
            batch = np.stack([definition.prepare(pixels) for pixels in pictures])
            try:
                runner = TorchRunner(network, device)
            except NoWeights as error:
                print(f"| {name} | {error} | | NOT CHECKED |")
                continue
            ours, exact = runner(batch), TorchRunner(network, "cpu")(batch)
            cosine = (unit(ours) * unit(exact)).sum(axis=1).min()
            report.at_least(f"{name}: least cosine to float32 on the CPU", 100 * cosine, 99, "%")
            pace = len(batch) / report.seconds(lambda: runner(batch))  # noqa: B023
            print(f"| … the network alone | {pace:,.0f} pictures a second | | |")
        if definition is newest(definition.lane) and definition.lane != REGIONS_LANE:
            lanes.append(definition.lane)
    return lanes


def index(library, *args):
    """The command's seconds. Had the GPU given way, they would not be its own."""
    command = "index", *args, "--json", "--library", WORK / library
    said = {}
    seconds = report.seconds(lambda: said.update(json.loads(whyalike(*command))), repeats=1)
    assert not (said["warnings"] or said["failed"]), said
    return seconds


def check_codes(folder, lanes, device):
    codes = []
    # Apple's GPU cannot be insisted on, so the CPU may make some of its codes.
    for request in ("cpu", "cuda" if device == "cuda" else "auto"):
        index(request, folder, "--device", request, *(f"--view={lane}" for lane in lanes))
        with Library.open(WORK / request) as library:
            rows = library.rows_of(folder.iterdir())
            rows = np.concatenate([rows[path] for path in sorted(rows)])
            names = [library.views[lane].current.name for lane in lanes]
            codes.append({name: library.snapshot().codes(name, rows) for name in names})
    for name, on_cpu in codes[0].items():
        apart = np.bitwise_count(on_cpu[:, None] ^ codes[1][name]).mean(axis=2) / 8
        own = apart.diagonal()
        report.at_most(f"{name}: bits that differ from the CPU's", 100 * own.mean(), 10, "%")
        found = 100 * (own == apart.min(axis=1)).mean()
        report.at_least("… pictures whose CPU code finds their GPU code first", found, 100, "%")


def time_passes(folder, device, deep):
    library, work = (
        f"{folder.name}.whyalike",
        f"{len(list(folder.iterdir())):,} {folder.name} photos",
    )
    ours = index(library, folder)
    against_timm(f"Quick pass, {work}", ours, QUICK_PEER, folder, device)
    on_cpu = index(f"cpu-{library}", folder, "--device", "cpu")
    print(f"| … with --device cpu | {report.duration(on_cpu)} | | |")
    if deep:
        against_timm(f"Deep pass, {work}", index(library, "--deep"), DEEP_PEER, folder, device)


def against_timm(work, ours, model, folder, device):
    def peer(workers):
        loop = Path(__file__).with_name("timm_loop.py")
        command = sys.executable, loop, model, folder, str(workers), device
        return float(subprocess.check_output(command))

    report.faster_than(f"{work}, whole process", ours, "a plain timm loop", peer(0), 2)
    workers = default_worker_count()
    print(f"| … that loop with {workers} loader processes | {report.duration(peer(workers))} | | |")


def check_training(paths, device):
    for name, half in ("a", paths[:32:2]), ("b", paths[1:32:2]):
        copies(f"classes/{name}", half, 16)
    for name, recipes in RECIPES.items():
        for recipe in recipes:
            out = WORK / f"{name}-{recipe}"
            metrics = train(TrainingConfig(name, WORK / "classes", out, recipe=recipe, epochs=1))
            assert metrics.device == device
            check_step(f"{name}, {recipe}", out, device)


def check_step(work, out, device):
    settings = read_settings(out)
    recipe, network = settings.method, load_network(out, settings)
    inputs = torch.randn(recipe.batch, 3, recipe.side, recipe.side)
    labels = torch.arange(recipe.batch) % 2

    def backward(inputs, labels):
        network.zero_grad()
        network.loss(network(inputs), inputs, labels, spent=0.5).backward()

    def gradient(device):
        network.to(device)
        backward(inputs[:16].to(device), labels[:16].to(device))
        return torch.cat([one.grad.flatten() for one in network.parameters()]).cpu().double()

    cosine = torch.cosine_similarity(gradient("cpu"), gradient(device), dim=0, eps=1e-30)
    report.at_least(f"{work}: its gradient's cosine to the CPU's", 100 * cosine, 99, "%")
    optimiser = make_optimiser(network.train(), recipe)

    def step():
        backward(inputs.to(device), labels.to(device))
        optimiser.step()
        next(network.parameters()).sum().item()  # Waits until the GPU has done it.

    seconds = report.seconds(step, repeats=7)
    print(f"| … a step of {recipe.batch} pictures | {report.duration(seconds)} | | |", flush=True)
