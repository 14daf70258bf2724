"""An opened item: the one surface for the browser, the command line and the Python API."""
