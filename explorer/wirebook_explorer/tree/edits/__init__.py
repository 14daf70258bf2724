"""From an item of the tree, and what the user types for it, to a change to the file."""
