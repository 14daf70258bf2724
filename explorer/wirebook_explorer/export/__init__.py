"""A document's content, written out: as JSON, text format, bytes or CSV."""
