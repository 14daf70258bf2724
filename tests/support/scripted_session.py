"""Takes the place of the session and its rehearsal in a test site, to exercise the worker.

It does on request what no file should make the real one do, such as fail or run for ever.
"""

import json
import os
import sys
import time
from array import array
from collections import namedtuple

from wirebook_explorer.core.jobs import Progress
from wirebook_explorer.core.problems import InputError

Reply = namedtuple("Reply", "json buffers handles", defaults=((), ()))


def rehearse(schema, is_wanted):
    yield from ()


class Session:
    is_open = False
    views_held = 0

    def __init__(self, schema):
        self.schema = schema
        self.steps = 0

    def open(self, sources, options):
        yield from ()
        self.sources = sources
        return Reply(
            json.dumps({"files": [[s.name, s.size] for s in sources], "as": options.get("as")})
        )

    def call(self, handle, action, args):
        yield from ()
        if action == "spin":
            while True:
                self.steps += 1
                yield Progress("Spinning", self.steps)
        result, *buffers = getattr(self, action)(**args)
        return Reply(json.dumps(result), buffers)

    def count(self):
        return [self.steps]

    def read(self, offset, length):
        return {"$buffer": 0, "type": "u1"}, self.sources[0].read(offset, length)

    def loaded(self):
        return [[name for name in ("numpy", "google.protobuf") if name in sys.modules]]

    def origins(self):
        return [
            [sys.modules[name].__file__ for name in ("json", "wirebook_explorer.browser.worker")]
        ]

    def vitals(self):
        from pyodide_js import _module as module

        runtime = getattr(module, "__PyRuntime")
        offset = module.HEAP32[getattr(module, "__PyEM_EMSCRIPTEN_TRAMPOLINE_OFFSET") // 4]
        return [[module.HEAP32[(runtime + offset) // 4], time.time()]]

    def arrays(self):
        import numpy

        types = ("f8", "i8", "u2", "f4")
        return (
            [{"$buffer": index, "type": name} for index, name in enumerate(types)],
            numpy.linalg.inv(numpy.diag([2.0, 4.0])),
            numpy.array([2**63 - 1, 0, -5], "i8")[::2],
            array("H", [1, 65535]),
            numpy.zeros((0, 3), "f4"),
        )

    def schema_files(self):
        from google.protobuf.descriptor_pb2 import FileDescriptorSet

        return [[file.name for file in FileDescriptorSet.FromString(self.schema.descriptors).file]]

    def refuse(self):
        raise InputError("That cannot be done.")

    def divide(self):
        return [1 / 0]

    def abort(self):
        os.abort()
