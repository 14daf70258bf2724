"""The lower bounds in pyproject.toml are true, and so is what the manual says of TensorFlow."""

import os
import re
import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from support.shared import ROOT

pytestmark = pytest.mark.heavy

UV = (sys.executable, "-m", "uv", "--quiet")
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
LOWEST = ("--resolution", "lowest-direct", "--only-binary", ":all:")
FETCH_WHEELS = """
from wirebook.assets.fetch import fetch
from wirebook.assets.lock import locked
for name in ("numpy", "protobuf"):
    fetch(locked()[name], print)
"""
INFLATE_IN_PIECES = """
import sys
from importlib import import_module
zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
state = zstd.ZstdDecompressor()
print(state.decompress(zstd.compress(b"abcd") + b"!", 3), state.decompress(b""), state.unused_data)
"""


def run(*command, input=None, **variables):
    environment = os.environ | variables
    return subprocess.run(
        command, cwd=ROOT, env=environment, input=input, capture_output=True, text=True
    )


def succeed(*command, **options):
    done = run(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def resolve(*options, beside=""):
    """Choose versions of our dependencies, and of `beside`, for the oldest Python."""
    wanted = "\n".join([*PROJECT["dependencies"], beside])
    compile = ("pip", "compile", "-", "--python-version=3.11", "--no-header", "--no-annotate")
    return run(*UV[:-1], *compile, *options, input=wanted)


def test_the_lower_bounds_can_be_installed_together():
    chosen = dict(line.split("==") for line in resolve(*LOWEST).stdout.split())
    for requirement in map(Requirement, PROJECT["dependencies"]):
        [bound] = (each.version for each in requirement.specifier if each.operator == ">=")
        assert Version(chosen[canonicalize_name(requirement.name)]) == Version(bound), requirement


@pytest.fixture(scope="module")
def oldest(tmp_path_factory):
    """A Python with the oldest dependencies that it has wheels for, and this checkout."""
    folder = tmp_path_factory.mktemp("oldest")
    succeed(*UV, "venv", "--python", sys.executable, folder)
    install = (*UV, "pip", "install", "--python", folder)
    succeed(*install, *LOWEST, "--requirements", "pyproject.toml")
    succeed(*install, "--no-deps", "--editable", ".")
    succeed(*install, "--constraints", ".ci/constraints.txt", "pillow", "playwright")
    succeed(*install, "pytest")
    return folder / ("Scripts" if os.name == "nt" else "bin") / "python"


def test_the_oldest_versions_keep_every_promise_of_the_release(oldest):
    promises = ("tests/release", "--confcutdir=tests/release", "-p", "no:cacheprovider")
    assert " passed" in succeed(oldest, "-m", "pytest", "--quiet", *promises)


def test_the_base_install_has_nothing_of_the_extras(oldest):
    installed = succeed(*UV[:-1], "pip", "freeze", "--python", oldest).lower()
    assert "numpy==" in installed
    assert not re.search(
        "fsspec|s3fs|boto|aiohttp|dask|distributed", installed.replace(str(ROOT).lower(), "")
    )
    refusal = run(oldest, "-m", "wirebook", "inspect", "memory://a")
    assert (refusal.returncode, "'.[remote]'" in refusal.stderr) == (1, True)


def test_the_oldest_compiler_reads_edition_2024(oldest, tmp_path):
    schema = tmp_path / "new.proto"
    schema.write_text('edition = "2024";\nexport message Order { int32 id = 1; }\n')
    decode = ("decode", "-", "--schemas", schema, "--as", "Order")
    assert succeed(oldest, "-m", "wirebook", *decode, input="\x08\x00").strip() == '{"id":0}'


def test_the_oldest_zstd_inflates_in_pieces(oldest):
    assert succeed(oldest, "-c", INFLATE_IN_PIECES).split() == ["b'abc'", "b'd'", "b'!'"]


def test_the_oldest_pip_fetches_the_browsers_wheels(oldest, tmp_path):
    succeed(oldest, "-c", FETCH_WHEELS, WIREBOOK_CACHE=str(tmp_path))
    assert len(list(tmp_path.rglob("*.whl"))) == 2


def test_tensorflow_shares_an_environment_from_2_20():
    assert "tensorflow==2.20." in resolve(beside="tensorflow==2.20.*").stdout
    assert "unsatisfiable" in resolve(beside="tensorflow>=2,<2.20.0.dev0").stderr
