"""What a window or a terminal shows: the live view and the demo, as streams of events."""
