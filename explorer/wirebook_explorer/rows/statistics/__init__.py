"""What columns hold, in bounded memory. Every class here pickles, and merges with `absorb`."""
