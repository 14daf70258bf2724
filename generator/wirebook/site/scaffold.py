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
from wirebook.errors import BuildError, Diagnostic
from wirebook.site.page import slug
from wirebook_explorer.schema.model import VARINT, Field, Message, Schema

WORKFLOW = ".github/workflows/pages.yml"

_EXAMPLE = 'station: "EGLL"\nreadings { hour: 6 temperature: 8.5 }'


def create_site(folder: Path, proto: Path | None) -> list[str]:
    """Write the new files and return their paths within `folder`. No file is ever overwritten."""
    root = _likeliest_root(schemas.load(proto)) if proto else None
    message = root.full_name if root else "weather.Report"
    name = message.rpartition(".")[2]
    format_id = slug(re.sub(r"(?<=[a-z\d])(?=[A-Z])", "-", name))
    format_id += "-file" * (format_id in ("protobuf", "unknown", "index"))
    starters = {
        "wirebook.toml": "wirebook.toml",
        "formats.toml" if proto else "schemas/formats.toml": "formats.toml",
        "pages/index.md": "index.md",
        f"pages/formats/{format_id}.md": "format.md",
        WORKFLOW: "pages.yml",
    }
    if not proto:
        starters["schemas/weather/report.proto"] = "report.proto"
        starters |= {f"samples/{each}": each for each in ("samples.toml", "report.txtpb")}
    within = folder.resolve().relative_to(repository_of(folder)).as_posix()
    values = {
        "title": folder.resolve().name,
        "schemas": proto and Path(os.path.relpath(proto.resolve(), folder.resolve())).as_posix(),
        "id": format_id,
        "name": name,
        "message": message,
        "example": _example(root) if root else _EXAMPLE,
        "install_url": _install_url(),
        "build_command": shlex.join(["wirebook", "build", within, "-o", "_site"]),
    }
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "starter"),
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["quoted"] = lambda text: json.dumps(text, ensure_ascii=False)
    templates = {path: environment.get_template(f"{one}.jinja") for path, one in starters.items()}
    _write(folder, {path: template.render(values) for path, template in templates.items()})
    return sorted(starters)


def repository_of(folder: Path) -> Path:
    """The root of the Git repository around `folder`, or the folder itself outside one."""
    place = folder.resolve()
    return next((one for one in (place, *place.parents) if (one / ".git").exists()), place)


def _write(folder: Path, files: dict[str, str]) -> None:
    if taken := [folder / path for path in files if (folder / path).exists()]:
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
