"""Decoding equals the official library's, and the tree accounts for every byte once."""

import gzip
import json
import struct
from random import Random

import pytest
from google.protobuf import json_format, text_format

import wirebook.schema
from support import shared
from support.command_line import run
from support.documents import builtin_schema, official, opened
from support.random_messages import fill
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.tree import root_item, walk
from wirebook_explorer.wire.protojson import to_json
from wirebook_explorer.wire.prototext import text_lines

WITH_SCHEMA = [row for row in shared.manifest() if row["expect_message"] not in ("-", "null")]


def official_messages(path, name):
    """Read without any of our code."""
    data, make = path.read_bytes(), official(name)
    if "text" in path.parts[-3:]:
        return [text_format.Parse(data, make())]
    if not {"events", "tfrecord"} & set(path.parts[-3:]):
        return [make.FromString(data)]
    data, messages, position = gzip.decompress(data) if path.suffix == ".gz" else data, [], 0
    while position < len(data):
        (length,) = struct.unpack_from("<Q", data, position)
        messages.append(make.FromString(data[position + 12 : position + 12 + length]))
        position += 16 + length
    return messages


def assert_runs_tile(file, lens=None):
    items = (item for _, item in walk(root_item(file, lens)) if item.source is file.source)
    runs = sorted(run[1:] for item in items for run in item.runs())
    assert [start for start, _ in runs] + [file.source.size] == [0] + [end for _, end in runs]


@pytest.mark.parametrize("row", WITH_SCHEMA, ids=lambda row: row["path"])
def test_corpus_decodes_as_the_official_library_does(corpus, row):
    path = corpus / row["path"]
    expected = official_messages(path, row["expect_message"])
    result = run("decode", path)
    assert result.exit_code == 0
    for line, message in zip(result.stdout.splitlines(), expected, strict=True):
        pool = message.DESCRIPTOR.file.pool
        try:
            assert json.loads(line) == json_format.MessageToDict(message, descriptor_pool=pool)
        except TypeError:  # The official printer gives up on an Any that it does not know.
            assert "Any holds" in result.stderr
            text = run("decode", path, "--to", "text").stdout
            again = text_format.Parse(text, type(message)(), descriptor_pool=pool)
            assert text_format.MessageToString(again, descriptor_pool=pool) == (
                text_format.MessageToString(message, descriptor_pool=pool)
            )


@pytest.mark.parametrize(
    "path", [row["path"] for row in shared.manifest() if int(row["bytes"]) < 100_000]
)
def test_corpus_runs_cover_every_byte_once(corpus, path):
    document = opened(corpus / path)
    finish(document.analyse())
    assert_runs_tile(document.file, document.lens)


@pytest.mark.parametrize("source", [None, shared.ROOT / "tests/fixtures/everything"])
def test_random_messages_of_every_type(source):
    schema = wirebook.schema.load(source) if source else builtin_schema()
    random = Random(1)
    for name, type in schema.messages.items():
        if type.map_entry or schema.files[type.file].is_dependency:
            continue
        for _ in range(3):
            make = official(name, schema)
            # Two messages joined are one merged message.
            data = b"".join(
                fill(make(), random, depth=2).SerializeToString()
                for _ in range(random.choice([1, 1, 2]))
            )
            message, file = make.FromString(data), opened(data, name, schema).file
            pool = message.DESCRIPTOR.file.pool
            assert to_json(file.root) == json_format.MessageToDict(message, descriptor_pool=pool)
            again = text_format.Parse(
                "\n".join(text_lines(file.root)), make(), descriptor_pool=pool
            )
            assert json_format.MessageToDict(again, descriptor_pool=pool) == to_json(file.root)
            assert_runs_tile(file)
