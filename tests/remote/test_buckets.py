"""Reading from an S3 server on loopback gives what reading from disk does, or fails clearly."""

import gzip
import json
import os
import random
import shutil
import subprocess
import sys
import threading

import fsspec
import numpy as np
import pytest
from onnx import helper, numpy_helper

import wirebook
from support.bucket import NAME, dropped
from support.command_line import inspect, run
from support.examples import example, tfrecord, untidy_examples
from support.protos import write
from support.samples import builtin_samples, write_sample
from wirebook.api.storage.opening import find
from wirebook_explorer.framing.tfrecord import frame

pytestmark = pytest.mark.heavy


def layered_model(layers, width):
    weights = [np.full((width, width), n, np.float32) for n in range(layers)]
    tensors = [numpy_helper.from_array(each, f"w{n}") for n, each in enumerate(weights)]
    nodes = [helper.make_node("MatMul", [f"x{n}", f"w{n}"], [f"x{n + 1}"]) for n in range(layers)]
    ends = [[helper.make_tensor_value_info(f"x{n}", 1, [1, width])] for n in (0, layers)]
    return helper.make_model(helper.make_graph(nodes, "g", *ends, tensors))


def large_records(megabytes):
    return b"".join(
        frame(example(id=n, image=bytes([n % 251]) * 2**16)) for n in range(16 * megabytes)
    )


@pytest.fixture(scope="module")
def local(served_bucket, tmp_path_factory):
    """A folder that the bucket also holds, under `all/`."""
    import onnx

    folder = tmp_path_factory.mktemp("local")
    for id, sample in builtin_samples().items():
        if len(sample.files) > 1:
            write_sample(id, folder / "samples" / id)
    records = untidy_examples()
    shards = {f"data/train-0000{n}-of-00003": tfrecord(records[n::3]) for n in range(3)}
    others = {
        "data/test.gz": gzip.compress(tfrecord(records[:5])),
        "cut.tfrecord": tfrecord(records)[:-9],
        "a b+ü%20[1].tfrecord": tfrecord(records),
        "row.txt": 'features { feature { key: "n" value { int64_list { value: 1 } } } }',
        "empty": b"",
    }
    write(folder, shards | others)
    external = {"save_as_external_data": True, "location": "weights.bin", "size_threshold": 0}
    onnx.save(layered_model(2, 4), folder / "model.onnx", **external)
    for kind in ("zip", "gztar"):
        shutil.make_archive(folder / "packed", kind, folder / "data")
    served_bucket.put_folder(folder, "all")
    served_bucket.put({"all/data/": b""})
    return folder


def test_every_kind_of_input_is_found_as_on_disk(bucket, local):
    prefixes = [str(path.relative_to(local))[:-6] for path in local.rglob("*.index")]
    models = [str(path.relative_to(local)) for path in local.rglob("saved_model.pb")]
    assert prefixes and models
    folders = [f"samples/{path.name}" for path in (local / "samples").iterdir()]
    files = ["cut.tfrecord", "a b+ü%20[1].tfrecord", "empty", "model.onnx"]
    patterns = ["data/train-*", "d?ta/train-0000[01]*", "**/test.gz", "da*", "*.onnx"]
    for name in [
        *prefixes,
        *models,
        *folders,
        *files,
        *patterns,
        "data/",
        "packed.zip",
        "packed.tar.gz",
    ]:
        assert inspect(bucket.url(f"all/{name}")) == inspect(local / name), name


@pytest.mark.parametrize(
    "arguments",
    [
        "decode {}/cut.tfrecord",
        "query {}/data/train-* --where label==3",
        "stats {}/packed.zip --item train --json",
        "compare {0}/data/train-* {0}/data/test.gz --json",
        "infer {}/data",
        "encode {}/row.txt --as tensorflow.Example -o OUT",
        "edit {}/data/test.gz --clear [0] -o OUT",
        "export {}/model.onnx tensors -o OUT.npz",
    ],
    ids=lambda arguments: arguments.split()[0],
)
def test_every_command_gives_the_local_result(bucket, local, tmp_path, arguments):
    def outcome(root):
        result = run(*arguments.format(root).replace("OUT", str(tmp_path / "out")).split())
        files = [(path.read_bytes(), path.unlink()) for path in tmp_path.iterdir()]
        assert result.stdout or files
        return result.exit_code, result.stdout, result.stderr.replace(str(root), ""), files

    assert outcome(bucket.url("all")) == outcome(local)


def test_python_gives_the_local_result(bucket, local):
    url = bucket.url("all/model.onnx")
    assert wirebook.open(url).tensors()["w1"].tolist() == [[1] * 4] * 4
    assert wirebook.compare(url, local / "model.onnx")["same"]


def test_a_web_address_is_read_by_ranges_and_its_signature_is_never_shown(bucket, local):
    where = {"Bucket": NAME, "Key": "all/cut.tfrecord"}
    url = bucket.client.generate_presigned_url("get_object", where)
    assert inspect(url) == inspect(local / "cut.tfrecord")
    assert bucket.sent
    for each in (url, url.replace("cut.", "absent.")):
        output = run("inspect", each).output
        assert f"{NAME}/all/" in output and "Signature" not in output and "made-up" not in output


def test_a_models_summary_fetches_under_a_twentieth(bucket):
    data = layered_model(12, 512).SerializeToString()
    bucket.put({"large.onnx": data})
    status, found = inspect(bucket.url("large.onnx"))
    assert (status, found["summary"]["parameters"]) == (0, 12 * 512 * 512)
    assert sum(bucket.sent) < len(data) / 20


def test_so_does_that_of_one_with_small_tensors_among_the_large(bucket):
    model = layered_model(16, 200)
    weights = list(model.graph.initializer)
    biases = [numpy_helper.from_array(np.ones(9, np.float32), f"b{n}") for n in range(16)]
    model.graph.ClearField("initializer")
    model.graph.initializer.extend(
        each for pair in zip(biases, weights, strict=True) for each in pair
    )
    bucket.put({"mixed.onnx": (data := model.SerializeToString())})
    assert wirebook.open(bucket.url("mixed.onnx")).summary["nodes"] == 16
    assert sum(bucket.sent) < len(data) / 20


def test_the_starts_of_many_shards_are_fetched_at_once(bucket):
    bucket.put({f"many/part-{n:02}": tfrecord([example(id=n)]) for n in range(9)})
    together = threading.Barrier(8, timeout=20)
    bucket.meddle = lambda request, _: "part-00" not in request["PATH_INFO"] and together.wait() < 0
    assert len(wirebook.open(bucket.url("many/part-*")).items[0]["files"]) == 9
    assert (len(bucket.sent), together.broken) == (9, False)


def test_reading_straight_through_takes_few_requests_and_no_byte_twice(bucket):
    bucket.put({"large.tfrecord": (data := large_records(24))})
    assert inspect(bucket.url("large.tfrecord"))[1]["records"] == 16 * 24
    assert len(bucket.sent) <= 14
    assert sum(bucket.sent) < 1.05 * len(data)


def test_a_web_server_that_ignores_ranges_is_asked_once(bucket):
    bucket.put({"plain.tfrecord": (data := large_records(2))})
    bucket.meddle = lambda _, response: type(response)(data)
    assert inspect(f"{bucket.endpoint}/{NAME}/plain.tfrecord")[1]["records"] == 32
    assert bucket.sent == [len(data)]


def test_ranges_in_any_order_give_the_files_bytes(schema):
    chance = random.Random(0)
    fsspec.filesystem("memory").pipe("/noise", data := chance.randbytes(3_000_000))
    [source], offset = find("memory://noise", schema).sources, 0
    for _ in range(2000):
        length = int(2 ** chance.uniform(0, 18))
        assert source.read(offset, length) == data[offset : offset + length]
        offset = (offset + length + chance.choice([0, 0, 9, -9, 5000, 2**20, -(2**18)])) % len(data)
        if chance.random() < 0.02:
            source.release()


def test_listing_again_shows_what_has_been_added(bucket, schema):
    bucket.put({"logs/a": b"1"})
    assert [source.size for source in find(bucket.url("logs"), schema).sources] == [1]
    bucket.put({"logs/a": b"12", "logs/new/b": b"123"})
    sources = find(bucket.url("logs"), schema).sources
    assert {each.name: each.read(0, 9) for each in sources} == {"a": b"12", "new/b": b"123"}


@pytest.mark.parametrize(
    ("url", "message"),
    [
        (f"s3://{NAME}/absent", f"'s3://{NAME}/absent' does not exist."),
        (f"s3://{NAME}/absent-*", "matches no file."),
        ("s3://wirebook-absent/key", "there is no bucket 'wirebook-absent'."),
    ],
)
def test_what_is_missing_is_named(bucket, url, message):
    result = run("inspect", url)
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
    with pytest.raises(FileNotFoundError):
        wirebook.open(url)


def refused(request, response):
    response.status_code = 403
    response.set_data("<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>")


def short(request, response):
    response.set_data(response.get_data()[:-1])


@pytest.mark.parametrize(
    ("mishap", "message"),
    [
        ("refused", "Access was refused: Access Denied."),
        ("short", "bytes came where"),
        ("dropped", "The transfer failed"),
        ("replaced", "It changed while it was read."),
        ("removed", "It was removed while it was read."),
    ],
)
@pytest.mark.parametrize("scheme", ["s3", "http"])
def test_a_failure_part_way_leaves_no_result(
    bucket, tmp_path, monkeypatch, scheme, mishap, message
):
    monkeypatch.setattr("s3fs.S3FileSystem.retries", 1)
    data, output = large_records(3), tmp_path / "rows.jsonl"
    url = bucket.url("frail") if scheme == "s3" else f"{bucket.endpoint}/{NAME}/frail"
    act = {
        "replaced": lambda *_: bucket.put({"frail": os.urandom(len(data))}),
        "removed": lambda *_: bucket.client.delete_object(Bucket=NAME, Key="frail") and None,
        "refused": refused,
        "short": short,
        "dropped": dropped,
    }[mishap]

    def start_afresh():
        bucket.put({"frail": data})
        bucket.sent, bucket.meddle = [], lambda *both: len(bucket.sent) >= 1 and act(*both)

    output.write_text("earlier")
    for command in (["stats"], ["inspect", "--json"], ["export", "records", "-o", output]):
        start_afresh()
        result = run(command[0], url, *command[1:])
        assert (result.exit_code, result.stdout) == (1, "")
        assert result.stderr.startswith(f"error: Cannot read {url}. ")
        assert message.partition(":")[0] in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
    start_afresh()
    with pytest.raises(wirebook.TransferError):
        list(wirebook.open(url).records())


def test_credentials_in_a_url_are_never_shown(bucket, local):
    web = bucket.endpoint.replace("//", "//someone:hunter2@")
    for arguments in (
        ["inspect", f"s3://someone:hunter2/more@{NAME}/all/empty"],
        ["inspect", f"{web}/{NAME}/all/cut.tfrecord"],
        ["inspect", f"{web}/{NAME}/absent?token=hunter2"],
        ["inspect", local, f"{web}/extra"],
        ["compare", local / "model.onnx", f"{web}/{NAME}/all/cut.tfrecord"],
    ):
        result = run(*arguments)
        assert result.exit_code and "hunter2" not in result.output, result.output
        assert "someone" not in result.output


def test_without_credentials_it_says_how_to_give_them(bucket, local):
    variables = {name: value for name, value in os.environ.items() if "ACCESS_KEY" not in name}
    command = [sys.executable, "-m", "wirebook", "inspect", bucket.url("all/model.onnx"), "--json"]
    done = subprocess.run(command, env=variables, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert "No credentials were found" in done.stderr
    variables["FSSPEC_S3_ANON"] = "true"
    done = subprocess.run(command, env=variables, capture_output=True, text=True)
    assert json.loads(done.stdout)["format"] == "onnx-model"
