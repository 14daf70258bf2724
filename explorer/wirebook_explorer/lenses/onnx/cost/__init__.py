"""What ONNX's operators cost, and how a graph runs its functions and subgraphs."""

LOADED_ON_DEMAND = True
