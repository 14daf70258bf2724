"""Turning messages into dicts, lists and scalars, with a function generated for each type."""
