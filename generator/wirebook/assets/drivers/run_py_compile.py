"""Run `pyodide py-compile` on a zip file, in place. Usage: run_py_compile.py TOOLS ARCHIVE

The `pyodide` command would load every other sub-command and their many dependencies, so this calls
the one that is needed. TOOLS is the folder that holds pyodide-build.
"""

import sys
from importlib import import_module
from py_compile import PyCompileError


def main(tools: str, archive: str) -> None:
    sys.path.insert(0, tools)
    sys.dont_write_bytecode = False
    command = import_module("pyodide_build.cli.py_compile").main
    try:
        command([archive, "--silent", "--compression-level", "0"], standalone_mode=False)
    except PyCompileError as error:
        sys.exit(error.msg)


if __name__ == "__main__":
    main(*sys.argv[1:])
