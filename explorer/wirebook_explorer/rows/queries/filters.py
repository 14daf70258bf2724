"""Which rows of a block a filter keeps."""

from __future__ import annotations

import ast
import re

import numpy as np

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.rows.blocks.base import Block
from wirebook_explorer.rows.blocks.values import widened
from wirebook_explorer.rows.expressions.evaluation import Evaluator, Mishaps
from wirebook_explorer.rows.expressions.syntax import parse
from wirebook_explorer.rows.searching import searchable
from wirebook_explorer.rows.shapes import Shape
from wirebook_explorer.wire.columns.numbers import Array

_PART_OF_A_NUMBER = re.compile(r"[-+.e\d]*\d[-+.e\d]*|-?inf|nan")


class Filter:
    """An expression. Quoted text, alone or joined by `and`, keeps the rows that hold its words."""

    def __init__(self, text: str | None, row: Shape, mishaps: Mishaps) -> None:
        """Without `text` it keeps every row. Raises ExpressionError."""
        self._words: list[str] = []
        self._evaluator: Evaluator | None = None
        if text is not None:
            expression = parse(text)
            tree = expression.tree
            is_and = isinstance(tree, ast.BoolOp) and isinstance(tree.op, ast.And)
            for part in tree.values if isinstance(tree, ast.BoolOp) and is_and else [tree]:
                if isinstance(part, ast.Constant) and isinstance(part.value, str):
                    self._words += part.value.casefold().split()
                    part.value = True
            if not isinstance(tree, ast.Constant) or not tree.value:
                self._evaluator = Evaluator(expression, row, mishaps)

    def kept(self, block: Block, progress: Progress) -> Job[Array]:
        """The indexes of the rows that it keeps."""
        is_kept = np.ones(len(block), np.bool_)
        if self._evaluator:
            values = yield from self._evaluator.values(block, progress)
            is_kept = np.fromiter(map(bool, values), np.bool_, len(values))
        if self._words and is_kept.any():
            is_kept &= (yield from self._found(block, progress)).all(axis=0)
        return np.flatnonzero(is_kept)

    def _found(self, block: Block, progress: Progress) -> Job[Array]:
        """For each word, whether each row holds it."""
        found = np.zeros((len(self._words), len(block)), np.bool_)
        has_number = any(map(_PART_OF_A_NUMBER.fullmatch, self._words))
        for _, (rows, data, labels, _) in block.columns():
            if labels is None and has_number:
                numbers, data = np.unique(data, return_inverse=True)
                labels = widened(numbers).tolist()
            if labels:
                texts = [searchable(label).casefold() for label in labels]
                for word, holders in zip(self._words, found, strict=True):
                    holders[rows[np.array([word in text for text in texts])[data]]] = True
            yield progress
        for row, text in block.other_text():
            found[:, row] |= [word in text.casefold() for word in self._words]
            yield progress
        return found
