"""The built-in streams, each one way to score a face or a voice."""
