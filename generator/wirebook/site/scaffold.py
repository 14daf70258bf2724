"""`wirebook init`: a small site that builds, from the templates in `starter/`."""

from __future__ import annotations

import json
import os
import re
import shlex
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit

import jinja2

from wirebook import schema as schemas
from wirebook.disk.files import shown
from wirebook.disk.names import portable_path
from wirebook.errors import BuildError, Diagnostic
from wirebook.schema.imports import is_import_path, proto_files
from wirebook.site.page import slug
from wirebook_explorer.schema.model import VARINT, Field, Message, Schema

WORKFLOW = ".github/workflows/pages.yml"

_EXAMPLE = 'station: "EGLL"\nreadings { hour: 6 temperature: 8.5 }'


def create_site(folder: Path, proto: Path | None) -> list[str]:
    """Write the new files and return their paths within `folder`. No file is ever overwritten.

    The site describes `proto`, or else the `.proto` files in `folder`, or else an example.
    """
    proto = proto or _schemas_in(folder)
    schema = schemas.load(proto) if proto else None
    within = folder.resolve().relative_to(repository_of(folder)).as_posix()
    starters = _Starters(
        title=folder.resolve().name,
        schemas=proto and Path(os.path.relpath(proto.resolve(), folder.resolve())).as_posix(),
        install_url=_install_url(),
        build_command=shlex.join(["wirebook", "build", within, "-o", "_site"]),
    )
    has_formats = bool(schema and schemas.locate(proto).formats)
    files = {
        "wirebook.toml": starters.render("wirebook.toml", has_formats=has_formats),
        "pages/index.md": starters.render("index.md"),
        WORKFLOW: starters.render("pages.yml"),
    }
    if schema and has_formats:
        files |= _pages_of_declared_formats(schema, starters)
    else:
        files |= _first_format(schema, starters)
    _write(folder, files)
    return sorted(files)


class _Starters:
    """The templates in `starter/`, with the values that they all may use."""

    def __init__(self, **values: object) -> None:
        self._environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(Path(__file__).parent / "starter"),
            trim_blocks=True,
            keep_trailing_newline=True,
        )
        self._environment.filters["quoted"] = lambda text: json.dumps(text, ensure_ascii=False)
        self._environment.globals.update(values)

    def render(self, starter: str, /, **values: object) -> str:
        return self._environment.get_template(f"{starter}.jinja").render(values)


def _schemas_in(folder: Path) -> Path | None:
    """Where `folder` keeps its `.proto` files, if it has any."""
    if not (found := proto_files(folder)):
        return None
    usual = folder / "schemas"
    return usual if all(path.is_relative_to(usual.absolute()) for path in found) else folder


def _pages_of_declared_formats(schema: Schema, starters: _Starters) -> dict[str, str]:
    """The pages that the schemas' own formats.toml names. The site needs them to build."""
    return {
        f"pages/{one.page.removesuffix('.md')}.md": starters.render("declared.md", format=one)
        for one in schema.formats.values()
        if one.page and is_import_path(one.page)
    }


def _first_format(schema: Schema | None, starters: _Starters) -> dict[str, str]:
    """A format and its page: for the likeliest message of `schema`, or for an example's."""
    root = _likeliest_root(schema) if schema else None
    message = root.full_name if root else "weather.Report"
    name = message.rpartition(".")[2]
    format_id = slug(re.sub(r"(?<=[a-z\d])(?=[A-Z])", "-", name))
    if format_id in ("protobuf", "unknown", "index") or portable_path(format_id) != format_id:
        format_id += "-file"
    chosen = {
        "formats.toml" if schema else "schemas/formats.toml": "formats.toml",
        f"pages/formats/{format_id}.md": "format.md",
    }
    if not schema:
        chosen["schemas/weather/report.proto"] = "report.proto"
        chosen |= {f"samples/{each}": each for each in ("samples.toml", "report.txtpb")}
    example = _example(root) if root else _EXAMPLE
    return {
        path: starters.render(starter, id=format_id, name=name, message=message, example=example)
        for path, starter in chosen.items()
    }


def repository_of(folder: Path) -> Path:
    """The root of the Git repository around `folder`, or the folder itself outside one."""
    place = folder.resolve()
    return next((one for one in (place, *place.parents) if (one / ".git").exists()), place)


def _write(folder: Path, files: dict[str, str]) -> None:
    if taken := [folder / path for path in files if os.path.lexists(folder / path)]:
        reason = "already exists, so nothing was written"
        raise BuildError(Diagnostic(reason, shown(path)) for path in taken)
    try:
        for path, text in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(text.encode())
    except OSError as error:
        raise BuildError(f"could not write {error.filename}: {error.strerror}") from None


def _likeliest_root(schema: Schema) -> Message:
    """The largest of the messages that no other holds."""
    own = [one for one in schema.messages.values() if not schema.files[one.file].is_dependency]
    if not own:
        raise BuildError("these schemas define no message, so there is no format to describe")
    held = {member.message for one in own for member in one.fields if member.message is not one}
    return max(own, key=lambda one: (one not in held, len(one.fields)))


def _example(message: Message) -> str:
    simple = [one for one in message.fields if not one.oneof and _value(one)]
    return "\n".join(f"{one.name}: {_value(one)}" for one in simple[:3])


def _value(member: Field) -> str | None:
    if member.enum:
        return member.enum.values[-1].name
    by_kind = {"string": '"example"', "bool": "true", "float": "1.5", "double": "1.5"}
    return by_kind.get(member.kind, "150" if member.element_wire_type == VARINT else None)


def _install_url() -> str | None:
    """Where this Wirebook was installed from, if CI could fetch it too and no secret shows."""
    try:
        origin = json.loads(metadata.distribution("wirebook").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return None
    url = urlsplit(origin.get("url", ""))
    if url.scheme != "https" or url.username or url.query:
        return None
    vcs = origin.get("vcs_info")
    return f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}" if vcs else str(origin["url"])
