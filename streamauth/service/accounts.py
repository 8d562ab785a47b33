"""Which person may log in to which Unix account."""

from streamauth.core.errors import UnknownPersonError
from streamauth.service.protocol import check_linux
from streamauth.site.site import Site
from streamauth.store import Store


def check_account(account: str | None) -> None:
    check_linux()
    import pwd

    try:
        if account is not None:
            pwd.getpwnam(account)
    except (KeyError, ValueError):
        raise UnknownPersonError(f"There is no Unix account {account!r}.") from None


def bind_account(site: Site, name: str, account: str | None) -> None:
    """None unbinds. A name that merely equals an account's binds nothing."""
    check_account(account)
    site.store.credentials.change(site.known_name(name), f"bind to {account}" if account else "unbind", account=account)


def person_of(store: Store, account: str) -> str:
    for name in store.credentials.holders("account", account):
        return name
    raise UnknownPersonError(f"Nobody is bound to the account {account!r}.")
