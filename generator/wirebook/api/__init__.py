"""`wirebook.open`: giving the engine files on disk, and its results to Python programs."""
