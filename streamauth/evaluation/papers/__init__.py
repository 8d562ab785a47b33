"""The two papers' tables, from data that the user supplies."""
