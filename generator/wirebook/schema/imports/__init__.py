"""Finding the `.proto` files of a tree and their imports, and standing in for missing ones."""
