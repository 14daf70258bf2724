"""Sound messages of schemas that the built-in site lacks are never its damaged files."""

from random import Random

import wirebook.schema
from support import protos
from support.documents import analysed, builtin_schema, official
from support.random_messages import fill

MESSAGES = 2000


def test_none_is_damaged_and_hardly_any_gets_a_format():
    schema, random = wirebook.schema.load(protos.googleapis()), Random(13)
    names = [name for name, type in schema.messages.items() if type.fields and not type.map_entry]
    ours = {name for format in builtin_schema().formats.values() for name in format.messages}
    names = [name for name in names if name not in ours]
    named, count = [], 0
    while count < MESSAGES:
        name = random.choice(names)
        data = fill(official(name, schema)(), random, share=0.9, depth=2).SerializeToString()
        if data:
            document, count = analysed({"message.pb": data}), count + 1
            assert [p for p in document.problems if p.severity == "error"] == [], (name, data)
            assert document.file.layers == [], (name, data)
            named += [name] * (document.file.format_id != "protobuf")
    assert len(named) <= 0.002 * MESSAGES, named
