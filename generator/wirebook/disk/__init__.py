"""Finding, reading and atomically writing files on this machine, and the cache folder."""
