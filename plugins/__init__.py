"""Streams built on the public API alone. Installed as streamauth_plugins."""
