"""Every generated input. Each is written when first needed, and kept in the per-user cache."""

import ast
import hashlib
import inspect
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass

from bench.inputs.datasets import (
    write_checkpoint,
    write_examples,
    write_images,
    write_repeated,
    write_shards,
)
from bench.inputs.logs import write_log
from bench.inputs.models import write_deep_model, write_heavy_model
from bench.inputs.profiles import write_profile
from bench.inputs.schemas import write_tree
from bench.processes import apart
from wirebook.disk.locations import cache_folder


@dataclass(frozen=True)
class Workload:
    name: str
    """Of the file or folder, which has its parent folder to itself."""
    count: int
    """Its points, records, nodes, tensors or files."""
    write: Callable
    arguments: tuple

    @property
    def path(self):
        home = cache_folder() / "bench" / self.name
        folder = home / self._digest()
        if not folder.exists():
            print(f"Writing {self.name}", file=sys.stderr, flush=True)
            shutil.rmtree(home, ignore_errors=True)
            (unfinished := home / "unfinished").mkdir(parents=True)
            apart(self.write, unfinished / self.name, *self.arguments)
            unfinished.rename(folder)
        return folder / self.name

    @property
    def files(self):
        return sorted(self.path.iterdir()) if self.path.is_dir() else [self.path]

    @property
    def size(self):
        return sum(file.stat().st_size for file in self.files)

    def _digest(self):
        """Of the writer's code and what it is given, so that an edit writes the input afresh."""
        code = ast.dump(ast.parse(inspect.getsource(inspect.getmodule(self.write))))
        given = [one._digest() if isinstance(one, Workload) else one for one in self.arguments]
        return hashlib.sha256(repr((code, given)).encode()).hexdigest()[:16]


def made(name, write, count, *more):
    return Workload(name, count, write, (count, *more))


def _copies(name, block, times, write=write_repeated):
    return Workload(name, block.count * times, write, (block, times))


PROFILE = made("cpu.pprof", write_profile, 10**6)
SMALL_LOG = made("events.out.tfevents.small", write_log, 1000)
LOG = made("events.out.tfevents.plain", write_log, 10**6)
TENFOLD_LOG = made("events.out.tfevents.tenfold", write_log, 10**7)

SMALL_TF2_LOG = made("events.out.tfevents.small.v2", write_log, 1000, True)
TF2_LOG = made("events.out.tfevents.plain.v2", write_log, 10**6, True)
TENFOLD_TF2_LOG = made("events.out.tfevents.tenfold.v2", write_log, 10**7, True)

SMALL_EXAMPLES = made("small-examples.tfrecord", write_examples, 1000)
EXAMPLES = made("examples.tfrecord", write_examples, 200_000)
TENFOLD_EXAMPLES = _copies("tenfold-examples.tfrecord", EXAMPLES, 10)
HUGE_EXAMPLES = _copies("huge-examples.tfrecord", EXAMPLES, 109)
SHARDS = _copies("shards", EXAMPLES, 10, write_shards)

SMALL_IMAGES = made("small-images.tfrecord", write_images, 40)
IMAGES = made("images.tfrecord", write_images, 4000)
TENFOLD_IMAGES = _copies("tenfold-images.tfrecord", IMAGES, 10)

SMALL_MODEL = made("small.onnx", write_heavy_model, 50, 16)
DEEP_MODEL = made("deep.onnx", write_deep_model, 20_000)
TENFOLD_DEEP_MODEL = made("tenfold-deep.onnx", write_deep_model, 200_000)
HEAVY_MODEL = made("heavy.onnx", write_heavy_model, 50, 1000)
TENFOLD_HEAVY_MODEL = made("tenfold-heavy.onnx", write_heavy_model, 50, 3162, True)
HUGE_MODEL = made("huge.onnx", write_heavy_model, 50, 3083, True)

SMALL_CHECKPOINT = made("small-checkpoint", write_checkpoint, 48, 16)
HUGE_CHECKPOINT = made("huge-checkpoint", write_checkpoint, 48, 4000)

SCHEMAS = made("schemas", write_tree, 500)
TENFOLD_SCHEMAS = made("tenfold-schemas", write_tree, 5000)
