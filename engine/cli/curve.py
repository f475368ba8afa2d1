"""Measure accuracy by training-set size, for the CNN and CapsNet-EM.

Trains both networks on each size, prints their test accuracies, and writes curve.json and
curve.png. The same command carries a stopped measurement on.

examples:
  whyalike curve mnist --out runs/curve
  whyalike curve mnist --out runs/curve --sizes 100,1000 --shown 4000 --first-stride 2
"""

import argparse
from dataclasses import asdict
from pathlib import Path

from ..networks.failures import require_torch
from .options import positive
from .output import print_json, print_table, progress_bars, say
from .train import add_shared_arguments, report_skip


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_shared_arguments(parser)
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="a folder to fill")
    parser.add_argument(
        "--sizes",
        metavar="N,N,...",
        type=lambda text: [positive(size) for size in text.split(",")],
        default="100,300,1000,3000",
        help="numbers of training pictures (default: %(default)s)",
    )
    parser.add_argument(
        "--shown",
        metavar="N",
        type=positive,
        default=20_000,
        help="each training's budget in pictures, counting repeats (default: %(default)s)",
    )


def run(args: argparse.Namespace) -> None:
    require_torch("Training")
    from ..training.curve import PLOT_FILE, learning_curve
    from ..training.job import TrainingConfig

    config = TrainingConfig(
        "capsnet-em",
        args.data,
        args.out,
        input=args.input,
        first_stride=args.first_stride,
        seed=args.seed,
        device=args.device,
        restart=args.restart,
    )
    with progress_bars() as progress:
        curve = learning_curve(config, args.sizes, args.shown, progress, report_skip)
    if args.json:
        print_json(asdict(curve))
        return
    columns = [[f"{value:.2%}" for value in values] for values in curve.accuracies.values()]
    print_table(("pictures", *curve.accuracies), list(zip(curve.sizes, *columns, strict=True)))
    say(f"The plot is {args.out / PLOT_FILE}.")
