"""Sources of timestamped sound and pictures: devices and recordings."""
