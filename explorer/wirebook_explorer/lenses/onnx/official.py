"""The compiled part of the `onnx` package: operator definitions, the checker and shape inference.

It is loaded without the rest of `onnx`, which imports NumPy, protobuf and `ml_dtypes`. Those take
far longer than it does, and `ml_dtypes` does not exist for the browser.
"""

from __future__ import annotations

import sys
from _thread import allocate_lock
from functools import cache
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import Any

_NAME = "onnx.onnx_cpp2py_export"
_loading = allocate_lock()


def official() -> Any:
    """`onnx.onnx_cpp2py_export`, whose functions take and return serialized messages.

    In the browser the first call downloads it, and raises `InputError` if that fails.
    """
    with _loading:
        return sys.modules.get(_NAME) or _load_alone()


@cache
def _load_alone() -> ModuleType:
    package = find_spec("onnx")
    assert package, "onnx is a dependency"
    folders = package.submodule_search_locations
    spec = next(filter(None, (finder.find_spec(_NAME, folders) for finder in sys.meta_path)))
    assert spec.loader
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    sys.meta_path.insert(0, _Handover(module))
    return module


class _Handover:
    """Gives the loaded extension to a later `import onnx`, since it cannot be loaded twice.

    Left in `sys.modules` instead, it would never become an attribute of its package.
    """

    def __init__(self, module: ModuleType) -> None:
        self._module = module

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        loader: Any = self
        return ModuleSpec(name, loader, origin=self._module.__file__) if name == _NAME else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return self._module

    def exec_module(self, module: ModuleType) -> None:
        """It has been run already."""
