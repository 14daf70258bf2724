"""However a message was saved as text, it reads as the clean file does or says where it fails."""

import base64
import gzip
import textwrap

import pytest

from support.documents import analysed
from support.graphs import GRAPH_NODES, GRAPH_TEXT, graph_bytes
from wirebook_explorer.identify import candidates, diagnosis

DATA = graph_bytes()
BASE64 = base64.b64encode(DATA).decode()


def dump(line):
    rows = [(offset, DATA[offset : offset + 16]) for offset in range(0, len(DATA), 16)]
    printable = bytes(byte if 32 <= byte < 127 else 46 for byte in range(256))
    return "".join(line(offset, row, row.translate(printable).decode()) for offset, row in rows)


SPELLINGS = {
    "hex": [
        DATA.hex(),
        DATA.hex(" ").upper(),
        DATA.hex(":"),
        DATA.hex("-"),
        "0x" + DATA.hex(),
        textwrap.fill(DATA.hex(), 60),
        ", ".join(hex(byte) for byte in DATA),
        "unsigned char graph[] = {\n" + ", ".join(f"0x{byte:02x}" for byte in DATA) + "\n};",
        "".join(f"\\x{byte:02x}" for byte in DATA),
        "\n".join(f'"\\x{byte:02x}"' for byte in DATA),
        dump(lambda at, row, text: f"{at:08x}: {row.hex(' ', -2):39}  {text}\n"),
        dump(
            lambda at, row, text: f"{at:08x}  {row[:8].hex(' ')}  {row[8:].hex(' '):23}  |{text}|\n"
        )
        + f"{len(DATA):08x}\n",
        dump(lambda at, row, text: f"{at:08x}: \x1b[1;32m{row.hex(' ', -2):39}\x1b[0m  {text}\n"),
        dump(lambda at, row, text: f"{at:07o} {row.hex(' ')}\n") + f"{len(DATA):07o}\n",
        dump(lambda at, row, text: f"{at:04x}   {row.hex(' '):47}   {text}\n"),
    ],
    "base64": [
        BASE64,
        BASE64.rstrip("="),
        base64.urlsafe_b64encode(DATA).decode(),
        base64.encodebytes(DATA).decode(),
        f'"{BASE64}"',
        f"b'{BASE64}'",
        f"data:application/x-protobuf;base64,{BASE64}",
    ],
    "decimal": [
        str(list(DATA)),
        str(list(DATA)).replace(",", ""),
        str([byte - 256 * (byte > 127) for byte in DATA]),
    ],
    "escaped": [
        repr(DATA),
        repr(bytearray(DATA)),
        "b'" + "".join(f"\\x{b:02x}" for b in DATA) + "'",
    ],
    "text": [GRAPH_TEXT, "# Écrit à la main\n\n" + GRAPH_TEXT, GRAPH_TEXT.replace('"w"', "'w'")],
}
SAVINGS = {
    "plain": lambda text: text.encode(),
    "bom and crlf": lambda text: (text + "\n").replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a bom": lambda text: text.encode("utf-16-be"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize(
    ("layer", "text"),
    [(layer, text) for layer, texts in SPELLINGS.items() for text in texts],
    ids=lambda value: value[:14],
)
def test_equals_the_clean_file(layer, text, saving):
    document = analysed(SAVINGS[saving](text))
    assert (document.file.format_id, document.file.layers) == ("tf-graphdef", [layer])
    assert document.file.source.read(0, 10**6) == DATA
    assert document.problems == []


def test_layers_nest():
    document = analysed(base64.b64encode(gzip.compress(GRAPH_TEXT.encode())))
    assert document.file.layers == ["base64", "gzip", "text"]


@pytest.mark.parametrize(
    ("old", "new", "line", "column", "cause"),
    [
        ('"w" op', "“w” op", 2, 9, "typographic quote"),
        ("producer: 1882", "producer: 1.5", GRAPH_TEXT.count("\n"), 22, "integer"),
        ('op: "Const"', 'op: "Const" colour: 3', 2, 25, "colour"),
        ("1882 }\n", "1882", GRAPH_TEXT.count("\n"), 25, "truncated"),
    ],
)
def test_a_mistake_in_text_keeps_the_format_and_gives_its_place(old, new, line, column, cause):
    document = analysed(GRAPH_TEXT.replace(old, new, 1).encode())
    problem = document.problems[0]
    assert document.file.format_id == "tf-graphdef"
    assert (problem.code, problem.line, problem.column) == ("bad-text", line, column)
    assert cause in problem.message
    assert document.summary()["nodes"] == GRAPH_NODES


def test_a_stray_byte_is_located_and_garbles_nothing_else():
    text = GRAPH_TEXT.replace("layer_1", "größe").encode()
    document = analysed(text.replace(b"layer_0", b"entr\xe9e"))
    assert document.file.root["node"][2]["name"] == "größe/Mul"
    assert [(p.severity, p.line, p.column) for p in document.problems] == [("error", 9, 14)]


@pytest.mark.parametrize(
    ("text", "code", "column"),
    [
        (DATA.hex()[:-1], "bad-hex", 2 * len(DATA) - 1),
        (DATA.hex(" ")[:600] + "O" + DATA.hex(" ")[601:], "bad-hex", 601),
        (BASE64[:400] + "…", "bad-base64", 401),
        ("char graph[] = {" + ", ".join(f"0x{b:02x}" for b in DATA[:99]) + "…", "bad-hex", 609),
        (repr(DATA[:300])[:-1] + "\\x0", "bad-escaped", len(repr(DATA[:300]))),
        (str(list(DATA[:300]))[:-1] + ", 256]", "bad-decimal", len(str(list(DATA[:300]))) + 2),
        (DATA.hex() + "\0", "bad-hex", 2 * len(DATA) + 1),
        (BASE64[:400] + "\x02" + BASE64[401:], "bad-base64", 401),
    ],
    ids=["odd", "letter", "ellipsis", "cut array", "cut literal", "no byte", "nul", "control"],
)
def test_a_mistake_in_spelt_bytes_gives_its_place(text, code, column):
    document = analysed(text.encode())
    assert document.file.format_id == "tf-graphdef"
    assert (code, 1, column) in [(p.code, p.line, p.column) for p in document.problems]


@pytest.mark.parametrize(
    ("spoil", "line", "kept"),
    [
        (lambda row: "", 21, 320),
        (lambda row: row.replace("140:", "130:"), 21, 320),
        (lambda row: "$ ls\n", 21, 320),
        (lambda row: row[:15] + "z" + row[16:], 22, 322),
    ],
    ids=["lost", "offset", "prompt", "digit"],
)
def test_a_dump_is_read_up_to_the_line_that_does_not_follow(spoil, line, kept):
    rows = dump(lambda at, row, text: f"{at:08x}: {row.hex(' ', -2):39}  {text}\n").splitlines(True)
    rows[20] = spoil(rows[20])
    document = analysed("".join(rows).encode())
    assert document.file.format_id == "tf-graphdef"
    assert document.file.source.read(0, 10**6) == DATA[:kept]
    assert ("bad-hex", line) in [(p.code, p.line) for p in document.problems]


def test_text_past_the_limit_is_refused(monkeypatch):
    for module in (candidates, diagnosis):
        monkeypatch.setattr(module, "MAX_TEXT_BYTES", 100)
    assert [problem.code for problem in analysed(GRAPH_TEXT.encode()).problems] == ["limit"]


def test_endless_wrapping_is_refused():
    data = DATA
    for _ in range(12):
        data = gzip.compress(data)
    assert [problem.code for problem in analysed(data).problems] == ["limit"]


def test_endless_nesting_in_text_is_refused():
    text = "node { experimental_type { " + "args { " * 5000 + "} " * 5002
    assert "too deeply" in analysed(text.encode()).problems[0].message


def test_a_mistake_quotes_its_line():
    text = 'node {\n  name: "a"\n  op: "Const" colour: 3\n}\n'
    assert analysed(text.encode()).problems[0].message.endswith('has: op: "Const" colour: 3')
