"""Checking an ONNX graph, and working out the type and shape of each of its values.

The official checker and inference are asked about one node at a time, and never see a weight. So
one fault hides no other, the work can pause between nodes, and where the official inference stops
at shape arithmetic, `folding` and `rules` carry on from there.
"""

LOADED_ON_DEMAND = True
