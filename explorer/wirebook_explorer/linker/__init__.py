"""Descriptors to the schema model, for the build and for schemas that a visitor brings.

It needs the official protobuf library, and is a wheel of its own, so import it only when needed.
"""

LOADED_ON_DEMAND = True
