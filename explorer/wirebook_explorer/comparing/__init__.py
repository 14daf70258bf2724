"""What differs between two documents. No site ships it, so it is not in the snapshot."""
