"""Verifying and identifying: a match, which is not yet a login."""
