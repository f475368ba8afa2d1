"""The GPU's peer, one network in a plain loop: timm_loop.py MODEL FOLDER WORKERS DEVICE

It has random weights, on which its speed does not depend, and stores nothing. It prints the
seconds that the whole folder takes, worked out from its pace where that would be long.
"""

import sys
import time
from pathlib import Path

import psutil
import timm
import torch
from PIL import Image

LONGEST_S = 10
TRANSFORM = timm.data.create_transform(224)


def load(paths):
    return torch.stack([TRANSFORM(Image.open(path).convert("RGB")) for path in paths])


if __name__ == "__main__":
    name, folder, workers, device = sys.argv[1:]
    model = timm.create_model(name, img_size=224, num_classes=0).to(device).eval()
    paths = sorted(Path(folder).iterdir())
    loader = torch.utils.data.DataLoader(paths, 64, num_workers=int(workers), collate_fn=load)
    times = []
    with torch.no_grad():
        for batch in loader:
            model(batch.to(device)).cpu()
            times.append(time.perf_counter())
            if len(times) > 2 * int(workers) and times[-1] - times[0] > LONGEST_S:
                break
    pace = (times[-1] - times[0]) / max(1, len(times) - 1)
    print(time.time() - psutil.Process().create_time() + pace * (len(loader) - len(times)))
