"""A comparison in the explorer, as a tab of the new document."""
