"""Logins: fresh phrases, lockout, PINs and the audit entry."""
