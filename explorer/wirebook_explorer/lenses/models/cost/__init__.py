"""What a model costs: parameters, bytes and multiply-accumulates.

A format says how each of its bodies runs, as a `steps.Visit`, with `products` for the arithmetic.
`ledger` charges each weight to a node and adds up by op and by layer, and `views` shows that.
"""

LOADED_ON_DEMAND = True
