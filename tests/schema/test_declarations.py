"""A declaration that does not suit the schemas fails the build, with its line."""

from pathlib import Path

import pytest

from support.declared import FOLDER
from support.protos import mistakes
from wirebook.schema.descriptors import descriptors_of
from wirebook.schema.formats.reading import apply_formats
from wirebook.schema.sources import find_sources
from wirebook_explorer.linker.link import link

FORMAT = '[[format]]\nid = "p"\nmessage = "prof.Profile"\n'
NAME, PAYLOAD = '[refers]\n"prof.Function.name" = ', '[holds]\n"prof.Packet.payload" = '


@pytest.fixture(scope="module")
def descriptors():
    return descriptors_of(find_sources(FOLDER, ()))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('[refers]\n"prof.Function.nam" = "prof.Profile.strings"', "prof.Function.name"),
        (NAME + '"prof.Profile.string"', "prof.Profile.strings"),
        (NAME + '"prof.Profile.started"', "leads into a repeated field or a map"),
        (NAME + '"prof.Sample.stack"', "never inside prof.Sample"),
        (NAME + '"prof.Profile.thread_of"', "cannot match"),
        (NAME + '{ to = "prof.Profile.functions", key = "di" }', 'has no field "di"'),
        (NAME + '{ to = "prof.Profile.strings", key = "id" }', '"key" names a field'),
        (NAME + '{ to = "prof.Profile.strings", none = "x" }', '"none" is wrong'),
        (NAME + '{ to = "prof.Profile.strings", kye = "id" }', 'unknown setting "kye"'),
        (NAME + "{}", 'needs "to"'),
        (
            '[refers]\n"prof.Thread.name" = "prof.Profile.strings"',
            "position in a list is an integer",
        ),
        (PAYLOAD + '{ by = "prt", cases = { RAW = "prof.Sample" } }', 'no field "prt"'),
        (PAYLOAD + '{ by = "port", cases = { RAWW = "prof.Sample" } }', 'no value "RAWW"'),
        (PAYLOAD + '{ by = "port", cases = { RAW = "prof.Sampl" } }', 'no message "prof.Sampl"'),
        (PAYLOAD + '{ by = "payload", cases = { a = "prof.Sample" } }', "chosen by one enum"),
        (PAYLOAD + '{ by = "port" }', "at least one value"),
        ('[shows]\n"prof.Profile.started" = "time"', "time-UNIT"),
        ('[shows]\n"prof.Thread.name" = "size"', "prof.Thread.name is string"),
        ('[shows]\n"prof.Sample.spent" = { scale = 0 }', "other than 0"),
        (NAME + '"prof.Profile.strings"\n[shows]\n"prof.Function.name" = "hex"', "declared twice"),
        ('[labels]\n"prof.Function" = "{nmae}"', 'no field "nmae"'),
        ('[labels]\n"prof.Function" = "{name"', "the label is wrong"),
        ('[labels]\n"prof.Function" = "{id.x}"', "no fields of its own"),
        ('[labels]\n"prof.Functio" = "{id}"', "no message"),
        (FORMAT + 'signature = "5G"', "pairs of hex digits"),
        (FORMAT + 'layers = ["gzipp"]', "No layer is called 'gzipp'"),
        (FORMAT + 'layers = ["tfrecord"]', "container"),
        (FORMAT + 'rules = [{ field = "prof.Profile.started", first = 1 }]', "needs a repeated"),
        (FORMAT + 'rules = [{ field = "prof.Profile.strings", first = 1 }]', "1 is no value of"),
    ],
)
def test_a_wrong_declaration_is_located(write, descriptors, text, expected):
    write({"formats.toml": text})
    [mistake] = mistakes(apply_formats, Path("formats.toml"), link(descriptors))
    assert mistake.startswith(f"formats.toml:{len(text.splitlines())}:")
    assert expected in mistake
