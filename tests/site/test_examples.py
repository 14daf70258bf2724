"""Worked bytes, samples and computed output."""

import gzip
import io
import zipfile
import zlib
from urllib.parse import parse_qs

import pytest
from PIL import Image
from tensorboard.compat.tensorflow_stub.pywrap_tensorflow import PyRecordReader_New

import wirebook
from support.sites import Built, mistakes, shop, write
from wirebook.disk.locations import builtin_site

CONSTANT = """\
name: "w"
op: "Const"
attr { key: "value" value { tensor {
  dtype: DT_FLOAT
  tensor_shape { dim { size: 2 } }
  tensor_content: {{ pack("float32", [1.0, 2.0]) }}
} } }
attr { key: "dtype" value { type: DT_FLOAT } }
"""
CONSTANT_BYTES = (
    "0A 01 77 12 05 43 6F 6E 73 74 2A 0B 0A 05 64 74 79 70 65 12 02 30 01 2A 1D 0A 05 76 61 6C 75 "
    "65 12 14 42 12 08 01 12 04 12 02 08 02 22 08 00 00 80 3F 00 00 00 40"
)
SAMPLE = '[[sample]]\nid = "one"\ntitle = "One"\nformat = "order"\nfiles = [{}]'


def with_builtin_schemas(folder, files):
    """The built-in schemas need a page for each format, or no pages at all."""
    schemas = builtin_site() / "schemas"
    formats = (schemas / "formats.toml").read_text(encoding="utf-8").splitlines()
    settings = {
        "wirebook.toml": f"schemas = '{schemas}'",
        "formats.toml": "\n".join(line for line in formats if not line.startswith("page =")),
    }
    return Built(write(folder, settings | files))


def table(figure):
    return [row.cells for row in figure.one("tbody").children]


def shown_bytes(figure):
    return " ".join(filter(None, (cells[0] for cells in table(figure))))


def sample(folder, entry, source):
    files = {"samples/samples.toml": SAMPLE.format(entry), "samples/a.txtpb": source}
    return shop(folder, files)


def test_tensorflow_examples(tmp_path):
    tensor = "dtype: DT_FLOAT tensor_shape { dim { size: 2 } } float_val: [0.5, 2]"
    page = (
        f"# T\n```bytes tensorflow.NodeDef\n{CONSTANT}```\n"
        f"```bytes tensorflow.GraphDef\nnode {{\n{CONSTANT}}}\n```\n"
        f"```bytes tensorflow.TensorProto layers=bundle\n--- bias\n{tensor}\n```\n"
    )
    entry = '{ name = "m", source = "a", message = "tensorflow.TensorProto", layers = ["bundle"] }'
    files = {
        "pages/index.md": page,
        "samples/samples.toml": SAMPLE.format(entry).replace("order", "tf-checkpoint"),
        "samples/a": f"--- bias\n{tensor}",
    }
    site = with_builtin_schemas(tmp_path, files)
    node, graph, index = site.page("").all("figure")
    assert shown_bytes(node) == CONSTANT_BYTES
    assert "54 bytes" in node.one("figcaption").text
    assert shown_bytes(graph) == f"0A 36 {CONSTANT_BYTES}"
    assert bytes.fromhex(shown_bytes(index)) == site.files["samples/one/m.index"]
    made = {path: data for path, data in site.files.items() if path.startswith("samples/")}
    tensors = wirebook.open(write(tmp_path / "out", made) / "samples/one").tensors()
    assert dict(tensors)["bias"].tolist() == [0.5, 2]


def test_each_run_of_bytes_is_explained_and_linked(tmp_path):
    page = '# T\n```bytes shop.Order\nid: "A1"\nlines { price: 300 sizes: [1, 2] }\n```'
    figure = Built(shop(tmp_path, {"pages/index.md": page})).page("").one("figure")
    assert table(figure) == [
        ["0A 02 41 31", 'id = "A1" string · field 1 · LEN, 2 bytes'],
        ["12 07", "lines[0] Line · field 2 · LEN, 7 bytes"],
        ["08 AC 02", "price = 300 int64 · field 1 · VARINT"],
        ["12 02", "sizes int32, packed · field 2 · LEN, 2 bytes"],
        ["01", "[0] = 1 int32"],
        ["02", "[1] = 2 int32"],
    ]
    assert figure.links["price"] == "./reference/shop/shop/#shop.Order.Line.price"
    address, _, fragment = figure.links["Open in explorer"].partition("#")
    assert address == "./explorer/"
    assert parse_qs(fragment) == {
        "hex": ["0a024131120708ac0212020102"],
        "as": ["shop.Order"],
        "tab": ["bytes"],
    }


@pytest.mark.parametrize(
    ("layers", "expected"),
    [
        ("delimited", "04 0A 02 41 31 04 0A 02 42 32"),
        ("grpc", "00 00 00 00 04 0A 02 41 31 00 00 00 00 04 0A 02 42 32"),
        ("gzip,delimited", "04 0A 02 41 31 04 0A 02 42 32"),
    ],
)
def test_worked_bytes_in_a_framing(tmp_path, layers, expected):
    page = f'# T\n```bytes shop.Order layers={layers}\nid: "A1"\n---\nid: "B2"\n```'
    figure = Built(shop(tmp_path, {"pages/index.md": page})).page("").one("figure")
    assert shown_bytes(figure) == expected


@pytest.mark.parametrize(
    ("block", "mistake"),
    [
        (
            'shop.Order\nid: "A1"\nnmae: 1',
            "4: The text format cannot be read: shop.Order has no field",
        ),
        ('shop.Order layers=grpc\nid: "A1"\n---\nstate: LOST', "5: The text format cannot be read"),
        ("shop.Ordr\n", "2: no message named `shop.Ordr`; did you mean `shop.Order`?"),
        ("shop.Order layers=gzp\n", "2: No layer is called 'gzp'. Did you mean gzip?"),
        ("shop.Order layers=tfrecord,gzip\n", "2: Layers go outermost first"),
        ("shop.Order framing=grpc\n", "2: `framing` is not understood here"),
        ('shop.Order\nid: "A"\n---\nid: "B"', "4: Several messages need a layer"),
        ('shop.Order\n\nid: {{ pack("int9", [1]) }}', "4: no number type named `int9`"),
        ("shop.Order\n\n{% for %}", "4: Expected an expression"),
        ("shop.Order\n{{ math.__loader__.x }}", "3: access to attribute '__loader__'"),
        ('shop.Order\n{{ file("../wirebook.toml") }}', "3: no file in samples/ named"),
        ("shop.Order\n", "2: this example encodes as 0 bytes"),
    ],
)
def test_a_bad_example_is_located(tmp_path, block, mistake):
    [found] = mistakes(shop(tmp_path, {"pages/a.md": f"# T\n```bytes {block}\n```"}))
    assert found.startswith(f"pages/a.md:{mistake}")


def test_a_compressed_record_sample_is_read_by_tensorboard(tmp_path):
    entry = '{ name = "day/a b.gz", source = "a.txtpb", layers = ["gzip", "tfrecord"] }'
    source = '{% for n in range(3) %}\nid: "A{{ n }}"\n---\n{% endfor %}'
    files = Built(sample(tmp_path, entry, source)).files
    (tmp_path / "records").write_bytes(gzip.decompress(files["samples/one/day/a b.gz"]))
    reader = PyRecordReader_New(str(tmp_path / "records"))
    assert [reader.GetNext() or reader.record() for _ in range(3)] == [
        *(b"\n\x02A0", b"\n\x02A1", b"\n\x02A2")
    ]


def test_a_sample_may_be_a_folder_of_several_kinds(tmp_path):
    entries = (
        '{ name = "a.order", source = "a.txtpb" }, '
        '{ name = "a.z", source = "a.txtpb", layers = ["zlib", "text"] }, '
        '{ name = "notes", source = "a.txtpb", copy = true }'
    )
    files = Built(sample(tmp_path, entries, 'id: "A{{ 1 + 1 }}"')).files
    assert zipfile.ZipFile(io.BytesIO(files["samples/one.zip"])).namelist() == [
        "a.order",
        "a.z",
        "notes",
    ]
    assert files["samples/one/a.order"] == b"\n\x02A2"
    assert zlib.decompress(files["samples/one/a.z"]) == b'id: "A2"'
    assert files["samples/one/notes"] == b'id: "A{{ 1 + 1 }}"'


def test_templates_make_images_and_inner_messages(tmp_path):
    source = """\
        id: "A{{ number("shop.State.SHIPPED") }}"
        lines { picture: {{ png(["#.", [7, 200]], scale=2) }} }
        lines { picture: {% filter encode("shop.Order") %}state: SHIPPED{% endfilter %} }
        """
    data = Built(sample(tmp_path, '{ name = "a", source = "a.txtpb" }', source)).files
    document = wirebook.open(data["samples/one/a"], tmp_path)
    assert document.get("id") == "A1"
    image = Image.open(io.BytesIO(document.get("lines[0].picture")))
    assert list(image.tobytes()) == [255, 255, 0, 0] * 2 + [7, 7, 200, 200] * 2
    assert document.get("lines[1].picture") == b"\x20\x01"


@pytest.mark.parametrize(
    ("entry", "source", "mistake"),
    [
        ('name = "a", source = "a.txtpb"', 'id: "A1"\nid: 5', "a.txtpb:2: The text format"),
        ('name = "a", source = "a.txtpb"', 'id: "lower"', 'samples.toml:4: it opens as "protobuf"'),
        ('name = "a", source = "b.txtpb"', "", "samples.toml:5: b.txtpb: no file in samples/"),
        ('name = "../a", source = "a.txtpb"', "", 'samples.toml:5: "name" must be a file name'),
        ('name = "a", source = "a.txtpb", layer = []', 'id: "A1"', "samples.toml:5: unknown sett"),
    ],
)
def test_a_bad_sample_is_located(tmp_path, entry, source, mistake):
    [found] = mistakes(sample(tmp_path, f"{{ {entry} }}", source))
    assert found.startswith(f"samples/{mistake}")


def guide(folder, page, settings="run_python = true"):
    sample(folder, '{ name = "a.order", source = "a.txtpb" }', 'id: "A1" lines { price: 21 }')
    return write(folder, {"pages/index.md": f"# T\n{page}", "wirebook.toml": settings})


def test_output_is_computed_from_the_samples_as_they_are_now(tmp_path):
    page = (
        "```console run lines=2\n$ wirebook decode a.order --to text\n```\n"
        "```python run\nimport wirebook\n"
        'print(wirebook.open("a.order").get("lines[0].price") * 2)\n```'
    )
    outputs = [each.raw_text for each in Built(guide(tmp_path, page)).page("").all("samp")]
    assert outputs == ['id: "A1"\nlines {\n… 2 more lines', "42"]
    write(tmp_path, {"samples/a.txtpb": 'id: "A1" lines { price: 4 }'})
    assert Built(tmp_path).page("").all("samp")[1].text == "8"


def test_python_runs_only_when_the_site_allows_it(tmp_path):
    page = f"```python run\nopen({str(tmp_path / 'ran')!r}, 'w')\n```"
    assert mistakes(guide(tmp_path, page, settings="")) == [
        "pages/index.md:2: a page's Python runs only if wirebook.toml has `run_python = true`"
    ]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("block", "mistake"),
    [
        ("python run\nx = 1\nprint(x / 0)", "4: ZeroDivisionError: division by zero"),
        ("console run\n\n$ wirebook inspect gone.pb", "4: this command exited with 2."),
        ("console run\n$ wirebook build", "3: each line here must be"),
        ("console run\n$ cat ../a", "3: `../a` is outside the folder of samples"),
        ("console run\n$ wirebook export a.order records -o/a.csv", "3: `-o/a.csv` is outside"),
    ],
)
def test_a_failing_guide_fails_the_build(tmp_path, block, mistake):
    [found] = mistakes(guide(tmp_path, f"```{block}\n```"))
    assert found.startswith(f"pages/index.md:{mistake}")
