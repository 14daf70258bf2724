import base64
import csv
import gzip
import io
import json
import math
import pickle
import random
import zlib
from bisect import bisect_right
from itertools import accumulate

import pytest
from PIL import Image

from support import shared
from support.documents import analysed, opened, texts
from support.examples import example, picture, sequence_example, tfrecord, untidy_examples
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.framing import delimited, grpc
from wirebook_explorer.lenses.tensorflow.examples import census
from wirebook_explorer.views.basic import Group, Later, Live
from wirebook_explorer.views.table import Table

UNTIDY = untidy_examples()


def leaves(view):
    if isinstance(view, Later):
        view = finish(view.make())
    if isinstance(view, Live):
        view = view.describe()["view"]
    return (
        [leaf for inner in view.views for leaf in leaves(inner)]
        if isinstance(view, Group)
        else [view]
    )


def first_table(document):
    return next(v for v in leaves(finish(document.lens.overview())) if isinstance(v, Table))


def tab(document, title):
    return leaves(next(tab for tab in document.lens.tabs() if tab.title == title))


def exported(data, suffix):
    pieces = opened(data).lens.export("records", suffix)
    return b"".join(piece for piece in pieces if isinstance(piece, bytes)).decode()


def write_shards(folder, numbers, total):
    for number in numbers:
        data = tfrecord(UNTIDY[10 * number : 10 * number + 10] or UNTIDY[:1])
        path = folder / f"train-{number:05}-of-{total:05}.tfrecord"
        path.write_bytes(gzip.compress(data) if number == 1 else data)
    return folder


def test_summary_has_the_spec_and_the_deviations():
    document = analysed(tfrecord(UNTIDY))
    summary = document.summary()
    assert document.problems == []
    assert {name: list(facts.values()) for name, facts in summary["features"].items()} == {
        "label": ["int64", 39, [1, 1], [0, 4], 0],
        "lable": ["int64", 1, [1, 1], [3, 3], 0],
        "name": ["bytes", 40, [1, 1], [6, 7], 0],
        "point": ["float", 40, [2, 3], [-1.5, 9.75], 0],
        "tokens": ["int64", 40, [0, 3], [0, 2], 0],
    }
    assert [list(deviation.values()) for deviation in summary["deviations"]] == [
        ["label", "missing", 1, 7],
        ["lable", "present, unlike in most records", 1, 23],
        ["point", "2 values instead of 3", 1, 11],
    ]


def test_ranges_are_exact_and_leave_out_what_is_not_finite():
    data = tfrecord([example(f=[0.1, math.nan], i=2**63 - 1), example(f=[-math.inf, 0.3], i=-1)])
    features = analysed(data).summary()["features"]
    assert (features["f"]["range"], features["f"]["non_finite"]) == ([0.1, 0.3], 2)
    assert features["i"]["range"] == [-1, 2**63 - 1]


def test_the_table_starts_from_the_first_records_and_gains_what_is_found_later():
    document = opened(tfrecord([*UNTIDY[:7] * 20, example(late=1.5)]))
    table = first_table(document)
    assert table.count < 141
    assert texts(table)[2] == ["2", "2", "item 2", "[0.5, -1.5, 0.1]", "[0, 1]"]
    finish(document.analyse())
    assert table.count == 141
    table.describe()
    assert [(column.title, column.note) for column in table.columns][1:3] == [
        ("label", "int64"),
        ("late", "float"),
    ]
    assert texts(table)[140][:3] == ["140", "missing", "1.5"]


def test_cells_lead_to_their_bytes_and_rows_can_be_searched_and_sorted():
    data = tfrecord(UNTIDY)
    table = first_table(analysed(data))
    place = table.row(12).cells[3].place
    assert data[place.start : place.end].endswith(b"name\x12\x0b\n\t\n\x07item 12")
    assert [row["index"] for row in finish(table.rows(0, 9, "ITEM 9.75"))["rows"]] == [39]
    assert [row["index"] for row in finish(table.rows(0, 3, sort=1))["rows"]] == [0, 5, 10]


def test_every_deviating_record_is_listed_with_its_reason():
    payloads = [*UNTIDY, example(label=1.0, name=None, point=[0.0] * 3, tokens=1)]
    (table,) = tab(analysed(tfrecord(payloads)), "Deviating records")
    assert texts(table) == [
        ["7", "label: missing"],
        ["11", "point: 2 values instead of 3"],
        ["23", "lable: present, unlike in most records"],
        ["40", "label: float instead of int64; name: no list of values"],
    ]


def test_sequences_show_their_steps():
    payloads = [sequence_example({"x": n}, x=[[1.0, 2.0]] * (n + 2)) for n in range(4)]
    payloads.append(sequence_example({"x": 9}, x=[[1.0, 2.0], [3.0]]))
    document = analysed(tfrecord(payloads))
    assert document.summary()["feature_lists"]["x"]["steps"] == [2, 5]
    assert texts(first_table(document))[4] == ["4", "9", "2 steps: [[1.0, 2.0], 3.0]"]
    assert texts(*tab(document, "Deviating records")) == [
        ["4", "x[]: 1 value instead of 2 at step 1"]
    ]
    last = json.loads(exported(tfrecord(payloads), ".jsonl").splitlines()[-1])
    assert last == {"x": 9, "x[]": [[1.0, 2.0], [3.0]]}


PIXELS = bytes([0, 128, 128]) * 24 * 16


@pytest.mark.parametrize(
    ("value", "label"),
    [
        (picture("PNG"), "PNG"),
        (picture("JPEG"), "JPEG"),
        (picture("GIF"), "GIF"),
        (picture("BMP"), "BMP"),
        (base64.b64encode(picture("PNG")), "PNG in base64"),
        (base64.urlsafe_b64encode(picture("JPEG")).rstrip(b"="), "JPEG in base64"),
        (b"data:image/png;base64," + base64.b64encode(picture("PNG")), "PNG in base64"),
        (PIXELS, "24×16 pixels"),
        (base64.b64encode(PIXELS), "24×16 pixels in base64"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_pictures_become_thumbnails(value, label):
    table = first_table(opened(tfrecord([example(data=value, height=16, width=24)])))
    cell = table.row(0).cells[1]
    shown = Image.open(io.BytesIO(cell.image.data))
    assert cell.text.startswith(f"{label}, ")
    assert (shown.size, shown.get_format_mimetype()) == ((24, 16), cell.image.mime)
    assert shown.convert("RGB").getpixel((5, 5)) == pytest.approx((0, 128, 128), abs=3)


def test_markup_is_never_a_picture():
    table = first_table(opened(tfrecord([example(data=b"<svg onload='x'/>")])))
    assert table.row(0).cells[1].image is None


AWKWARD_VALUES = [
    example(id=2**63 - 1, text=b"=1+1", blob=b"\xff\x00", f=0.1, many=[b"a", b"\xfe"]),
    example(id=-5, text="é,\n".encode(), blob=b"base64:text", f=math.nan),
]


def test_json_lines_lose_nothing():
    lines = exported(tfrecord(AWKWARD_VALUES), ".jsonl").splitlines()
    assert list(map(json.loads, lines)) == [
        {
            "blob": {"base64": "/wA="},
            "f": 0.1,
            "id": 2**63 - 1,
            "many": ["a", {"base64": "/g=="}],
            "text": "=1+1",
        },
        {"blob": "base64:text", "f": "NaN", "id": -5, "text": "é,\n"},
    ]


def test_csv_has_no_formulas_and_no_ambiguous_bytes():
    assert list(csv.reader(io.StringIO(exported(tfrecord(AWKWARD_VALUES), ".csv")))) == [
        ["blob", "f", "id", "many", "text"],
        ["base64:/wA=", "0.1", "9223372036854775807", '["a",{"base64":"/g=="}]', "'=1+1"],
        ["base64:YmFzZTY0OnRleHQ=", "nan", "-5", "", "é,\n"],
    ]


def test_shards_read_as_the_whole_does(tmp_path):
    document, whole = analysed(write_shards(tmp_path, range(4), 4)), analysed(tfrecord(UNTIDY))
    assert document.problems == []
    assert document.summary() == whole.summary() | {"shards": 4}
    rows = texts(first_table(document))
    assert [row[:-1] for row in rows] == texts(first_table(whole))
    assert rows[10][-1] == "train-00001-of-00004.tfrecord"
    assert exported(tmp_path, ".csv") == exported(tfrecord(UNTIDY), ".csv")
    assert [row[1:3] for row in texts(*tab(document, "Shards"))][:2] == [["10", "0"], ["10", "10"]]


def test_shards_can_be_surveyed_in_other_processes(tmp_path):
    def elsewhere(work, files):
        yield from ()
        copies = (opened(tmp_path / file.name).file for file in files)
        results = [finish(pickle.loads(pickle.dumps(work))(file)) for file in copies]
        return pickle.loads(pickle.dumps(results))

    document = opened(write_shards(tmp_path, range(4), 4))
    document.folder.elsewhere = elsewhere
    finish(document.analyse())
    assert document.summary() == analysed(tmp_path).summary()


@pytest.mark.parametrize(
    ("numbers", "total", "severities"),
    [([0, 1, 3], 4, ["error"]), ([0, 1], 900, ["warning"]), ([1], 4, []), ([1, 2, 3], 3, [])],
)
def test_a_missing_shard_is_named(tmp_path, numbers, total, severities):
    problems = analysed(write_shards(tmp_path, numbers, total)).problems
    assert [problem.severity for problem in problems] == severities
    assert all(f"train-00002-of-{total:05}.tfrecord" in problem.message for problem in problems)


def compressed_grpc_frame(payload):
    return b"\1" + grpc.frame(gzip.compress(payload))[1:]


@pytest.mark.parametrize("frame", [delimited.frame, grpc.frame, compressed_grpc_frame])
def test_other_streams_of_examples_get_the_same_spec(frame):
    document = analysed(b"".join(map(frame, UNTIDY)))
    assert document.file.format_id == "tf-example"
    assert document.summary() == analysed(tfrecord(UNTIDY)).summary()


def test_a_lone_example_is_a_table_of_its_features():
    document = analysed(UNTIDY[2])
    assert texts(first_table(document))[2] == ["point", "float", "3", "[0.5, -1.5, 0.1]"]
    assert document.summary()["features"]["label"]["range"] == [2, 2]


def test_the_tree_reads_records_and_features_on_one_line():
    document = opened(tfrecord([example(label=3, point=[0.5, 0.1])]))
    record = document.file.root
    assert document.lens.one_line(record) == "label: 3, point: [0.5, 0.1]"
    assert document.lens.one_line(record["features"]["feature"]["point"]) == "float [0.5, 0.1]"


def test_other_payloads_are_listed_and_left_to_the_generic_export():
    document = analysed(tfrecord([b"The Quick Brown Fox"]))
    assert "Quick Brown" in texts(first_table(document))[0][-1]
    assert document.lens.export("records", ".csv") is None


def test_damage_within_a_checksummed_record_is_located():
    payloads = [*UNTIDY, UNTIDY[0][:-3]]
    document = analysed(tfrecord(payloads))
    assert [problem.offset for problem in document.problems] == [len(tfrecord(UNTIDY)) + 12]


@pytest.mark.parametrize("compress", [gzip.compress, zlib.compress])
def test_a_cut_compressed_file_keeps_every_record_that_decompresses(compress):
    data, lines = compress(tfrecord(UNTIDY)), exported(tfrecord(UNTIDY), ".jsonl").splitlines()
    ends = list(accumulate(len(payload) + 16 for payload in UNTIDY))
    for cut in random.Random(2).sample(range(len(data) // 2, len(data)), 25):
        whole = bisect_right(ends, len(zlib.decompressobj(47).decompress(data[:cut])))
        document = analysed(data[:cut])
        assert {problem.code for problem in document.problems} == {"truncated"}
        assert exported(data[:cut], ".jsonl").splitlines() == lines[:whole]


def test_names_past_the_limit_are_reported(monkeypatch):
    monkeypatch.setattr(census, "MAX_FEATURES", 3)
    document = analysed(tfrecord(UNTIDY))
    assert len(document.summary()["features"]) == 3
    assert [problem.code for problem in document.problems] == ["limit"]


@pytest.mark.parametrize("message", ["tensorflow.Example", "tensorflow.SequenceExample"])
def test_garbled_payloads_never_break_a_view_or_an_export(message):
    generator = random.Random(5)
    clean = sequence_example({"width": 8, "height": 8, "i": bytes(64)}, s=[[1.0], [-7, 300], b"t"])
    payloads = []
    for _ in range(300):
        garbled = bytearray(clean[: generator.choice([None, generator.randrange(1, len(clean))])])
        garbled[generator.randrange(len(garbled))] = generator.randrange(256)
        payloads.append(bytes(garbled))
    document = analysed(tfrecord(payloads), message)
    table = first_table(document)
    assert len(texts(table)) == 300
    for index in range(300):
        assert finish(table.detail(index)).title == f"Record {index}"
    for view in (*tab(document, "Feature spec")[:2], *tab(document, "Deviating records")):
        assert texts(view)
    compile(tab(document, "Feature spec")[-1].text, "spec", "exec")
    for suffix, lines in ((".jsonl", 300), (".csv", 301)):
        pieces = document.lens.export("records", suffix)
        assert b"".join(p for p in pieces if isinstance(p, bytes)).count(b"\n") >= lines


@pytest.mark.parametrize("path", shared.corpus_paths("tfrecord"))
def test_real_files_open_whole(corpus, path):
    document = analysed(corpus / path)
    table = first_table(document)
    assert document.problems == []
    assert len(texts(table)) == document.record_count > 0
    assert table.describe()["hasImages"] == ("image" in path or "validation" in path)
