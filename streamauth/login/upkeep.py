"""What a kiosk or the service does between attempts, on a thread of its own so that no frame waits for the store."""

import logging
import math
import threading
from contextlib import suppress
from typing import Self

from streamauth.core import clock
from streamauth.core.errors import StoreError, StreamAuthError
from streamauth.login.events import delivery_trouble
from streamauth.login.login import Login
from streamauth.store.credentials import Offers
from streamauth.store.database import OutageError

EVERY_S, REPORT_EVERY_S = 5.0, 60.0
_OFFLINE = "The store cannot be reached, so the offline copy is in use."


class Upkeep:
    """Use it as a context. It takes up changed people, sees to the offline copy, and reports to the store."""

    def __init__(self, login: Login, is_kiosk: bool) -> None:
        self._login, self._site, self._is_kiosk = login, login.site, is_kiosk
        self._stopping, self._reported = threading.Event(), ("", -math.inf)
        self._thread = threading.Thread(target=self._run, name="upkeep", daemon=True)
        self.offers, self.is_out_of_order = Offers(), False

    def __enter__(self) -> Self:
        self._login.has_upkeep = True
        self.once()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join()
        self._login.has_upkeep = False

    def _run(self) -> None:
        while not self._stopping.wait(EVERY_S):
            try:
                self.once()
            except Exception:  # A kiosk whose upkeep had died would look well.
                logging.getLogger("streamauth").exception("The upkeep failed.")

    def once(self) -> None:
        events = self._login.events
        try:
            self._login.update_copy()
        except OutageError:
            pass
        except StoreError as error:
            events.trouble("offline copy", str(error))
        else:
            events.trouble("offline copy", "")
        try:
            if self._is_kiosk:
                self.offers = self._site.store.credentials.offers()
                self._site.update_galleries()
            self._report()
        except StreamAuthError as error:
            if events.troubles.get("store") != str(error):
                logging.getLogger("streamauth").error("%s", error)
            self.offers, self.is_out_of_order = Offers(), True
            events.trouble("store", str(error))
        else:
            self.is_out_of_order = False
            events.trouble("store", _OFFLINE * self._site.store.is_offline)

    def _report(self) -> None:
        store, troubles = self._site.store, self._login.events.troubles
        known = [text for part, text in troubles.items() if part != "store"]
        trouble = " ".join(filter(None, [*known, delivery_trouble(self._site.home)]))
        is_due = trouble != self._reported[0] or clock.now_s() - self._reported[1] >= REPORT_EVERY_S
        if is_due and store.database.exists() and not store.is_offline:
            with suppress(*([OutageError] if store.database.fallback else [])):
                store.kiosks.report(store.audit.kiosk + " (service)" * (not self._is_kiosk), trouble)
                self._reported = trouble, clock.now_s()
