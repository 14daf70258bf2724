"""Reading `formats.toml`, and checking it and the lenses that it names against the schemas."""
