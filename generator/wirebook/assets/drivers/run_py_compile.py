"""Run `pyodide py-compile` on a zip file. Usage: run_py_compile.py FOLDER

FOLDER holds sources.zip, and the wheels of pyodide-build and of what it imports. It is given the
compiled archive, named `result`.

The `pyodide` command would load every other sub-command and their many dependencies, so this calls
the one that is needed.
"""

import sys
from importlib import import_module
from pathlib import Path
from py_compile import PyCompileError


def main(folder: Path) -> None:
    sys.path[:0] = map(str, folder.glob("*.whl"))
    command = import_module("pyodide_build.cli.py_compile").main
    archive = folder / "sources.zip"
    try:
        command([str(archive), "--silent", "--compression-level", "0"], standalone_mode=False)
    except PyCompileError as error:
        sys.exit(error.msg)
    archive.rename(folder / "result")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
