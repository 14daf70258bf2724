"""Checking the sizes that a user gives to a model's open dimensions."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from numbers import Integral

from wirebook_explorer.core.problems import InputError
from wirebook_explorer.core.wording import listed_briefly, nearest, shortened

_MOST_NAMES = 24
_LARGEST_SIZE = 2**63 - 1


def checked_sizes(dims: Mapping[str, int], names: Sequence[str]) -> dict[str, int]:
    """Sizes for some of these names, as plain integers. Raises InputError for any other."""
    for name, size in dims.items():
        if name not in names:
            raise InputError(_no_such_dimension(name, names))
        if isinstance(size, bool) or not isinstance(size, Integral) or size < 0:
            raise InputError(_not_a_size(name, size))
        if size > _LARGEST_SIZE:
            raise InputError(f"The size of {name} is more than 64 bits can hold.")
    return {name: int(size) for name, size in dims.items()}


def typed_size(name: str, text: str) -> int:
    """The size that a user has typed for a dimension. Raises InputError unless it is one."""
    if not re.fullmatch("[0-9]{1,100}", text.strip()):
        raise InputError(_not_a_size(name, text))
    return int(text)


def _not_a_size(name: str, size: object) -> str:
    return f"The size of {name} must be a whole number from 0 up, not {shortened(repr(size))}."


def _no_such_dimension(name: str, names: Sequence[str]) -> str:
    start = f"The model's inputs have no open dimension named {shortened(str(name))!r}."
    if not names:
        return f"{start} Their sizes are all fixed."
    guess = nearest(str(name), names)
    hint = f" Did you mean {guess!r}?" if guess else ""
    return f"{start}{hint} They have {listed_briefly(map(repr, names), _MOST_NAMES)}."
