"""Layers that divide bytes into records, and the sorted table of a checkpoint's index."""
