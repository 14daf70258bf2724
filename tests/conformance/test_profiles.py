"""Profiles as Go and TensorFlow write them, read with schemas and formats.toml alone."""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from support.command_line import inspect, run
from support.programs import named_program

PPROF = Path(__file__).parents[1] / "fixtures" / "pprof"
BUSY_PROGRAM = """package main

import ("os"; "runtime/pprof"; "sort"; "time")

func scramble(n int) int { return n * 7919 % 100003 }

func shuffleAndSort() {
	numbers := make([]int, 100000)
	for i := range numbers { numbers[i] = scramble(i) }
	sort.Slice(numbers, func(a, b int) bool { return numbers[a] < numbers[b] })
}

func main() {
	file, _ := os.Create("cpu.out")
	pprof.StartCPUProfile(file)
	for start := time.Now(); time.Since(start) < time.Second; { shuffleAndSort() }
	pprof.StopCPUProfile()
}
"""
PROFILED_PROGRAM = """
import json, pathlib, tensorflow as tf
from tensorflow.tsl.profiler.protobuf.xplane_pb2 import XSpace

with tf.profiler.experimental.Profile("logs"):
    for step in range(3):
        with tf.profiler.experimental.Trace("train_step", step_num=step):
            tf.nn.relu(tf.ones([8, 8]) @ tf.ones([8, 8]))
with tf.summary.create_file_writer("logs").as_default():
    tf.summary.scalar("loss", 0.5, step=1)
[path] = pathlib.Path("logs").rglob("*.xplane.pb")
planes = XSpace.FromString(path.read_bytes()).planes
names = [p.event_metadata[e.metadata_id].name for p in planes for l in p.lines for e in l.events]
print(json.dumps([str(path), names]))
"""


def stacks_in(raw):
    """Each sample's functions, innermost first, from what `go tool pprof -raw` prints."""
    samples, _, locations = raw.partition("\nMappings")[0].partition("\nLocations\n")
    functions = {
        number: ", ".join(re.findall(r"(?m)^ *(\S.*?) \S+:\d+(?::\d+)? s=", lines))
        for number, lines in re.findall(
            r"(?m)^ *(\d+): 0x\w+ (?:M=\d+ )?(.*(?:\n {8,}\D.*)*)", locations
        )
    }
    stacks = Counter()
    for count, numbers in re.findall(r"(?m)^ +(\d+) +\d+: ([\d ]+)$", samples):
        stacks[tuple(functions[number] for number in numbers.split())] += int(count)
    return stacks


@pytest.mark.heavy
def test_a_go_profiles_stacks_are_those_that_pprof_prints(tmp_path):
    def go(*arguments):
        environment = os.environ | {"CGO_ENABLED": "0", "GOTOOLCHAIN": "local", "GOFLAGS": ""}
        command = [named_program("WIREBOOK_GO"), *arguments]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    (tmp_path / "main.go").write_text(BUSY_PROGRAM)
    go("run", "main.go")
    status, report = inspect(tmp_path / "cpu.out", "--schemas", PPROF)
    assert (status, report["format"], report["problems"]) == (0, "pprof", [])
    profile = json.loads(
        run("decode", tmp_path / "cpu.out", "--schemas", PPROF, "--resolve").stdout
    )
    stacks = Counter()
    for sample in profile["sample"]:
        stacks[tuple(sample["locationId"])] += int(sample["value"][0])
    assert stacks == stacks_in(go("tool", "pprof", "-raw", "cpu.out"))
    assert any("main.shuffleAndSort" in frame for stack in stacks for frame in stack)


@pytest.mark.heavy
def test_a_tensorflow_trace_shows_its_event_names(tmp_path):
    printed = subprocess.check_output([sys.executable, "-c", PROFILED_PROGRAM], cwd=tmp_path)
    path, names = json.loads(printed.splitlines()[-1])
    status, report = inspect("-", input=(tmp_path / path).read_bytes())
    assert (status, report["format"], report["problems"]) == (0, "tf-xspace", [])
    space = json.loads(run("decode", tmp_path / path, "--resolve").stdout)
    lines = [line for plane in space["planes"] for line in plane.get("lines", [])]
    assert [event["metadataId"] for line in lines for event in line.get("events", [])] == names
    assert names.count("train_step") == 3
    _, report = inspect(tmp_path / "logs")
    assert [item["format"] for item in report["items"]] == ["tf-events", "tf-xspace"]
