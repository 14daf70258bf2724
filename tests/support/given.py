"""Giving schemas to the linker as the explorer does, and comparing models."""

import json
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from wirebook.assets import drivers, front_end
from wirebook.disk.locations import web_sources
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.linker.given import link_given
from wirebook_explorer.schema import serialization

_SCRIPT = """
import { json } from "node:stream/consumers";
import { parseProtos } from "./schemas/parse.js";
console.log(JSON.stringify(await parseProtos(await json(process.stdin))));
"""
_ASK_WORKER = """([source, given]) => new Promise((resolve, reject) => {
  const blob = new Blob([source], { type: "text/javascript" });
  const worker = new Worker(URL.createObjectURL(blob), { type: "module" });
  worker.onmessage = ({ data }) => (data.error ? reject(new Error(data.error)) : resolve(data));
  worker.postMessage(given);
})"""
_LINK = """
import json
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.linker.given import link_given
from wirebook_explorer.schema import official, serialization

linked = finish(link_given(json.loads(parsed)))
official.descriptor_pool(linked.schema)
json.dumps([serialization.dumps(linked.schema), [str(one) for one in linked.problems]])
"""


def texts_in(folder, prefix=""):
    """Every `.proto` file under a folder, by its path there."""
    paths = sorted(Path(folder).rglob("*.proto"))
    return {prefix + path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in paths}


def parsed(texts):
    """What the explorer's own module makes of texts by name, run in Node.js."""
    files = {
        "package.json": b'{"type": "module"}',
        "main.js": _SCRIPT.encode(),
        "schemas/parse.js": (web_sources() / "schemas/parse.js").read_bytes(),
        "vendor/protobuf.js": front_end.library("protobufjs", "dist/protobuf.js", print),
    }
    given = json.dumps(_named(texts)).encode()
    with TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_bytes(content)
        command = [drivers.recent_node(), "main.js"]
        return json.loads(subprocess.check_output(command, input=given, cwd=folder))


def linked(texts=(), sets=()):
    return finish(link_given(parsed(texts) if texts else [], dict(sets)))


def facts(schema, reference):
    """All that the model stores of the reference's own files, and of what they hold."""
    own = {name for name, file in reference.files.items() if not file.is_dependency}
    stored = json.loads(serialization.dumps(schema))
    return {
        f"{kind} {name}": stored[kind][name]
        for kind in ("files", "messages", "enums", "extensions", "services")
        for name, definition in getattr(schema, kind).items()
        if getattr(definition, "file", name) in own
    }


def linked_in_browser(page, site_folder, site_url, texts):
    """The schema and the problems' messages, from a built site's modules and wheels."""
    [modules] = site_folder.glob("assets/explorer-*")
    [manifest] = site_folder.glob("assets/manifest-*.json")
    page.goto(f"{site_url}explorer/")
    given = {
        "modules": f"{site_url}assets/{modules.name}/",
        "manifestUrl": f"{site_url}assets/{manifest.name}",
        "files": _named(texts),
        "python": _LINK,
    }
    worker = Path(__file__).with_name("given_worker.js").read_text()
    model, problems = json.loads(page.evaluate(_ASK_WORKER, [worker, given]))
    return serialization.loads(model, b""), problems


def _named(texts):
    return [{"name": name, "text": text} for name, text in texts.items()]
