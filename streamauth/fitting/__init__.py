"""Fits the background models that ship in the assets."""
