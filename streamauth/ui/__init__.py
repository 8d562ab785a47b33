"""What a window or a terminal shows, as streams of events. Only `qt` draws them."""
