"""Encrypted templates in a database."""
