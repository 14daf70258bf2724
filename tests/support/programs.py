"""Programs that only tests marked `heavy` need. A missing one is a failure, never a skip."""

import os


def named_program(variable):
    """The path in this environment variable."""
    path = os.environ.get(variable)
    assert path, f"{variable} is not set. `python3 build.py test --all` installs what it names."
    return path
