"""What an expression means, how a mistake is shown, and what it cannot reach."""

import re
from random import Random

import pytest

import wirebook
from support.documents import encode, opened
from support.examples import example, sequence_example, tfrecord
from support.protos import write
from support.wire import sized, varint
from wirebook.api.schemas import SchemaChoice, load_schemas
from wirebook_explorer.framing.delimited import frame
from wirebook_explorer.rows.expressions.completion import completions, filter_for
from wirebook_explorer.rows.expressions.patterns import compiled

EXAMPLES = tfrecord(
    [
        example(label=3, name=b"Cat", tokens=[1, 2], score=0.1, **{"image/raw": b"\xff\x00"}),
        example(name=b"a" * 40 + b"!", tokens=[7]),
    ]
)
PROTO = """import "google/protobuf/timestamp.proto"; import "google/protobuf/duration.proto";
import "google/protobuf/struct.proto"; import "google/protobuf/any.proto";
enum State { NEW = 0; SENT = 1; }
message Item { string sku = 1; double unit_price = 2; }
message Order {
  int64 id = 1; State state = 2; repeated Item items = 3; Item gift = 4; bool paid = 5;
  map<string, int32> tags = 6; google.protobuf.Timestamp at = 7; google.protobuf.Duration took = 8;
  google.protobuf.Struct notes = 9; google.protobuf.Any extra = 10; string from = 11;
}"""
ORDER = """id: 9007199254740993 state: SENT items { sku: "a" unit_price: 2 } items { unit_price: 3 }
tags { key: "x" value: 4 } at { seconds: 86400 } took { seconds: 10 nanos: 500000000 } from: "me"
notes { fields { key: "k" value { string_value: "v" } } }
extra { type_url: "a/Item" value: "\\n\\004held" }"""


@pytest.fixture(scope="module")
def protos(tmp_path_factory):
    return write(tmp_path_factory.mktemp("shop"), {"shop.proto": PROTO})


@pytest.fixture(scope="module")
def orders(protos):
    data = frame(encode("Order", ORDER, load_schemas(SchemaChoice(protos, (), False)))) + frame(b"")
    return wirebook.open(data, protos, "Order", layers="delimited")


@pytest.fixture(scope="module")
def order_shape(protos):
    return opened(b"", "Order", load_schemas(SchemaChoice(protos, (), False))).rows().shape


def values(document, expression):
    return [row[expression] for row in document.query(select=expression)]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("label", [3, None]),
        ("tokens", [[1, 2], [7]]),
        ("score == 0.1", [True, False]),
        ("label < 9", [True, False]),
        ("label != 3", [False, True]),
        ("label is None", [False, True]),
        ("-label * 2", [-6, None]),
        ("has(label) and not has(unheard_of)", [True, False]),
        ("label[0]", [3, None]),
        ("len(label)", [1, 0]),
        ("3 in label", [True, False]),
        ("tokens[1]", [2, None]),
        ("image/raw", [b"\xff\x00", None]),
        ('row["image/raw"].startswith(b"\\xff")', [True, None]),
        ('name == b"Cat"', [True, False]),
        ('matches(name, "(a+)+$")', [False, False]),
        ("_record", [0, 1]),
    ],
)
def test_examples_and_their_absent_features(expression, expected):
    assert values(wirebook.open(EXAMPLES), expression) == expected


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("id", [2**53 + 1, 0]),
        ("state", ["SENT", "NEW"]),
        ("gift", [None, None]),
        ("gift.sku", ["", ""]),
        ("gift is None", [True, True]),
        ("sum(items.unitPrice)", [5, 0]),
        ("items[0]", [{"sku": "a", "unit_price": 2}, None]),
        ("[k * v for k, v in tags.items()]", [["xxxx"], []]),
        ('tags["x"] + tags.x', [8, None]),
        ('at >= "1970-01-02"', [True, False]),
        ("9 < took < 11", [True, False]),
        ('took > "9s"', [True, False]),
        ("took.seconds", [10, 0]),
        ("notes.k", ["v", None]),
        ("extra.sku", ["held", None]),
        ('row["from"]', ["me", ""]),
    ],
)
def test_messages_and_their_absent_fields(orders, expression, expected):
    assert values(orders, expression) == expected


def test_a_feature_is_a_list_if_any_record_makes_it_one():
    """The one that does is in a later batch, after the filter has begun."""
    data = tfrecord([example(a=1, pad=bytes(2**19))] * 12 + [example(a=[1, 2])])
    assert len(list(wirebook.open(data).query("a == [1]", "a"))) == 12


def test_feature_lists():
    data = tfrecord([sequence_example({"a": 1}, a=[[1, 2], None, [3]], b=[0.5, 1.5])])
    assert list(wirebook.open(data).query("max(b) > 1")) == [
        {"a": 1, "a[]": [[1, 2], None, [3]], "b": [0.5, 1.5]}
    ]


def test_without_a_schema():
    inner = [sized(2, varint(1, n)) for n in range(3)]
    data = frame(varint(1, 5) + inner[0]) + frame(varint(1, 6) + inner[1] + inner[2])
    document = wirebook.open(data, as_="protobuf", layers="delimited")
    assert values(document, 'field_1 + row["1"]') == [10, 12]
    assert values(document, "[m.field_1 for m in field_2]") == [[0], [1, 2]]
    assert values(document, "field_2[0].field_1") == [0, 1]
    assert list(document.query("field_1 > 0", rows="2")) == [{"1": 1}, {"1": 2}]
    assert document.stats()["columns"]["2.1"]["count"] == 3


def test_what_cannot_be_worked_out_warns_and_the_run_goes_on():
    with pytest.warns(UserWarning, match="tokens > 1 has no value 2 times: .* a list and a number"):
        assert list(wirebook.open(EXAMPLES).query("tokens > 1")) == []
    with pytest.warns(UserWarning, match="divides by zero"):
        assert values(wirebook.open(EXAMPLES), "1 / (tokens[0] - 1)") == [None, 1 / 6]


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("paid and stat == 1", "Column 10: Order has no field stat. Did you mean state?"),
        ('"é" in gift.skew', "Column 13: Item has no field skew."),
        ("any(i.unit_prize for i in items)", "Column 7: Item has no field unit_prize. Did you"),
        ('state == "sent"', 'Column 10: State has no value sent. Did you mean "SENT"?'),
        ("state == 1", 'Column 10: An enum is its name: write "SENT".'),
        ('id == "5"', "Column 7: id is int64, so it needs a number."),
        ('items.sku == "a"', "items.sku is a list"),
        ("paid == true", "Did you mean True?"),
        ("id = 3", "Column 4: Compare with ==."),
        ("  id >", "Column 7: It ends too soon."),
        ("lenn(items)", "Column 1: There is no function lenn. Did you mean len?"),
        ('matches(gift.sku, "(")', "Column 19: This is not a regular expression"),
        ("", "The expression is empty."),
    ],
)
def test_a_mistake_is_located(orders, expression, message):
    with pytest.raises(wirebook.InputError, match=re.escape(message)):
        orders.query(expression)


def test_a_feature_that_no_record_has_is_a_mistake():
    with pytest.raises(
        wirebook.InputError, match=r"Column 1: No row has lable\. Did you mean label"
    ):
        wirebook.open(EXAMPLES).query("lable == 3", limit=1)
    with pytest.raises(wirebook.InputError, match=re.escape('mean row["image/raw"]?')):
        wirebook.open(EXAMPLES).stats("raw")


HUNDRED = str(list(range(100)))


@pytest.mark.parametrize(
    ("expression", "reason"),
    [
        ("name.__class__", "two underscores"),
        ("__import__('os')", "two underscores"),
        ("[x.__globals__ for x in tokens]", "two underscores"),
        ("name._\uff3fclass__", "two underscores"),
        ("open('x')", "no function"),
        ("getattr(name, 'upper')", "no function"),
        ("'{0.__class__}'.format(name)", "no method"),
        ("f'{name}'", "plain quotes"),
        ("(lambda: 1)()", "not allowed"),
        ("(x := 1)", "Compare with"),
        ("[1 for name.x in tokens]", "only be names"),
        ("tokens.append(1)", "no method"),
        ("9 ** 9 ** 9 ** 9", "1,024 bits"),
        ("label ** 10 ** 9", "1,024 bits"),
        ("1 << 10 ** 12", "1,024 bits"),
        ("0x" + "f" * 999, "1,024 bits"),
        ("'a' * 10 ** 12", "steps"),
        ("10 ** 10 * tokens", "steps"),
        ("[[[0] * 999] * 999] * 999", "steps"),
        ("('a' * 9999).replace('', 'b' * 9999)", "steps"),
        ("('a' * 9999).join('b' * 9999)", "steps"),
        ("[1 " + " ".join(f"for x{n} in {HUNDRED}" for n in range(9)) + "]", "steps"),
        ("[[a] * 99 for a in " * 9 + "[1]" + "]" * 9, "steps"),
        ("matches(name, '(a{99}){99}')", "too large"),
        ("matches(name, '(a)\\\\1')", "refer back"),
        ("(" * 999 + "1" + ")" * 999, "nest at most"),
        ("-" * 9000 + "1", "operators"),
        ("not " * 2000 + "1", "operators"),
        ("name" + ".a" * 200, "nests more"),
        ("1" + " or 1" * 9999, "characters"),
    ],
    ids=lambda text: text[:24],
)
def test_it_is_refused(expression, reason):
    with pytest.raises(wirebook.InputError, match=reason):
        list(wirebook.open(EXAMPLES).query(expression))


def test_attributes_of_python_are_out_of_reach(orders):
    for expression in (
        "extra.sku.upper",
        'extra["__class__"]',
        "[x.owner for x in [gift, row]][1]",
    ):
        assert values(orders, expression) == [None, None]
    with pytest.warns(UserWarning, match="no value"):
        assert values(orders, "'%999999999d' % id") == [None, None]


def test_patterns_agree_with_re():
    random = Random(0)
    atoms = ["a", "B", ".", "\\d", "\\w", "[^a]", "\\n", "(a|b1)", "(?:a*)", "(?i:b)", "é"]
    for _ in range(300):
        parts = [
            random.choice(atoms) + random.choice(["", "", "*", "+?", "?", "{2}", "{1,2}"])
            for _ in range(3)
        ]
        parts.insert(random.randrange(4), random.choice(["^", "$", "\\b", "\\Z", "|", ""]))
        pattern = random.choice(["", "(?i)", "(?m)", "(?s)", "(?a)"]) + "".join(parts)
        for _ in range(20):
            text = "".join(random.choices("aab1B \né", k=random.randrange(6)))
            found = compiled(pattern).is_in(text, lambda steps: None)
            assert found == bool(re.search(pattern, text)), (pattern, text)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("id > 1 and st", ["state"]),
        ("items.un", [".unit_price"]),
        ("any(i.s| for i in items)", [".sku"]),
        ('state == "S', ['"SENT"']),
        ("state in (", ['"NEW"', '"SENT"']),
        ("fro", ['row["from"]']),
        ("mat", ["matches("]),
        ('gift.sku == "st', []),
    ],
)
def test_completion(order_shape, typed, offered):
    cursor = typed.index("|") if "|" in typed else len(typed)
    found = completions(typed.replace("|", ""), cursor, order_shape)
    assert [each.text for each in found] == offered


def test_words_are_told_from_expressions(order_shape):
    for typed in ("id > 3", "paid", "not paid", "idd == 3", "id ==", '"a == b"', "len("):
        assert filter_for(typed, order_shape) == typed
    for typed in ("id", "red fox", "salt and pepper", "<b>9", "don't", "a-1", "42", "x.y"):
        assert filter_for(typed, order_shape) == f'"{typed}"'
