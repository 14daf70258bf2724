"""Reading the records of streams: in validated batches, a shard at a time."""
