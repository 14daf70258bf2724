"""The output folder of a build: which files in it are Wirebook's, and replacing only those."""
