"""What TensorFlow's ops take and give, and so whether a graph is sound and what its shapes are.

`op_list` has the ops' signatures, and `operation` applies one to a node. `wiring` connects a body's
nodes and reports what cannot be connected. `inference` then follows `rules` through them.
"""

LOADED_ON_DEMAND = True
