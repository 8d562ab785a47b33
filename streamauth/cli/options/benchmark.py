"""The options of the benchmark."""

import argparse
import math
from functools import partial
from pathlib import Path

from streamauth.cli.options.common import Commands, count


def _percent(text: str) -> float:
    try:
        value = float(text.removesuffix("%"))
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a percentage, such as 10")
    return value


def add(command: Commands) -> None:
    bench = command("bench", "benchmarking:bench", "measure latency and CPU", json=True)
    bench.add_argument("files", metavar="FILE", nargs="*", type=Path, help="videos (default: the simulated cast)")
    bench.add_argument("--live", action="store_true", help="use the camera and microphone for half a minute a round")
    bench.add_argument("--people", metavar="N", type=partial(count, most=20_000), help="fill the gallery up to N")
    bench.add_argument("--report", metavar="DIR", type=Path, help="write a page with histograms and stages")
    bench.add_argument("--compare", metavar="OLD.json", type=Path, help="show what changed since that run")
    about = "exit with 1 if a figure is really worse than in that run, and by more than this"
    bench.add_argument("--tolerance", metavar="PERCENT", type=_percent, help=about)
    bench.add_argument("--allow-unlike", action="store_true", help="compare even if inputs, models or settings differ")
    bench.add_argument("--repeat", metavar="N", type=partial(count, most=100), default=5, help="rounds (default: 5)")
    bench.add_argument("--no-cold-start", action="store_true", help="skip the cold start, which is slow")
    bench.add_argument("--no-window", action="store_true", help="measure latency with no window open")
