"""What the lenses of machine-learning models share, whatever the model's format."""
