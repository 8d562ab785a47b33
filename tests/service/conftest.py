import sys
import tempfile
from pathlib import Path

import pytest

collect_ignore_glob = [] if sys.platform == "linux" else ["test_*.py"]


@pytest.fixture
def path():
    """Of a socket. pytest's own folders have names that are too long for one."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder, "socket")
