"""Schema trees for tests: tiny ones written on the spot, and real ones from installed packages."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from wirebook.errors import BuildError
from wirebook.schema.imports.gathering import well_known_folder

EVERYTHING = Path(__file__).parents[1] / "fixtures" / "everything"
AWKWARD_TEXT = EVERYTHING.with_name("awkward_text")
PROTO3 = 'syntax = "proto3";\n'


def googleapis():
    """The `google` folder of googleapis-common-protos."""
    return Path(find_spec("google.api.http_pb2").origin).parents[1]


def write(folder, files):
    """Text for a `.proto` file is proto3 unless it says otherwise; bytes are left alone."""
    for name, content in files.items():
        if isinstance(content, str):
            is_bare = "syntax =" not in content and "edition =" not in content
            content = (PROTO3 * (is_bare and name.lower().endswith(".proto")) + content).encode()
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return folder


def protoc(output, roots, names, *options):
    """A descriptor set made by protoc alone, with none of Wirebook's handling."""
    includes = [f"-I{root}" for root in (*roots, well_known_folder())]
    command = [sys.executable, "-m", "grpc_tools.protoc", *includes, f"-o{output}", *options]
    subprocess.run([*command, *names], check=True, capture_output=True, cwd=output.parent)
    return FileDescriptorSet.FromString(output.read_bytes())


def mistakes(function, *arguments):
    with pytest.raises(BuildError) as caught:
        function(*arguments)
    return [str(diagnostic) for diagnostic in caught.value.diagnostics]
