"""Import all of the parser that needs no library. Usage: import_parser.py WHEEL...

Each wheel's file is named for its package. The import system is left as it was found, because the
browser's worker sets that up for itself.
"""

import gc
import sys
from importlib import import_module
from pathlib import Path
from zipfile import ZipFile

_ENGINE = "wirebook_explorer"
_LIBRARIES = ("numpy", "google")


def main(*paths: str) -> None:
    wheels = {Path(path).stem: path for path in paths}
    before = sys.path[:], sys.meta_path[:], sys.path_hooks[:]
    sys.path.insert(0, wheels[_ENGINE])
    import_module(f"{_ENGINE}.browser.imports").install(wheels, wheels.__getitem__)
    for path in paths:
        with ZipFile(path) as wheel:
            files = [name for name in wheel.namelist() if name.startswith(f"{_ENGINE}/")]
        for file in files:
            try:
                import_module(file.partition(".")[0].removesuffix("/__init__").replace("/", "."))
            except ModuleNotFoundError as error:
                if error.name not in _LIBRARIES:
                    raise
    sys.path, sys.meta_path, sys.path_hooks = before
    gc.collect()
    gc.freeze()


if __name__ == "__main__":
    main(*sys.argv[1:])
