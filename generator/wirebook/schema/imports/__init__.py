"""Finding the `.proto` files of a tree and all that they import, or standing in for missing ones."""
