"""The server of `wirebook open`.

`listings` finds the files that a path stands for, `routes` serves them, `reference` makes the site
around the explorer, and `access` lets only the holder of the address see any of it.
"""
