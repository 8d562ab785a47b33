"""``live`` and ``demo``."""

import sys
from argparse import Namespace

from streamauth.cli.common import agrees, authenticator, overrides
from streamauth.core.errors import DeviceError
from streamauth.ui.qt.display import has_display


def live(options: Namespace) -> int:
    site = authenticator(options)
    if has_display():
        from streamauth.ui.qt.launch import open_window

        return open_window(site, overrides(options), demo=False)
    from streamauth.capture.live import checked_source

    try:
        checked_source(site.settings)
        trouble = "There is no display for the window. 'streamauth identify' works in a terminal."
    except DeviceError as error:
        trouble = str(error)
    if sys.stdin and sys.stdin.isatty() and agrees(f"{trouble} Watch the demo instead?"):
        return _terminal_demo(options)
    raise DeviceError(f"{trouble} 'streamauth demo' needs no devices.")


def demo(options: Namespace) -> int:
    if not options.headless and has_display():
        try:
            from streamauth.ui.qt.launch import open_window

            return open_window(authenticator(options), overrides(options), demo=True)
        except DeviceError as error:
            print(f"{error} Showing the demo in the terminal instead.", file=sys.stderr)
    return _terminal_demo(options)


def _terminal_demo(options: Namespace) -> int:
    from streamauth.cli.terminal import TerminalView
    from streamauth.ui.demo import play_demo
    from streamauth.ui.events import Caption, Step, Verdict

    print("streamauth demo. The cast is simulated: nobody in it is real.")
    with TerminalView() as view:
        for event in play_demo(overrides(options), speed=1.0 if view.is_visible else 0.0):
            if isinstance(event, Caption):
                view.caption = event.text
            elif isinstance(event, Verdict):
                print(event.text, flush=True)
            elif isinstance(event, Step):
                view.show(event.state)
    return 0
