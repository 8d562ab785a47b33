"""One installation: its settings, its store, and the templates of its people."""
