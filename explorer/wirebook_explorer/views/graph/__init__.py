"""A drawn graph of operations.

A lens gives a `model.Graph`, whose vertices lie in `scopes`. `folding` tucks its constants and
shape arithmetic away. `plans` chooses what to show, with `grouping` for a view by scope and
`repeats` for the blocks that are alike. `chains` prepares that for layout, and `view` describes it
to the page, which places and draws it.
"""
