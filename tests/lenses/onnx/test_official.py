"""The compiled part of `onnx`, loaded alone. Each test needs a process that has not loaded it."""

import subprocess
import sys

START = "import sys\nfrom wirebook_explorer.lenses.onnx.official import official\n"


def printed(program):
    command = [sys.executable, "-W", "error", "-c", START + program]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


def test_it_loads_alone_and_a_later_import_of_onnx_shares_it():
    program = """
first = official()
print(first.defs.get_schema("Conv", 12, "").since_version)
print([name for name in ("onnx", "ml_dtypes", "numpy") if name in sys.modules])
import onnx
print(onnx.onnx_cpp2py_export is first is official())
print(onnx.defs.get_schema("Conv").attributes["group"].default_value.i)
"""
    assert printed(program) == ["11", "[]", "True", "1"]


def test_it_is_the_module_that_the_user_imported_before():
    assert printed("import onnx\nprint(official() is onnx.onnx_cpp2py_export)") == ["True"]
