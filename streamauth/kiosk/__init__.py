"""The kiosk's round, without its window."""
