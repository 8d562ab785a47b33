"""Signal to frames: speech frames from sound, an aligned face from pictures."""
