"""What a folder or an archive holds: its files, gathered into items, and which one is meant."""
