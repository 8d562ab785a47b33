"""From recordings to a checked sample, and from there into the store."""
