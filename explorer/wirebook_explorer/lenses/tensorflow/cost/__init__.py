"""What TensorFlow's ops cost, and how a graph runs its functions."""

LOADED_ON_DEMAND = True
