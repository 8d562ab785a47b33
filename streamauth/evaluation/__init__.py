"""Error rates, calibration and the papers' tables."""
