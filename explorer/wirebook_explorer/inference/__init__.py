"""A `.proto` file from messages that have no schema."""
