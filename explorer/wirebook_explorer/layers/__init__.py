"""Layers that turn bytes into other bytes: compression, prefixes, and spellings as text."""
