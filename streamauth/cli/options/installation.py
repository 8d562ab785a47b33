"""The options of the commands that show what is installed."""

from streamauth.cli.options.common import Commands


def add(command: Commands) -> None:
    command("doctor", "inventory:doctor", "check the installation, devices, light, levels and store", json=True)
    command("devices", "inventory:devices", "list cameras and microphones", json=True)
    command("plugins", "inventory:plugins", "list streams, fusion rules and plugins", json=True)
    action = Commands(command("models", "models:show", "list the neural models", json=True), metavar="ACTION")
    fetch = action("fetch", "models:fetch", "download YuNet and SFace from their publisher")
    fetch.add_argument("--voice", action="store_true", help="WeSpeaker's ResNet34 too (27 MB), which needs calibrating")
    action("forget", "models:forget", "go on without models that are gone")
