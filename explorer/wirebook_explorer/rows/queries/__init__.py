"""Finding the rows that a filter keeps, and saving them."""
