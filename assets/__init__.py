"""Background models, calibrations and the simulated cast."""
