"""Timing, and the one table that every benchmark prints into."""

import statistics
import tempfile
import time
from pathlib import Path

# Inputs are slow to make, so they are kept between runs.
WORK = Path(tempfile.gettempdir()) / "whyalike-benchmarks"


def seconds(work, repeats=5):
    """The median wall time of `work()`."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def duration(seconds):
    return f"{seconds * 1000:.1f} ms" if seconds < 1 else f"{seconds:.2f} s"


def faster_than(work, ours_s, peer, peer_s, target):
    """We should be at least `target` times as fast as the peer."""
    ratio = peer_s / ours_s
    figure = f"{duration(ours_s)}; {peer} {duration(peer_s)}: {ratio:.2f} times as fast"
    _line(work, figure, f"at least {target:g}", ratio >= target)


def within(work, ours_s, peer, peer_s, target):
    """We should take at most `target` times the peer's time."""
    ratio = ours_s / peer_s
    figure = f"{duration(ours_s)}; {peer} {duration(peer_s)}: {ratio:.2f} times the time"
    _line(work, figure, f"at most {target:g}", ratio <= target)


def at_most(work, value, limit, unit):
    _line(work, f"{value:,.1f} {unit}", f"at most {limit:,g}", value <= limit)


def at_least(work, value, limit, unit):
    _line(work, f"{value:,.1f} {unit}", f"at least {limit:,g}", value >= limit)


def _line(work, figure, target, met):
    print(f"| {work} | {figure} | {target} | {'met' if met else 'MISSED'} |", flush=True)
