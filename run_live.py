"""Opens the streamauth window, as the ``streamauth`` command does."""

import sys

from streamauth.cli import main

if __name__ == "__main__":
    sys.exit(main())
