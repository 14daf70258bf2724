import json
from pathlib import Path

from wirebook.assets.fetch import fetch
from wirebook.assets.lock import PLATFORM, PYTHON, locked


def test_the_target_is_the_locked_pyodide():
    about = json.loads(fetch(locked()["pyodide"], print)["pyodide-lock.json"])["info"]
    assert about["python"].startswith("{}.{}.".format(*PYTHON))
    assert f"pyemscripten_{about['abi_version']}_{about['arch']}" == PLATFORM


def test_types_are_checked_against_the_versions_that_ship():
    package = json.loads((Path(__file__).parents[2] / ".ci/package.json").read_bytes())
    shipped = {a.name: a.version for a in locked().values() if a.registry == "npm" and a.licence}
    assert shipped.items() <= package["devDependencies"].items()
