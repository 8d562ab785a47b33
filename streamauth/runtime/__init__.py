"""The one loop, and the jobs that run on it."""
