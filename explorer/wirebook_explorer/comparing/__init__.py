"""What differs between two documents. It is a wheel of its own, imported on demand."""

LOADED_ON_DEMAND = True
