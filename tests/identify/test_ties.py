"""Between equal readings, the file's name decides, then the page, and then the user."""

import pytest

import wirebook.schema
from support.command_line import run
from support.protos import write
from support.sessions import Page
from support.wire import sized, varint

PETS = """package pets;
message Cat { string name = 1; int64 lives = 2; }
message Fish { string kind = 1; int64 depth = 2; }
message Owl { string name = 4; }"""
DATA = sized(1, "Rex") + varint(2, 9)


@pytest.fixture(scope="module")
def pets(tmp_path_factory):
    return write(tmp_path_factory.mktemp("pets"), {"pets.proto": PETS})


def test_decode_asks_only_if_the_output_would_differ(pets):
    asked = run("decode", "-", "--schemas", pets, input=DATA)
    assert (asked.exit_code, asked.stdout) == (2, "")
    assert "pets.Cat and pets.Fish" in asked.stderr
    assert run("decode", "-", "--schemas", pets, "--to", "bytes", input=DATA).stdout_bytes == DATA


def test_the_files_name_decides(pets, tmp_path):
    (tmp_path / "my_fish_01.bin").write_bytes(DATA)
    assert '"depth"' in run("decode", tmp_path / "my_fish_01.bin", "--schemas", pets).stdout


@pytest.mark.parametrize(
    ("page", "message", "is_asked"),
    [
        ([], "pets.Cat", True),
        (["pets.Fish.depth", "pets.Cat", "pets.Fish"], "pets.Fish", False),
        (["", "pets.Fish"], "pets.Fish", False),
        (["pets.Owl", "pets.Cat", "pets.Fish"], "pets.Cat", True),
    ],
)
def test_the_page_decides_for_the_explorer(pets, page, message, is_asked):
    document = Page(DATA, schema=wirebook.schema.load(pets), page=page).document
    assert (document["message"], bool(document["rivals"])) == (message, is_asked)


def test_a_header_names_the_message(pets):
    text = '# proto-file: pets.proto\n# proto-message: Owl\nname: "Rex"\n'
    result = run("decode", "-", "--schemas", pets, "--to", "bytes", input=text)
    assert result.stdout_bytes == sized(4, "Rex")
