"""A model beside a copy of it with one number changed."""

import numpy as np
import onnx
from onnx import numpy_helper


def write_changed_model(path, model):
    """A folder with `old.onnx` and `new.onnx`. The last number of the last weight gains 1."""
    path.mkdir()
    loaded = onnx.load(model.path)
    onnx.save(loaded, path / "old.onnx")
    last = loaded.graph.initializer[-1]
    values = np.array(numpy_helper.to_array(last))
    values.flat[-1] += 1
    last.raw_data = values.tobytes()
    onnx.save(loaded, path / "new.onnx")
