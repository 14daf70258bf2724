"""What runs only in the browser's worker: its start-up, its protocol, and the open documents."""
