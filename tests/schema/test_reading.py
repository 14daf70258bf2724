import codecs
from pathlib import Path

import pytest

from support.protos import mistakes
from wirebook.disk.files import read_text

TEXT = "café\n日本語\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF8 * 2, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (codecs.BOM_UTF32_LE, "utf-32-le"),
        (b"", "utf-16-le"),
        (b"", "utf-16-be"),
        (b"", "utf-32-le"),
        (b"", "utf-32-be"),
    ],
)
def test_every_way_of_saving_reads_the_same(write, mark, encoding, newline):
    write({"a": mark + TEXT.replace("\n", newline).encode(encoding)})
    assert read_text(Path("a")) == TEXT


@pytest.mark.parametrize("mark", [b"", codecs.BOM_UTF8])
def test_a_legacy_encoding_is_located(write, mark):
    write({"a": mark + "one\r\ncafé".encode("cp1252")})
    assert mistakes(read_text, Path("a")) == [
        "a:2:4: byte 0xE9 is not valid UTF-8; save the file as UTF-8"
    ]


def test_a_cut_off_utf_16_file_is_located(write):
    write({"a": "one\ntwo".encode("utf-16")[:-1]})
    [mistake] = mistakes(read_text, Path("a"))
    assert mistake.startswith("a:2:3: byte 0x6F is not valid UTF-16")


def test_a_missing_file_is_named():
    assert mistakes(read_text, Path("a")) == ["a: cannot be read: no such file or directory"]
