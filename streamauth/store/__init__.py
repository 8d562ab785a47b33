"""People, PINs, lockouts and the audit log, encrypted in SQLite or PostgreSQL."""

import platform

from streamauth.core.home import Home
from streamauth.core.settings import Settings
from streamauth.store.audit import Audit
from streamauth.store.counters import Counters
from streamauth.store.credentials import Credentials
from streamauth.store.database import Database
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
