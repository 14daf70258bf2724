"""Tensors on the page: `view` shows one, with its `figures` and a `plane`; `table` lists many."""

from wirebook_explorer.views.tensor.tab import tensors_tab
from wirebook_explorer.views.tensor.view import TensorView

__all__ = ["TensorView", "tensors_tab"]
