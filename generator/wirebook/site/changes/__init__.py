"""What `--since` adds to a site: a page of changes, marks where they stand, and forwarding."""
