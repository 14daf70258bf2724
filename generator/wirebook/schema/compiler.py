"""Running protoc over a tree's files, and reporting its complaints against the originals."""

from __future__ import annotations

import os
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet

from wirebook.disk.files import shown
from wirebook.disk.names import portable_path
from wirebook.errors import BuildError, Diagnostic
from wirebook.schema.imports.gathering import SourceFile
from wirebook_explorer.linker.lexical import character_at

# protoc writes straight to the process's standard error, and aborts on some inputs, so it gets a
# process of its own. -P keeps the current folder off that process's import path.
_PROTOC = (
    *(sys.executable, "-P", "-c"),
    "import sys; from grpc_tools import protoc; sys.exit(protoc.main(sys.argv))",
)
_OPTIONS = (
    "-Itree",
    "--descriptor_set_in=precompiled",
    "-ocompiled",
    "--include_imports",
    "--include_source_info",
    "--retain_options",
)
_COMPLAINT = re.compile(r"(?:tree/)?(.+?):(?:(\d+):(\d+):)? (.*)")
_FAILED_IMPORT = re.compile(r'Import ".*" was not found or had errors')
_CLASH = "is already defined in file"
_UNDEFINED = re.compile(r'" (is not defined|unknown)')
_MOST_RUNS = 10


def compile_files(
    files: dict[str, SourceFile], includes: Sequence[Path] = ()
) -> list[FileDescriptorProto]:
    """Descriptors with their comments, each after the files that it imports."""
    with TemporaryDirectory(prefix="wirebook-") as folder:
        stage = Path(folder)
        copies = _stage(files, stage)
        mistakes: dict[Diagnostic, None] = {}
        remaining = list(files)
        # protoc stops at the first broken file, so it is run again on those that do not need it.
        for _ in range(_MOST_RUNS):
            if (
                output := _run(stage, {name: copies[name] for name in remaining}, includes)
            ) is None:
                break
            complaints = _complaints(output, files)
            mistakes |= dict.fromkeys(_mistakes(complaints, files) or [_failure(output)])
            broken = _with_importers({complaint[1] for complaint in complaints}, files)
            remaining = [name for name in remaining if name not in broken]
            if not complaints or not remaining:
                break
        if mistakes:
            raise BuildError(mistakes)
        return list(FileDescriptorSet.FromString((stage / "compiled").read_bytes()).file)


def _stage(files: dict[str, SourceFile], stage: Path) -> dict[str, str]:
    """Write what protoc reads, and return the argument that names each file, by import path."""
    (stage / "tree").mkdir()
    precompiled, copies = FileDescriptorSet(), {}
    for number, (name, file) in enumerate(files.items()):
        if file.descriptor is not None:
            precompiled.file.add().ParseFromString(file.descriptor)
            copies[name] = name
        else:
            copies[name] = _staged_path(name, number)
            (stage / copies[name]).parent.mkdir(parents=True, exist_ok=True)
            (stage / copies[name]).write_bytes(file.text_to_compile().encode())
    (stage / "precompiled").write_bytes(precompiled.SerializeToString())
    return copies


def _staged_path(name: str, number: int) -> str:
    """Where protoc reads the copy of a file: at its import path, unless Windows forbids that."""
    can_be_mapped = "=" not in name and os.pathsep not in name
    if portable_path(name) != name and can_be_mapped:
        return f"renamed/{number}.proto"
    return f"tree/{name}"


def _run(stage: Path, copies: dict[str, str], includes: Sequence[Path]) -> str | None:
    """None if the files compile, or else what protoc printed, with each file's import path.

    `copies` holds the staged path of each file, by its import path.
    """
    renamed = {copy: name for name, copy in copies.items() if copy.startswith("renamed/")}
    mappings = (f"-I{name}={copy}" for copy, name in renamed.items())
    elsewhere = (f"-I{folder}" for folder in includes)
    arguments = "\n".join((*mappings, *_OPTIONS, *elsewhere, *copies.values()))
    (stage / "arguments").write_bytes(os.fsencode(arguments))
    run = subprocess.run([*_PROTOC, "@arguments"], cwd=stage, capture_output=True, check=False)
    if not run.returncode:
        return None
    output = run.stderr.decode(errors="replace")
    for copy, name in renamed.items():
        output = output.replace(f"{copy}:", f"{name}:")
    return output


def _with_importers(names: set[str], files: dict[str, SourceFile]) -> set[str]:
    while more := {
        name
        for name, file in files.items()
        if name not in names and any(target.name in names for _, target in file.imports)
    }:
        names = names | more
    return names


def _complaints(output: str, files: dict[str, SourceFile]) -> list[re.Match[str]]:
    matches = filter(None, map(_COMPLAINT.fullmatch, output.splitlines()))
    return [match for match in matches if match[1] in files and not match[4].startswith("warning")]


def _mistakes(complaints: list[re.Match[str]], files: dict[str, SourceFile]) -> list[Diagnostic]:
    """A file whose import failed goes on to complain of every type that it wanted from there."""
    errors = [match for match in complaints if not _FAILED_IMPORT.match(match[4])]
    bystanders = {match[1] for match in complaints if _FAILED_IMPORT.match(match[4])}
    causes = [match for match in errors if match[1] not in bystanders] or errors or complaints
    # A second copy of a file clashes on every name in it, and once is enough to say so.
    clashes = {match[1]: match for match in causes if _CLASH in match[4]}
    causes = [match for match in causes if clashes.get(match[1], match) is match]
    return [_located(match, files[match[1]]) for match in causes]


def _failure(output: str) -> Diagnostic:
    return Diagnostic(f"the schema compiler failed: {output.strip() or 'it gave no reason'}")


def _located(complaint: re.Match[str], file: SourceFile) -> Diagnostic:
    _, line, column, message = complaint.groups()
    if _CLASH in message:
        message += " If these are two versions of one schema, give Wirebook only one of them."
    empty = [one for _, one in file.imports if one.has_source and not one.text.strip()]
    if empty and _UNDEFINED.search(message):
        message += f" The imported file {shown(empty[0].path)} is empty."
    if line is None:
        return Diagnostic(message, shown(file.path))
    text = "".join(file.text.split("\n")[int(line) - 1 : int(line)])
    index = character_at(text, int(column) - 1)
    if not (character := text[index : index + 1]).isascii():
        message = (
            f"the character {character!r} (U+{ord(character):04X}) "
            "is allowed only in comments and strings"
        )
    return Diagnostic(message, shown(file.path), int(line), index + 1)
