"""The linked schema model, the formats declared over it, and its stored form."""
