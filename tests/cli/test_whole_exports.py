"""An export holds everything, or exits with 1 and says what is missing."""

import csv
import json

import numpy as np
import pytest
from google.protobuf import field_mask_pb2, json_format, struct_pb2
from onnx import TensorProto, helper, numpy_helper

import wirebook
from support.checkpoints import SHARD, written
from support.command_line import inspect, run
from support.examples import example, tfrecord
from support.protos import write
from support.tensors import shape
from support.wire import sized


def model(folder, *tensors, sparse=()):
    output = helper.make_tensor_value_info("y", TensorProto.FLOAT, [None])
    node = helper.make_node("Identity", ["w"], ["y"])
    graph = helper.make_graph([node], "g", [], [output], tensors, sparse_initializer=sparse)
    return write(folder, {"m.onnx": helper.make_model(graph).SerializeToString()}) / "m.onnx"


def sparse(indices):
    values = numpy_helper.from_array(np.array([1, 2], np.float32), "w")
    return helper.make_sparse_tensor(values, numpy_helper.from_array(indices), [6])


def export(path, what, suffix, *options):
    """The exit status, what was said on one line, and the saved file."""
    output = path.parent / f"out{suffix}"
    result = run("export", path, what, "-o", output, *options)
    return result.exit_code, " ".join(result.stderr.split()), output


def arrays(path):
    status, said, output = export(path, "tensors", ".npz")
    with np.load(output, allow_pickle=False) as saved:
        return status, said, dict(saved)


def table(path, *options):
    status, said, output = export(path, "records", ".csv", *options)
    with output.open(encoding="utf-8", newline="") as file:
        return status, said, list(csv.DictReader(file))


def message(folder, schema, name, data):
    """A file, and the options that read it as this message."""
    write(folder, {"s.proto": schema, "m.bin": data})
    return folder / "m.bin", "--schemas", folder / "s.proto", "--as", name


@pytest.mark.parametrize("dtype", [np.int8, np.int16, np.int32])
def test_sparse_indices_may_be_narrow(tmp_path, dtype):
    status, _, saved = arrays(model(tmp_path, sparse=[sparse(np.array([1, 4], dtype))]))
    assert (status, saved["w"].tolist()) == (0, [0, 1, 0, 0, 2, 0])


@pytest.mark.parametrize("indices", [[1, 6], [4, 1], [-1, 2]])
def test_bad_sparse_indices_are_an_error(tmp_path, indices):
    path = model(tmp_path, sparse=[sparse(np.array(indices))])
    status, said, _ = arrays(path)
    assert status == 1
    assert 'leaves out 1 tensor: "w"' in said
    status, report = inspect(path)
    assert (status, [problem["code"] for problem in report["problems"]]) == (1, ["bad-tensor"])


def test_a_tensor_of_unknown_type_is_named(tmp_path):
    later = TensorProto(name="later", data_type=99, dims=[1], raw_data=b"a")
    status, said, saved = arrays(model(tmp_path, later, numpy_helper.from_array(np.ones(1), "w")))
    assert (status, list(saved)) == (1, ["w"])
    assert 'leaves out 1 tensor: "later"' in said


def test_a_variable_that_fails_its_checksum_is_left_out(tmp_path):
    files = written(**dict.fromkeys("ab", f"dtype: DT_FLOAT {shape(2)} float_val: [1, 2]"))
    files[SHARD] = b"\1" + files[SHARD][1:]
    path = write(tmp_path, {f"m{suffix}": data for suffix, data in files.items()}) / "m.index"
    status, said, saved = arrays(path)
    assert (status, list(saved)) == (1, ["b"])
    assert "'a' fails its checksum" in said
    with pytest.warns(UserWarning, match="a is left out.*checksum"):
        assert list(wirebook.open(path).tensors()) == ["b"]


@pytest.mark.parametrize(
    "strings", [[b"a\0", b"", b"\0\0", b"b"], [b"x" * 5000, *[b"y"] * 2999]], ids=["nul", "long"]
)
def test_awkward_strings_are_saved_whole_and_small(tmp_path, strings):
    sizes = [2, len(strings) // 2]
    tensor = TensorProto(name="w", data_type=TensorProto.STRING, dims=sizes, string_data=strings)
    status, said, saved = arrays(model(tmp_path, tensor))
    assert (tmp_path / "out.npz").stat().st_size < 40_000
    data, ends = saved["w.bytes"], saved["w.ends"]
    assert [part.tobytes() for part in np.split(data, ends.ravel()[:-1])] == strings
    assert (status, list(ends.shape)) == (0, sizes)
    assert "saved as two arrays" in said


def test_tensors_keep_their_names(tmp_path):
    names = {"/conv/w": 0, "conv/w": 1, "a": 2, "a.npy": 3, "a//b": 4, "../up": 5}
    tensors = [numpy_helper.from_array(np.array(value), name) for name, value in names.items()]
    status, said, saved = arrays(model(tmp_path, *tensors))
    names["__/up"] = names.pop("../up")
    assert (status, saved) == (0, names)
    assert '"../up" as "__/up"' in said


def test_csv_has_every_feature_however_many(tmp_path):
    many = {f"f{number}": number for number in range(20_001)}
    write(tmp_path, {"a.tfrecord": tfrecord([example(**many), example(late=7)])})
    status, _, (first, second) = table(tmp_path / "a.tfrecord")
    assert status == 0
    assert {name: int(cell.strip("[]")) for name, cell in first.items() if cell} == many
    assert second["late"].strip("[]") == "7"


def test_csv_shows_zeros_but_not_what_is_unset(tmp_path):
    schema = """enum E { NONE = 0; }
        message M { string s = 1; int32 n = 2; bool b = 3; E e = 4; int64 wide = 5; double d = 6;
                    optional int32 unset = 7; M child = 8; repeated int32 list = 9; }"""
    status, _, [row] = table(*message(tmp_path, schema, "M", sized(1, b"a")))
    assert (status, list(row.values())) == (
        0,
        ["a", "0", "false", "NONE", "0", "0.0", "", "", "[]"],
    )


def test_csv_has_a_column_for_an_extension(tmp_path):
    schema = """syntax = "proto2"; package p;
        message M { optional int32 n = 1; extensions 2; } extend M { optional string note = 2; }"""
    assert table(*message(tmp_path, schema, "p.M", sized(2, b"a")))[2] == [
        {"n": "", "[p.note]": "a"}
    ]


def test_csv_of_a_struct_holds_its_members(tmp_path):
    data = json_format.ParseDict({"a": 1.5}, struct_pb2.Struct()).SerializeToString()
    schema = 'import "google/protobuf/struct.proto"; message M { google.protobuf.Struct s = 1; }'
    assert table(*message(tmp_path, schema, "google.protobuf.Struct", data))[2] == [
        {"value": '{"a":1.5}'}
    ]


@pytest.mark.parametrize("suffix", [".csv", ".jsonl"])
def test_leaving_out_unknown_fields_is_an_error(tmp_path, suffix):
    path, *options = message(tmp_path, "message M { int32 n = 1; }", "M", b"\x08\x01\x10\x02")
    status, said, _ = export(path, "records", suffix, *options)
    assert status == 1
    assert "leaves out the unknown fields of M" in said


def test_the_formula_guard_is_announced_and_can_be_undone(tmp_path):
    texts = ["=x", "'=x", "''", " @x", "-1", "plain"]
    path = tmp_path / "a.tfrecord"
    path.write_bytes(tfrecord(example(t=text.encode()) for text in texts))
    status, said, rows = table(path)
    assert [row["t"] for row in rows] == ["'=x", "''=x", "'''", "' @x", "-1", "plain"]
    assert status == 0
    assert "remove one ' from every cell" in said
    path.write_bytes(tfrecord([example(t=b"-1")]))
    assert "formula" not in table(path)[1].replace(str(tmp_path), "")


def test_records_warns_of_the_damage_that_it_skips():
    data = bytearray(tfrecord(example(n=number) for number in range(5)))
    data[len(data) // 2] ^= 1
    with pytest.warns(UserWarning, match="checksum") as caught:
        assert len(list(wirebook.open(bytes(data)).records())) == 4
    assert [warning.filename for warning in caught] == [__file__]


def decoded(folder, official):
    name, file = official.DESCRIPTOR.full_name, official.DESCRIPTOR.file.name
    schema = f'import "{file}"; message M {{ {name} m = 1; }}'
    result = run("decode", *message(folder, schema, "M", sized(1, official.SerializeToString())))
    return json.loads(result.stdout)["m"], " ".join(result.stderr.split())


@pytest.mark.parametrize(
    ("official", "fields"),
    [
        (struct_pb2.Value(number_value=np.nan), {"numberValue": "NaN"}),
        (struct_pb2.Value(number_value=-np.inf), {"numberValue": "-Infinity"}),
        *(
            (field_mask_pb2.FieldMask(paths=[path, "z"]), {"paths": [path, "z"]})
            for path in ("fooBar", "a_1", "a__b", "a_")
        ),
    ],
)
def test_what_the_official_printer_refuses_is_shown_by_field(tmp_path, official, fields):
    with pytest.raises((ValueError, json_format.Error)):
        json_format.MessageToJson(official)
    value, said = decoded(tmp_path, official)
    assert value == fields
    assert "out of range for ProtoJSON" in said


def test_a_field_mask_prints_as_the_official_library_does(tmp_path):
    mask = field_mask_pb2.FieldMask(paths=["foo_bar.baz_q", "_a", "a1"])
    assert decoded(tmp_path, mask) == (json_format.MessageToDict(mask), "")
