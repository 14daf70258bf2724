"""`wirebook.open`: giving the engine files from disks and buckets, and its results to programs."""
