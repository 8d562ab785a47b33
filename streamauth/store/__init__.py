"""People, PINs, lockouts and the audit log, encrypted in SQLite or PostgreSQL."""

import platform

from streamauth.core.home import Home
from streamauth.core.settings import Settings
from streamauth.store.audit import Audit
from streamauth.store.counters import Counters
from streamauth.store.credentials import Credentials
from streamauth.store.database import Database
from streamauth.store.kiosks import Kiosks
from streamauth.store.offline import OfflineCopy
from streamauth.store.people import People
from streamauth.store.side_files import SideFiles


class Store:
    def __init__(self, home: Home, settings: Settings) -> None:
        self.database = Database(home.database, settings.store, home.key)
        self.audit = Audit(self.database, settings.kiosk_name or platform.node(), settings.audit_days)
        self.people = People(self.database, self.audit)
        self.credentials = Credentials(self.database, self.audit)
        self.counters = Counters(self.database, self.audit)
        self.side_files = SideFiles(self.database, home.settings.parent)
        self.kiosks = Kiosks(self.database, self.audit)
        self._offline_h = settings.offline_hours if settings.store else None
        self._copy = OfflineCopy(self.database, home.database.with_name("offline.db"), self._offline_h)

    def allow_offline(self) -> None:
        """From now on, logins use the offline copy during an outage, if the settings ask for one."""
        self.database.fallback = self._copy if self._offline_h else None

    @property
    def is_offline(self) -> bool:
        return self._copy.is_in_use

    def update_copy(self, may_create: bool = True) -> None:
        """Send on what happened offline, and bring the offline copy up to date, or delete one that is not wanted."""
        if self._copy.exists() or (self._offline_h and may_create):
            self._copy.synchronise()
