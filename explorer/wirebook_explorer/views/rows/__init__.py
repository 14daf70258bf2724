"""The one table for rows of any kind: records, Examples, or the messages of a repeated field."""
