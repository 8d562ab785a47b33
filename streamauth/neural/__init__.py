"""Finds, checks and downloads neural models. A runner plugin runs them."""
