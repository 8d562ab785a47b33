"""The options of the benchmark."""

from functools import partial
from pathlib import Path

from streamauth.cli.options.common import Commands, count


def add(command: Commands) -> None:
    bench = command("bench", "benchmarking:bench", "measure latency and CPU", json=True)
    bench.add_argument("files", metavar="FILE", nargs="*", type=Path, help="videos (default: the simulated cast)")
    bench.add_argument("--live", action="store_true", help="use the camera and microphone for 20 seconds")
    bench.add_argument("--people", metavar="N", type=partial(count, most=20_000), help="fill the gallery up to N")
    bench.add_argument("--report", metavar="DIR", type=Path, help="write a page with histograms and stages")
    bench.add_argument("--compare", metavar="OLD.json", type=Path, help="show what changed since that run")
