"""Is a live person saying this phrase? Words, lips, and one face throughout."""
