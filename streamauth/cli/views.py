"""``live`` and ``demo``."""

import sys
from argparse import Namespace
from operator import methodcaller

from streamauth.cli.common import agrees, authenticator, overrides
from streamauth.core.errors import DeviceError
from streamauth.site.site import Site
from streamauth.ui.qt.display import has_display


def _open(site: Site, options: Namespace, start: methodcaller) -> int:
    from streamauth.ui.qt.launch import open_window

    light, large_text = getattr(options, "light", False), getattr(options, "large_text", False)
    return open_window(site, overrides(options), start, light, large_text)


def live(options: Namespace) -> int:
    site = authenticator(options)
    if files := getattr(options, "files", []):
        from streamauth.ui.view import playable

        playable(files)
        if not has_display():
            raise DeviceError("There is no display for the window. 'streamauth identify FILE' works in a terminal.")
        return _open(site, options, methodcaller("start_recordings", files))
    if has_display():
        return _open(site, options, methodcaller("start_live"))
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
            return _open(authenticator(options), options, methodcaller("start_demo"))
        except DeviceError as error:
            print(f"{error} Showing the demo in the terminal instead.", file=sys.stderr)
    return _terminal_demo(options)


def _terminal_demo(options: Namespace) -> int:
    from streamauth.cli.terminal import TerminalView
    from streamauth.ui.demo import play_demo
    from streamauth.ui.events import Caption, Step, Verdict
    from streamauth.ui.watching import Choices, Watched

    print("streamauth demo. The cast is simulated: nobody in it is real.")
    with TerminalView() as view:
        for event in play_demo(overrides(options), 1.0 if view.is_visible else 0.0, lambda: Choices(compares=True)):
            if isinstance(event, Caption):
                view.caption = event.text
            elif isinstance(event, Verdict):
                print(event.text, flush=True)
            elif isinstance(event, Step):
                view.show(event.state.reading if isinstance(event.state, Watched) else event.state)
    return 0
