"""Logins: fresh phrases, lockout, PINs, the kiosk's flow and the service."""
