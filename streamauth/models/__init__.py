"""Enrolment-time maths: mixtures, transforms and calibration."""
