"""Each layer reads what it wrote, and is put back as it was after an edit."""

import base64
import gzip
import io
import struct
import zlib
from itertools import product

import pytest

from support.documents import analysed, builtin_schema, encode, opened
from wirebook_explorer.core.problems import ChoiceError, InputError
from wirebook_explorer.editing.draft import Draft
from wirebook_explorer.editing.wrapping import SeveralMessagesError, wrapped
from wirebook_explorer.identify.files import Located
from wirebook_explorer.identify.registry import LAYERS, layers_named

TYPE = "tensorflow.NodeDef"
NODES = [encode(TYPE, f'name: "{name}" op: "Add" input: "x?>~"') for name in ("one", "two", "ten")]
RENAMED = encode(TYPE, 'name: "a longer name" op: "Add" input: "x?>~"')
WRITTEN = [name for name, layer in LAYERS.items() if layer.is_written]


def legal_stacks():
    for names in [*product(WRITTEN), *product(WRITTEN, repeat=2)]:
        try:
            layers_named(names)
        except ChoiceError:
            continue
        if names[-1] != "lines":
            yield ",".join(names)


def messages_in(data, layers):
    document = analysed(data, TYPE, layers=layers)
    assert document.problems == []
    found = (each for each in document.file.messages() if isinstance(each, Located))
    return [each.source.read(each.start, each.end - each.start) for each in found]


def edited(data, path, text='"a longer name"', layers=None):
    draft = Draft(opened(data, TYPE, layers=layers).file)
    draft.change(path, text)
    saved = b"".join(draft.chunks())
    assert draft.source().read(0, 2**20) == saved
    return saved


def test_each_layer_and_each_legal_pair_reads_what_it_wrote_and_what_was_edited():
    type, stacks = builtin_schema().messages[TYPE], list(legal_stacks())
    for layers in stacks:
        try:
            messages, data = NODES, b"".join(wrapped(NODES, type, layers_named(layers)))
        except SeveralMessagesError:
            messages, data = NODES[:1], b"".join(wrapped(NODES[:1], type, layers_named(layers)))
        assert messages_in(data, layers) == messages, layers
        if len(messages) == 1:
            assert messages_in(edited(data, "name", layers=layers), layers) == [RENAMED], layers
            continue
        changed = edited(data, "[1].name", layers=layers)
        assert messages_in(changed, layers) == [NODES[0], RENAMED, NODES[2]], layers
        assert messages_in(edited(data, "[1]", None, layers), layers) == NODES[::2], layers
    assert len(stacks) > 200


def gzipped(data):
    buffer = io.BytesIO()
    with gzip.GzipFile("node.pb", "wb", 9, buffer, mtime=1_700_000_000) as file:
        file.write(data)
    return buffer.getvalue()


def call(data):
    packed = zlib.compress(data)
    return b"\1" + struct.pack(">I", len(packed)) + packed + b"\x80\0\0\0\x0fgrpc-status:0\r\n"


@pytest.mark.parametrize(
    "wrap",
    [
        gzipped,
        lambda data: zlib.compress(data, 1),
        lambda data: b"\0\0\0\x01\x2c\x02\x04" + data,
        lambda data: (
            b"k8s\0\x0a\x09\x0a\x02v1\x12\x03Pod\x12" + bytes([len(data)]) + data + b"\x1a\0"
        ),
        lambda data: b'"' + base64.urlsafe_b64encode(data) + b'"\r\n',
        lambda data: data.hex(" ").upper().encode("utf-16"),
        lambda data: f"new byte[] {{{str(list(data))[1:-1]}}};\n".encode(),
    ],
)
def test_a_layer_keeps_its_header_and_style(wrap):
    assert edited(wrap(NODES[0]), "name") == wrap(RENAMED)


def test_a_compressed_call_stays_compressed_and_keeps_its_trailers():
    assert edited(call(NODES[0]), "[0].name") == call(RENAMED)


def test_text_keeps_its_heading_and_is_refused_if_it_would_lose_a_comment():
    assert edited(b'# A node.\nname: "a"\n', "name") == b'# A node.\nname: "a longer name"\n'
    with pytest.raises(InputError, match="lose its comments"):
        edited(b'name: "a"  # Keep me.\n', "name")


def test_a_damaged_layer_is_not_made_to_look_whole():
    records = b"".join(wrapped(NODES * 5000, None, layers_named("gzip,tfrecord")))
    with pytest.raises(InputError, match="damaged"):
        edited(records[:-200], "[0].name")
