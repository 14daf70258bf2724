"""Following what `formats.toml` declares about values: references, notations and labels."""
