"""Any data as rows: read in validated batches, a shard at a time, then filtered and counted."""
