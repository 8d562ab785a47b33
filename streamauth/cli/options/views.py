"""The options of the window and the demo."""

from pathlib import Path

from streamauth.cli.options.common import Commands


def add(command: Commands) -> None:
    live = command("live", "views:live", "open the window, on the devices or on recordings")
    live.add_argument("files", metavar="FILE", nargs="*", type=Path, help="recordings to play, one after another")
    demo = command("demo", "views:demo", "run on a simulated cast, with no devices")
    demo.add_argument("--headless", action="store_true", help="use the terminal instead of a window")
    for each in (live, demo):
        each.add_argument("--light", action="store_true", help="start in the light theme")
        each.add_argument("--large-text", action="store_true", help="start with larger text")
