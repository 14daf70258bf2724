"""Figures stay right when they are large: many problems, fields, digits or hex."""

import re
import tracemalloc

import pytest

from support.checkpoints import SHARD, written
from support.command_line import inspect, run
from support.documents import opened
from support.examples import example, tfrecord
from support.protos import write
from support.sessions import Page
from support.shell import GRAPH
from support.wire import sized, varint
from wirebook_explorer.core.limits import MAX_FIELDS_PER_MESSAGE
from wirebook_explorer.core.problems import Problem, Problems, group_repeats

MANY = 250


def bad_records():
    record = tfrecord([example(n=1)])
    return {"a.tfrecord": record * 5 + (record[:-1] + b"?" + record) * MANY}


def bad_variables():
    files = written(**{f"v{n}": "dtype: DT_FLOAT float_val: 1" for n in range(MANY)})
    files[SHARD] = b"\1" * len(files[SHARD])
    return {f"m{suffix}": data for suffix, data in files.items()}


@pytest.mark.parametrize("make", [bad_records, bad_variables])
def test_text_json_and_the_explorer_count_every_problem_once(tmp_path, make):
    files = make()
    write(tmp_path, files)
    assert re.findall(r"\((\d+)\s+times", run("inspect", tmp_path).stdout) == [str(MANY)]
    *listed, rest = inspect(tmp_path)[1]["problems"]
    assert (len(listed), rest["message"]) == (100, "150 more of this kind are not listed.")
    page = Page(files)
    assert [line["total"] for line in page.call(page.document, "analyse")["problems"]] == [MANY]


def test_lists_that_are_joined_keep_their_counts_and_do_not_guess_a_wording():
    first, joined = Problems(), Problems()
    first.extend(Problem("error", "bad", "Odd" if n % 2 else "Even", offset=n) for n in range(MANY))
    joined.extend(first)
    assert [(each.listed[0].message, each.count, each.total) for each in group_repeats(joined)] == [
        ("Even", 50, 50),
        ("Odd", 50, 50),
        ("150 more of this kind are not listed.", 1, 150),
    ]


def test_fields_without_a_schema_are_all_counted():
    page = Page(varint(1, 1) * MAX_FIELDS_PER_MESSAGE + varint(1, 1) + varint(2, 1), "protobuf")
    table = page.call(page.document["tabs"][0], "make")["views"][-1]
    assert [row["cells"][2] for row in page.rows(table)] == [MAX_FIELDS_PER_MESSAGE + 1, 1]


def test_inspect_prints_every_digit_that_a_float_has(tmp_path):
    write(tmp_path, {"a.tfrecord": tfrecord([example(x=0.99999951), example(x=1234617.0)])})
    said = run("inspect", tmp_path / "a.tfrecord").stdout
    assert re.search(r"0\.9999995,\s+.*\s*1234617\b", said), said


def test_hex_is_read_in_a_small_multiple_of_its_size():
    text = (GRAPH + sized(15, bytes(range(256)) * 4000)).hex(" ").encode()
    opened({"warm.hex": text[:299]})
    tracemalloc.start()
    document = opened({"a.hex": text})
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert document.file.format_id == "tf-graphdef"
    assert peak < 5 * len(text)
