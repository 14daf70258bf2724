"""Where files are: a path, a pattern or a URL becomes sources for the engine."""
