"""Dividing large inputs among other processes: this machine's cores, or a Dask cluster."""
