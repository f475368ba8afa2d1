"""Train one of the papers' networks, to search with it.

DATA holds a folder of pictures for each class, or train/ and val/ folders of those, or MNIST's
four IDX files. The same command carries a stopped training on, and a larger budget extends a
finished one. Add the result to a library with `whyalike index FOLDER --view NAME=RUN`.

examples:
  whyalike train capsnet-dr mnist --out runs/digits --minutes 5
  whyalike train alexnet imagenette --input edges --out runs/edges --epochs 10
"""

import argparse
import math
from dataclasses import asdict, fields
from pathlib import Path

from ..networks.devices import DEVICES
from ..networks.failures import require_torch
from ..networks.papers.recipes import CHANNELS, RECIPES
from .options import positive
from .output import print_json, print_table, progress_bars, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("network", metavar="NETWORK", choices=RECIPES, help=", ".join(RECIPES))
    add_shared_arguments(parser)
    parser.add_argument("--out", metavar="RUN", type=Path, required=True, help="a folder to fill")
    parser.add_argument("--epochs", metavar="N", type=_amount, help="budget; may be a fraction")
    parser.add_argument("--minutes", metavar="M", type=_amount, help="budget, over all sittings")
    parser.add_argument("--recipe", help="for alexnet: quick (the default) or thesis")
    parser.add_argument("--pictures", metavar="N", type=positive, help="train on only N pictures")


def add_shared_arguments(parser: argparse.ArgumentParser) -> None:
    """Those of `curve` too."""
    parser.add_argument("data", metavar="DATA", type=Path, help="class folders, or IDX files")
    parser.add_argument("--input", choices=CHANNELS, help="default: rgb; intensity for IDX files")
    parser.add_argument(
        "--first-stride",
        type=int,
        choices=(1, 2),
        default=1,
        help="for capsnet-em: 1 is the paper's, and 2 trains five times as fast",
    )
    parser.add_argument("--seed", metavar="N", type=_seed, default=0, help="default: 0")
    parser.add_argument("--device", choices=DEVICES, default="auto")
    parser.add_argument("--restart", action="store_true", help="discard the training in --out")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")


def run(args: argparse.Namespace) -> None:
    require_torch("Training")
    from ..training.job import TrainingConfig, train

    config = TrainingConfig(
        **{field.name: getattr(args, field.name) for field in fields(TrainingConfig)}
    )
    with progress_bars() as progress:
        metrics = train(config, progress, report_skip)
    if args.json:
        print_json(asdict(metrics))
        return
    test = metrics.test
    rows = [
        ("validation accuracy", f"{metrics.chosen.validation_accuracy:.2%}", ""),
        ("test accuracy", f"{test.accuracy:.2%}", f"{test.chance_accuracy:.2%}"),
    ]
    if test.queries:
        rows.append(("test top-5 MAP", f"{test.top5_map:.3f}", f"{test.chance_top5_map:.3f}"))
    print_table(("", args.network, "chance"), rows)
    say(
        f"Trained for {metrics.epochs:.2f} epochs of {metrics.training_pictures:,} pictures in"
        f" {metrics.minutes:.1f} minutes, and tested on {test.pictures:,}. {args.out} has the"
        f" weights of epoch {metrics.chosen.epoch:.2f}."
    )


def report_skip(path: str, reason: str) -> None:
    say(f"Skipped {path}: {reason}")


def _amount(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number above zero")


def _seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**32:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 to {2**32 - 1}")
    return int(text)
