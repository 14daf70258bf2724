"""TensorBoard and TensorFlow. Each gives its seconds, which leave out starting and importing."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from bench.inputs.logs import TAGS


def rust_loader(workload):
    """One load cycle, from the log line that starts it to the one that ends it."""
    from tensorboard_data_server import server_binary

    with TemporaryDirectory() as folder:
        port_file = Path(folder, "port")
        command = [server_binary(), f"--logdir={workload.path.parent}", "--reload=once", "-v"]
        command += ["--checksum", "--samples-per-plugin=scalars=all", "--die-after-stdin"]
        command += ["--host=127.0.0.1", "--port=0", f"--port-file={port_file}"]
        pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, **pipes) as server:
            start = _when_logged(server, "Starting load cycle")
            seconds = _when_logged(server, "Finished load cycle") - start
            assert _points_served(int(port_file.read_text()), workload.count) == workload.count
    return seconds


def event_accumulator(workload):
    """With TensorFlow's own reader beneath it, which verifies checksums in C++."""
    import tensorflow  # noqa: F401
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    path = str(workload.path)
    start = perf_counter()
    events = EventAccumulator(path, size_guidance={"scalars": 0, "tensors": 0}).Reload()
    seconds = perf_counter() - start
    tags = events.Tags()
    series = [*map(events.Scalars, tags["scalars"]), *map(events.Tensors, tags["tensors"])]
    assert sum(map(len, series)) == workload.count
    return seconds


def record_dataset(workload):
    """Each feature's presence and range. Batches spare the loop TensorFlow's cost for each call."""
    import tensorflow as tf

    paths, parse = list(map(str, workload.files)), tf.train.Example.FromString
    next(tf.data.TFRecordDataset(paths).batch(1).as_numpy_iterator())
    start = perf_counter()
    spec = {}
    for batch in tf.data.TFRecordDataset(paths).batch(256).as_numpy_iterator():
        for record in batch:
            for name, feature in parse(record).features.feature.items():
                kind = feature.WhichOneof("kind")
                values = getattr(feature, kind).value[:]
                if kind == "bytes_list":
                    values = [len(value) for value in values]
                low, high = min(values), max(values)
                if (seen := spec.get(name)) is None:
                    seen = spec[name] = [0, low, high]
                seen[0] += 1
                if low < seen[1]:
                    seen[1] = low
                if high > seen[2]:
                    seen[2] = high
    seconds = perf_counter() - start
    assert spec["id"] == [workload.count, 0, workload.count - 1]
    return seconds


def _when_logged(server, words):
    assert any(words in line for line in server.stderr), f"The loader never said {words!r}."
    return perf_counter()


def _points_served(port, most):
    import grpc
    from tensorboard.data.proto.data_provider_pb2 import ReadScalarsRequest
    from tensorboard.data.proto.data_provider_pb2_grpc import TensorBoardDataProviderStub

    request = ReadScalarsRequest()
    request.plugin_filter.plugin_name = "scalars"
    request.downsample.num_points = most
    options = [("grpc.max_receive_message_length", -1), ("grpc.enable_http_proxy", 0)]
    with grpc.insecure_channel(f"127.0.0.1:{port}", options) as channel:
        [run] = TensorBoardDataProviderStub(channel).ReadScalars(request).runs
    assert len(run.tags) == len(TAGS)
    return sum(len(tag.data.step) for tag in run.tags)
