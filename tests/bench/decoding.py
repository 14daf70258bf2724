"""`decode` and `records()` beside the official library and protoc.

A command is timed whole, with its start and its imports, and writes to a file.
"""

import json
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from google.protobuf import json_format

import wirebook.schema
from bench import official_decode
from bench.figures import MEGABYTES, SECONDS, Figure
from bench.inputs import messages
from bench.processes import WIREBOOK, apart, timed
from bench.workloads import made

EXAMPLES = made("twelve-features.tfrecord", messages.write_twelve_features, 50_000)
COUNTS = made("counts.pb", messages.write_counts, 200_000)
SCENE = made("scene.pb", messages.write_scene, 400_000)
LARGER_SCENE = made("larger-scene.pb", messages.write_scene, 2_150_000)
SAMPLES = made("samples.pb", messages.write_samples, 25_000_000)

_EXAMPLE = "tensorflow.Example"


def decode(workload, schemas, name, targets, rig, memory_targets=()):
    descriptors = wirebook.schema.load(schemas).descriptors
    options = ["--schemas", schemas] if schemas else []
    with TemporaryDirectory() as folder:
        ours, theirs, described = (Path(folder, name) for name in ("ours", "theirs", "set"))
        described.write_bytes(descriptors)
        run = _into(ours, *WIREBOOK, "decode", workload.path, *options)
        script = (sys.executable, official_decode.__file__, described, name, workload.path)
        peer = rig.peer(_into, theirs, *script)
        assert not peer or apart(_is_same_json, ours, theirs), "The two outputs differ."
    yield Figure("to JSON", run.seconds, SECONDS, "json_format", peer and peer.seconds, *targets)
    yield Figure("peak memory", run.peak_bytes, MEGABYTES, "", None, *memory_targets)


def records(rig):
    """In one process for each side, from opening the file, with imports left out."""
    ours, theirs = apart(_our_records), rig.peer(apart, _their_records)
    yield Figure("every record as a dict", ours, SECONDS, "MessageToDict", theirs, 1, 0.3)


def schemaless(rig):
    path = LARGER_SCENE.path
    with TemporaryDirectory() as folder, path.open("rb") as stdin:
        as_json, as_text, theirs = (Path(folder, name) for name in ("json", "text", "theirs"))
        runs = {
            "to JSON": _into(as_json, *WIREBOOK, "decode", path),
            "to text": _into(as_text, *WIREBOOK, "decode", path, "--to", "text"),
        }
        protoc = (sys.executable, "-m", "grpc_tools.protoc", "--decode_raw")
        peer = rig.peer(partial(_into, theirs, *protoc, stdin=stdin))
        assert as_json.read_bytes().count(b'"3":{') == LARGER_SCENE.count
        for text in [as_text, theirs][: 1 + bool(peer)]:
            assert text.read_bytes().count(b"\n  3 {") == LARGER_SCENE.count
    for label, run in runs.items():
        yield Figure(label, run.seconds, SECONDS, "protoc", peer and peer.seconds, 10, 3)
        yield Figure(f"{label}: peak memory", run.peak_bytes, MEGABYTES)


def _into(output, *command, **options):
    with output.open("wb") as file:
        return timed(*command, stdout=file, **options)


def _is_same_json(ours, theirs):
    with ours.open() as one, theirs.open() as other:
        return all(json.loads(a) == json.loads(b) for a, b in zip(one, other, strict=True))


def _our_records():
    path = EXAMPLES.path
    wirebook.open(b"")  # Loads the schemas, as the other side has its classes.
    start = perf_counter()
    count = sum(len(record["features"]["feature"]) for record in wirebook.open(path).records())
    seconds = perf_counter() - start
    assert count == 12 * EXAMPLES.count
    return seconds


def _their_records():
    path = EXAMPLES.path
    make = official_decode.message_class(wirebook.schema.load(None).descriptors, _EXAMPLE)
    start = perf_counter()
    dicts = map(json_format.MessageToDict, official_decode.messages(make, path))
    count = sum(len(record["features"]["feature"]) for record in dicts)
    seconds = perf_counter() - start
    assert count == 12 * EXAMPLES.count
    return seconds


ROWS = {
    "decode-examples": partial(decode, EXAMPLES, None, _EXAMPLE, (1, 0.3)),
    "records": records,
    "decode-map": partial(decode, COUNTS, messages.LARGE, "large.Counts", (1.5, 0.5)),
    "decode-nested": partial(
        decode, SCENE, messages.LARGE, "large.Scene", (1, 0.3), memory_targets=(150e6, 80e6)
    ),
    "decode-packed": partial(decode, SAMPLES, messages.LARGE, "large.Samples", (1, 0.5)),
    "decode-schemaless": schemaless,
}
