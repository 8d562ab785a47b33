"""Chunks in, readings out. Nothing here has a clock, a thread or a file."""
