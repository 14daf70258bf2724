"""The language of `--where` and `--select`: part of Python, interpreted from its syntax tree."""
