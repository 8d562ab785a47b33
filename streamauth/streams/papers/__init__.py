"""The two papers' methods, as they have them."""
