"""Which of a site's files use old names, and what each would hold with the new ones."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from wirebook.disk import settings
from wirebook.disk.files import is_file, read_bytes, read_text
from wirebook.disk.toml_lines import spelt_strings
from wirebook.schema import locate
from wirebook.schema.sources import SITE_SETTINGS
from wirebook.site.config import read_config
from wirebook.site.project import files_under
from wirebook.site.renaming.formats_file import FormatsFile
from wirebook.site.renaming.names import Renames, edited
from wirebook.site.renaming.pages import PageText, rewritten_comments
from wirebook.site.renaming.text_format import TextSources

_LINE_END = re.compile(r"(\r\n|\r|\n)")


@dataclass(frozen=True, slots=True)
class Rewrite:
    path: Path
    lines: list[tuple[int, str, str]]
    """Each line that changes: its number, and its text before and after."""
    content: bytes
    """The whole file afterwards, in the encoding and with the line ends that it has."""


def plan_rewrites(
    source: Path, renames: Renames, protos: Mapping[Path, str], planned: Mapping[Path, str]
) -> list[Rewrite]:
    """A rewrite for each file of the site that uses an old name. Changes nothing on disk.

    `protos` gives the package of each of its `.proto` files, and `planned` the text of those
    that are about to be written, which counts instead of what is on disk.
    """
    texts = dict(_site_texts(source, renames))
    for path, package in protos.items():
        texts[path] = rewritten_comments(planned.get(path) or read_text(path), package, renames)
    found = (_rewrite(path, text, planned.get(path)) for path, text in sorted(texts.items()))
    return [rewrite for rewrite in found if rewrite.lines]


def _site_texts(source: Path, renames: Renames) -> Iterator[tuple[Path, str]]:
    """Each file that can hold names, with its new text."""
    config, root_messages = read_config(source), {}
    if path := locate(source).formats:
        formats = FormatsFile(_valid_toml(path), renames)
        root_messages = formats.root_messages()
        yield path, formats.rewritten()
    if config.folder:
        path = config.folder.absolute() / SITE_SETTINGS
        yield path, _with_new_values(read_text(path), "hide", renames)
    folder = config.subfolder("samples")
    sources = TextSources(renames, folder)
    if folder and is_file(listing := folder.absolute() / "samples.toml"):
        yield listing, _samples_file(listing, root_messages, renames, sources)
    pages = {
        path: PageText(read_text(path), renames, sources)
        for path in files_under(config.subfolder("pages")).values()
        if path.suffix.lower() == ".md"
    }
    yield from ((path, page.rewritten()) for path, page in pages.items())
    yield from ((path, sources.rewritten(read_text(path))) for path in sources.files_read)


def _samples_file(
    path: Path, root_messages: Mapping[str, str], renames: Renames, sources: TextSources
) -> str:
    """The new text of `samples.toml`. The sources that it names are traced on the way."""
    for sample in settings.read(path).tables("sample"):
        usual = root_messages.get(sample.text("format", ""), "")
        for file in sample.tables("files"):
            if not file.flag("copy"):
                sources.trace_file(file.text("source", ""), file.text("message", usual))
    return _with_new_values(read_text(path), "message", renames)


def _with_new_values(toml: str, key: str, renames: Renames) -> str:
    """For a file in which the settings called `key` are full names, or lists of them."""
    names = (one for one in spelt_strings(toml) if key in one.path[-2:] and not one.is_key)
    return edited(toml, ((one.start, one.end, renames.current(one.text)) for one in names))


def _valid_toml(path: Path) -> str:
    settings.read(path)  # Raises BuildError, with the line, if it is not.
    return read_text(path)


def _rewrite(path: Path, new: str, planned: str | None) -> Rewrite:
    pairs = zip((planned or read_text(path)).split("\n"), new.split("\n"), strict=True)
    lines = [(number, was, now) for number, (was, now) in enumerate(pairs, 1) if was != now]
    data = planned.encode() if planned else read_bytes(path)
    encoding = json.detect_encoding(data)
    pieces = _LINE_END.split(data.decode(encoding))  # Lines, and their ends between them.
    for number, was, now in lines:
        pieces[2 * (number - 1)] = pieces[2 * (number - 1)].replace(was, now)
    return Rewrite(path, lines, "".join(pieces).encode(encoding))
