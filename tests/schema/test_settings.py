from pathlib import Path

import pytest

from support.protos import mistakes
from wirebook.disk import settings


@pytest.fixture
def read(write):
    return lambda text: settings.read(write({"s.toml": text}) / "s.toml")


def test_every_mistake_is_reported_at_once(read):
    top = read('titel = "x"\ncount = true\nnames = [\n  "a",\n  3,\n]\nzzz = 1\n')
    assert top.text("title", "none") == "none"
    assert top.integer("count", 7) == 7
    assert top.texts("names") == ["a"]
    assert mistakes(top.finish) == [
        's.toml:1: unknown setting "titel"; did you mean "title"?',
        's.toml:2: "count" must be a whole number, not true',
        's.toml:5: each element of "names" must be a string, not a whole number',
        's.toml:7: unknown setting "zzz"; the settings here are version, title, count, names',
    ]


def test_lines_are_found_through_every_kind_of_toml(read):
    top = read(
        '''# a comment with "a quote and [brackets
text = """
key = "inside a string"
""""
when = 1979-05-27 07:32:00
[[item]]
[[item]]
"a.b" . c = 'x # y'
rules = [
  { one = 1 },  # ]

  { two = { deep = [[], [2]] } },
]
[item.inner]
key = 1
[[item.parts]]
[[item.parts]]
key = 2'''
    )
    lines = {
        ("when",): 5,
        ("item", 0): 6,
        ("item", 0, "absent"): 6,
        ("item", 1, "a.b", "c"): 8,
        ("item", 1, "rules", 0): 10,
        ("item", 1, "rules", 1, "two", "deep", 1, 0): 12,
        ("item", 1, "inner", "key"): 15,
        ("item", 1, "parts", 1, "key"): 18,
    }
    assert {key: top.diagnostic("", *key).line for key in lines} == lines


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\na = \n", "s.toml:2:5: not valid TOML: invalid value"),
        ('a = """x\ny\n', "s.toml:2: not valid TOML: unterminated string"),
        (
            "a = \u201cx\u201d",
            "s.toml:1:5: not valid TOML: invalid value; "
            "this line has curly quotes, where TOML needs straight ones",
        ),
        ("a =\u00a01", "s.toml:1:4: not valid TOML: invalid value; found '\\xa0' (U+00A0)"),
        ("version = 2", "s.toml:1: this Wirebook reads version 1 of this file, not version 2"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused(write, text, expected):
    write({"s.toml": text})
    assert mistakes(settings.read, Path("s.toml")) == [expected]
