"""`wirebook query` and `wirebook stats`."""

import gzip
import json
import os
import pty
import subprocess
import sys

import pytest

from support.command_line import run
from support.documents import encode
from support.examples import example, framed, tfrecord, untidy_examples
from support.samples import write_sample
from support.wire import varint
from wirebook.api.workers import cores
from wirebook_explorer.framing import delimited

RECORDS = untidy_examples()


@pytest.fixture
def data(tmp_path):
    (tmp_path / "data.tfrecord").write_bytes(tfrecord(RECORDS))
    return tmp_path / "data.tfrecord"


def lines(*arguments):
    result = run("query", *arguments)
    assert result.exit_code == 0, result.stderr
    return list(map(json.loads, result.stdout.splitlines()))


def test_rows_columns_and_a_limit(data):
    whole = {"label": 3, "name": "item 3", "point": [0.75, -1.5, 0.1], "tokens": [0, 1, 2]}
    assert lines(data, "--where", "label == 3", "--limit", 1) == [whole]
    assert lines(data, "--where", '"ITEM 39"', "--select", "len( point)", "--select", "_file") == [
        {"len( point)": 3, "_file": "data.tfrecord"}
    ]
    assert lines(data, "--limit", 0) == []


def test_a_mistake_is_marked_and_nothing_is_written(data):
    (output := data.with_name("out.csv")).write_text("earlier")
    result = run("query", data, "--where", "label and nmae", "-o", output)
    assert (result.exit_code, output.read_text()) == (2, "earlier")
    assert result.stderr.splitlines() == [
        "error: column 11: No row has nmae. Did you mean name?",
        "  label and nmae",
        "            ^^^^",
    ]
    assert "Did you mean features?" in run("stats", data, "--rows", "featurs").stderr


def test_a_bad_record_is_filtered_out_and_the_rest_are_untouched(tmp_path):
    odd = example(label=1) + example(name=b"late") + varint(99, 1)
    records = [odd, *RECORDS]
    (path := tmp_path / "data.gz").write_bytes(gzip.compress(tfrecord(records)))
    result = run("query", path, "--where", "has(label)", "-o", tmp_path / "clean.gz")
    assert "Saved 40 of 41 rows" in result.stderr
    del records[8]
    assert gzip.decompress((tmp_path / "clean.gz").read_bytes()) == tfrecord(records)


@pytest.mark.parametrize(
    "layers", ["delimited", "grpc", "zstd,fixed32le", "lines,base64", "lines,json"]
)
def test_other_streams_keep_their_layers(tmp_path, layers):
    source, output, reading = tmp_path / "in", tmp_path / "out", ("--as", "tensorflow.NodeDef")
    (tmp_path / "in.jsonl").write_text("".join(f'{{"name":"n{n}"}}\n' for n in range(5)))
    run("encode", tmp_path / "in.jsonl", *reading, "--wrap", layers, "-o", source)
    run("query", source, *reading, "--layers", layers, "--where", 'name > "n2"', "-o", output)
    assert lines(output, *reading, "--layers", layers) == [{"name": "n3"}, {"name": "n4"}]


def test_the_input_is_never_overwritten(data):
    for path in (data, data.parent):
        assert run("query", path, "--where", "label == 1", "-o", data).exit_code == 2
    assert data.read_bytes() == tfrecord(RECORDS)


def test_a_name_that_does_not_fit_the_answer_is_refused(data):
    assert run("query", data, "-o", data.with_suffix(".parquet")).exit_code == 2
    assert (
        run("query", data, "--select", "label", "-o", data.with_name("b.tfrecord")).exit_code == 2
    )


def test_csv_keeps_text_as_text(tmp_path):
    (path := tmp_path / "a.tfrecord").write_bytes(
        tfrecord([example(a=b"=1+1", b=b"\xff", c=[1, 2])])
    )
    run("query", path, "--select", "a", "--select", "b", "--select", "c", "-o", tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == 'a,b,c\n\'=1+1,base64:/w==,"[1,2]"\n'


def test_whole_messages_are_those_of_export(tmp_path):
    write_sample("training-logs", tmp_path)
    for name in ("a.csv", "a.jsonl"):
        run("export", tmp_path / "logs", "records", "-o", tmp_path / name)
        run("query", tmp_path / "logs", "-o", tmp_path / f"b{name}")
        assert (tmp_path / f"b{name}").read_bytes() == (tmp_path / name).read_bytes()


@pytest.mark.parametrize("command", ["query", "stats"])
def test_damage_is_reported_and_the_rest_is_answered(tmp_path, command):
    frames = list(map(framed, RECORDS))
    frames[5] = frames[5][:-1] + b"?"
    (tmp_path / "a.tfrecord").write_bytes(b"".join(frames))
    result = run(command, tmp_path / "a.tfrecord")
    assert (result.exit_code, "checksum" in result.stderr) == (1, True)
    assert result.stdout.count("\n") == 39 if command == "query" else "39 rows" in result.stdout
    nodes = delimited.frame(encode("tensorflow.NodeDef", 'name: "a"')) * 9
    options = ("--as", "tensorflow.NodeDef", "--layers", "delimited")
    assert run(command, "-", *options, input=nodes[:-1]).exit_code == 1


def test_other_processes_give_the_same_answers(tmp_path, monkeypatch):
    """Only the last shard shows that `label` is a list."""
    for index, some in enumerate((RECORDS[:20], RECORDS, [example(label=[3, 3])])):
        (tmp_path / f"a-0000{index}-of-00003").write_bytes(tfrecord(some))
    questions = [("stats", "--by", "label", "--json"), ("query", "--where", "label == [3]")]
    here = [run(command, tmp_path, *rest).stdout for command, *rest in questions]
    monkeypatch.setattr(cores, "SMALLEST_SPREAD_BYTES", 0)
    assert [run(command, tmp_path, *rest).stdout for command, *rest in questions] == here
    assert (json.loads(here[0])["duplicates"]["count"], here[1].count("\n")) == (20, 12)


def test_statistics_for_people(data):
    rows = [line.split() for line in run("stats", data).stdout.splitlines()]
    assert ["label", "39", "1", "5", "0", "2", "2", "4", "██▇██"] in rows
    groups = [line.split()[:3] for line in run("stats", data, "--by", "label").stdout.splitlines()]
    assert ["2", "7", "17.5%"] in groups and ["(missing)", "1", "2.5%"] in groups


def test_a_terminal_gets_a_table_in_which_text_stays_text(tmp_path):
    (tmp_path / "a.tfrecord").write_bytes(tfrecord([example(a="[b]\u009b2J".encode())] * 50))
    ours, theirs = pty.openpty()
    subprocess.run(
        [sys.executable, "-m", "wirebook", "query", tmp_path / "a.tfrecord"],
        stdout=theirs,
        check=True,
    )
    shown = os.read(ours, 9999).decode()
    os.close(ours), os.close(theirs)
    assert shown.count("[b]\\x9b2J") == 40 and "50 rows; the first 40 are shown" in shown
