"""Downloads models from their publisher."""

import hashlib
import os
import tempfile
from collections.abc import Iterator
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from streamauth.core.errors import SettingsError
from streamauth.core.home import make_private_folder
from streamauth.loading.cards import Card, shipped_cards
from streamauth.loading.library import Library, checksum

_MAX_BYTES = 200_000_000


def fetch_models(library: Library, voice: bool = False) -> Iterator[tuple[str, int, int]]:
    """The face models, and the `voice` model too if asked. Yields (name, bytes so far, bytes in all).

    A file appears only once it is whole and its checksum is right.
    """
    make_private_folder(library.folder)
    for card in (card for card in shipped_cards() if card.repository and (voice or card.kind != "voice")):
        target = library.folder / card.file
        if not target.exists() or checksum(target) != card.sha256:
            with tempfile.TemporaryDirectory(dir=library.folder) as folder:
                yield from _download(card, Path(folder) / "download")
                (Path(folder) / "download").replace(target)
    library.add(model.card.name for model in library.present())


def _download(card: Card, path: Path) -> Iterator[tuple[str, int, int]]:
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    url, digest = f"{hub}/{card.repository}/resolve/{card.revision}/{card.file}", hashlib.sha256()
    try:
        with urlopen(url, timeout=30) as response, path.open("wb") as file:
            total = int(response.headers.get("Content-Length") or 0)
            while file.tell() <= _MAX_BYTES and (block := response.read(1 << 18)):
                file.write(block)
                digest.update(block)
                yield card.name, file.tell(), max(total, file.tell())
    except (OSError, HTTPException, ValueError) as error:
        raise SettingsError(f"Cannot download {card.file} from {card.repository}: {error}.") from error
    if digest.hexdigest() != card.sha256:
        raise SettingsError(f"The download of {card.file} does not match its checksum, and was discarded.")
