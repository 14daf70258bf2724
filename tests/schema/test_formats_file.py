from dataclasses import replace
from pathlib import Path

import pytest

from support import protos
from support.protos import mistakes
from wirebook.schema import load
from wirebook.schema.descriptors import descriptors_of
from wirebook.schema.formats.lens_needs import lens_mistakes
from wirebook.schema.formats.reading import apply_formats
from wirebook.schema.sources import find_sources
from wirebook_explorer.linker.link import link
from wirebook_explorer.schema.formats import Rule

PROTO = """package p;
enum Kind { TEXT = 0; NUMBER = 1; }
message Cell { int32 kind = 1; string text = 2; double number = 3; bytes inner = 4; }
message Row { repeated Cell cells = 1; }
"""
FORMAT = '[[format]]\nid = "row"\nmessage = "p.Row"\n'


@pytest.fixture(scope="module")
def descriptors(tmp_path_factory):
    folder = protos.write(tmp_path_factory.mktemp("formats"), {"p.proto": PROTO})
    return descriptors_of(find_sources(folder, ()))


@pytest.fixture
def complaints(write, descriptors):
    def of(text):
        write({"formats.toml": text})
        return mistakes(apply_formats, Path("formats.toml"), link(descriptors))

    return of


@pytest.mark.parametrize("place", ["site/formats.toml", "site/schemas/formats.toml"])
def test_formats_rules_and_holds_reach_the_model(write, place):
    rules = """rules = [
      { field = "p.Cell.kind", selects = { TEXT = "text", NUMBER = "number" } },
      { field = "p.Cell.number", minimum = 0, says = "is not negative." },
    ]
    [holds]
    "p.Cell.kind" = "p.Kind"
    p.Cell.inner = "p.Row"
    """
    write({"site/wirebook.toml": "", "site/schemas/p.proto": PROTO, place: FORMAT + rules})
    schema = load(Path("site"))
    assert schema.formats["row"].rules == [
        Rule(
            kind="selects",
            fields=["p.Cell.kind", "p.Cell.text", "p.Cell.number"],
            choices={"TEXT": "text", "NUMBER": "number"},
        ),
        Rule(kind="range", fields=["p.Cell.number"], minimum=0, says="is not negative"),
    ]
    assert schema.fields["p.Cell.kind"].held_enum is schema.enums["p.Kind"]
    assert schema.fields["p.Cell.inner"].held_message is schema.messages["p.Row"]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ('field = "p.Cell.txt", required = true', 'did you mean "p.Cell.text"?'),
        ('field = "Cell.text", required = true', 'did you mean "p.Cell.text"?'),
        ("required = true", 'a rule needs "field" or "fields"'),
        ('field = "p.Cell.text"', "a rule needs exactly one of"),
        ('field = "p.Cell.text", required = true, pattern = "a"', "not required and pattern"),
        ('field = "p.Cell.text", required = true, say = "a"', 'did you mean "says"?'),
        ('field = "p.Cell.text", pattern = "("', "not a regular expression"),
        ('field = "p.Cell.kind", pattern = "a"', "needs a string field, and p.Cell.kind is int32"),
        ('field = "p.Cell.text", maximum = 1', "needs a number field"),
        ('field = "p.Cell.kind", minimum = 2, maximum = 1', "the minimum is above the maximum"),
        ('field = "p.Cell.kind", listed = true', "needs an enum, or an integer in [holds]"),
        ('fields = ["p.Cell.kind", "p.Cell.number"], minimum = 1', "takes one field"),
        ('fields = ["p.Cell.text", "p.Row.cells"], required = true', "belong to one message"),
        ('field = "p.Row.cells", same_count = true', "two or more fields"),
        ('field = "p.Row.cells", check = "x"', "this format has none"),
    ],
)
def test_a_bad_rule_is_placed_on_its_line(complaints, rule, expected):
    [mistake] = complaints(f"{FORMAT}rules = [\n  {{ {rule} }},\n]")
    assert mistake.startswith("formats.toml:5: ") and expected in mistake


def test_every_mistake_in_a_file_is_reported(complaints):
    text = f"""{FORMAT}container = "zip"
grows = true
rules = [{{ field = "p.Cell.kind", selects = {{ TXT = "text", NUMBER = "numbr" }} }}]
[[format]]
id = "row"
messages = ["p.Row", "p.row"]
[[format]]
id = "unknown"
[holds]
"p.Cell.kind" = "p.Kind"
"p.Cell.iner" = "p.Row"
"p.Cell.inner" = "p.Kind"
"p.Cell.text" = "p.Row"
"""
    assert [mistake.removeprefix("formats.toml:") for mistake in complaints(text)] == [
        '4: "container" must be one of message, tfrecord, bundle, not "zip"',
        '5: "grows" applies only with container = "tfrecord"',
        '6: p.Kind has no value "TXT"; did you mean "TEXT"?',
        '6: p.Cell has no field "numbr"; did you mean "number"?',
        '8: two formats have the id "row"',
        '9: there is no message "p.row"; did you mean "p.Row"?',
        '10: a format needs "message", the full name of its root message',
        '11: the id "unknown" is kept for files that fit no format',
        '14: there is no field "p.Cell.iner"; did you mean "p.Cell.inner"?',
        '15: there is no message "p.Kind"',
        "16: p.Cell.text is string: only an integer can hold an enum, and only bytes a message",
    ]


def test_a_lens_names_itself_when_a_field_it_needs_is_gone():
    schema = load()
    assert not lens_mistakes(schema)
    del schema.fields["tensorflow.NodeDef.op"]
    found = list(map(str, lens_mistakes(schema)))
    assert found
    assert all('needs "tensorflow.NodeDef.op"' in mistake for mistake in found)
    assert all("wirebook_explorer.lenses.tensorflow." in mistake for mistake in found)


def test_an_unknown_lens_or_check_fails(schema):
    graph = schema.formats["tf-graphdef"]
    rule = Rule(kind="check", fields=["tensorflow.NodeDef.op"], check="nonsense")
    formats = {"a": replace(graph, lens="no/such"), "b": replace(graph, rules=[rule])}
    no_lens, no_check = map(str, lens_mistakes(replace(load(), formats=formats)))
    assert "no/such" in no_lens and 'has no check "nonsense"' in no_check
