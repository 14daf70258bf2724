"""Some thousands of rows at a time: where they lie, and their values by name."""
