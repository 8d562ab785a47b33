"""The options of the window and the demo."""

from streamauth.cli.options.common import Commands


def add(command: Commands) -> None:
    command("live", "views:live", "open the window")
    demo = command("demo", "views:demo", "run on a simulated cast, with no devices")
    demo.add_argument("--headless", action="store_true", help="use the terminal instead of a window")
