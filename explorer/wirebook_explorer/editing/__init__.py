"""Writing files: putting layers around messages, and changing fields where they lie."""
