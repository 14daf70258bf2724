"""A format's signature, its declared layers, and a rule on a list's first element."""

import gzip
import struct

import pytest

import wirebook.schema
from support import declared
from support.declared import PROFILE, encoded
from support.documents import analysed, opened

RULE = 'rules = [{ field = "prof.Profile.strings", first = "" }]'


def with_settings(tmp_path, settings):
    return wirebook.schema.load(declared.edited(tmp_path / "schemas", (RULE, settings)))


def reading(data, schema, **choices):
    document = analysed(data, schema=schema, **choices)
    return document.file.format_id, document.file.layers, [p.code for p in document.problems]


@pytest.mark.parametrize("samples", [0, 30_000])
def test_the_first_element_decides_however_late_it_comes(samples):
    before = encoded("samples { stack: [9] thread: 5 }") * samples
    formats = [
        opened(before + encoded(text), schema=declared.schema()).file.format_id
        for text in (PROFILE, PROFILE.replace('["", ', '["x", '), PROFILE.partition("strings")[0])
    ]
    assert formats == ["profile", "protobuf", "protobuf"]


def test_a_signature_comes_before_the_message(tmp_path):
    schema, data = with_settings(tmp_path, 'signature = "50 52 4F 46"'), encoded()
    assert reading(b"PROF" + data, schema) == ("profile", ["signature"], [])
    assert reading(gzip.compress(b"PROF" + data), schema)[:2] == ("profile", ["gzip", "signature"])
    assert reading(b"PROF" + gzip.compress(data), schema)[:2] == ("profile", ["signature", "gzip"])
    assert reading(b"PROF" + gzip.compress(data), schema, layers="signature,gzip")[0] == "profile"
    assert reading(data, schema)[0] == "protobuf"
    assert reading(b"PROX" + data, schema)[0] != "profile"
    assert reading(PROFILE.encode(), schema)[:2] == ("profile", ["text"])


def test_a_signature_can_be_the_messages_own_first_bytes(tmp_path):
    data = encoded()
    schema = with_settings(tmp_path, f'signature = "{data[:4].hex()}"')
    assert reading(data, schema) == ("profile", [], [])
    assert reading(encoded("samples { thread: 5 }") + data, schema)[0] == "protobuf"


def test_a_signature_is_not_taken_off_another_formats_file(tmp_path):
    schema = with_settings(tmp_path, 'signature = "0801"')
    assert reading(b"\x08\x01\x78\x02\x78\x03", schema) == ("protobuf", [], [])


def test_declared_layers_are_tried_where_nothing_suggests_them(tmp_path):
    data = encoded()
    padded = struct.pack("<I", 0) * 8 + struct.pack("<I", len(data)) + data
    assert reading(padded, declared.schema())[0] != "profile"
    schema = with_settings(tmp_path, f'{RULE}\nlayers = ["fixed32le"]')
    assert reading(padded, schema) == ("profile", ["fixed32le"], [])
    assert reading(data, schema) == ("profile", [], [])
    assert reading(b"\x78\x02", schema) == ("protobuf", [], [])


def test_declared_layers_part_two_formats_of_one_message(tmp_path):
    packed = '[[format]]\nid = "packed"\nmessage = "prof.Profile"\nlayers = ["gzip"]'
    file = opened(gzip.compress(encoded()), schema=with_settings(tmp_path, packed)).file
    assert (file.format_id, file.rivals) == ("packed", [])
