"""Who is in the simulated cast, and what happens in its clips."""

from pathlib import Path

from streamauth.core.assets import asset_path

CAST = {"Simulated A": "a", "Simulated B": "b"}
"""Who enrols, and from which clip. ``visit`` shows Simulated A again, and ``stranger`` someone else."""
NOISY_S = (5.0, 8.0)
COVERED_S = (10.0, 11.5)
CAST_PHRASE, CAST_PIN = "5 1 4 9 2 7", "246810"
"""In ``login`` Simulated A says the phrase, and in ``intruder`` the stranger does. ``empty`` shows nobody."""


def clip_path(name: str) -> Path:
    return asset_path(f"cast/{name}.mp4")
