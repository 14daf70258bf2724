"""The Message tab: a file's tree as foldable lines of JSON or of text format."""
