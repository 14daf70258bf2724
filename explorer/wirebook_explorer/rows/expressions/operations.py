"""What operators, functions and methods do with values, and what each may cost.

An operation raises one of `FAILURES` when it has no result, and `LimitError` when it is too costly.
"""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from typing import Any

from wirebook_explorer.core.limits import MAX_EXPRESSION_STEPS, MAX_INTEGER_BITS
from wirebook_explorer.rows.expressions.records import Guessed, Record, plain, plain_pair
from wirebook_explorer.rows.shapes import MessageShape

FAILURES = (TypeError, ValueError, ArithmeticError)

ARITY = {
    **dict.fromkeys(("len", "sum", "any", "all", "abs", "has"), (1, 1)),
    **dict.fromkeys(("min", "max"), (1, 100)),
    "matches": (2, 2),
}
"""Each function's least and greatest number of arguments."""
_TEXT_METHODS = {
    **dict.fromkeys(("lower", "upper", "casefold", "title", "capitalize", "splitlines"), (0, 0)),
    **dict.fromkeys(("isdigit", "isalpha", "isalnum", "isspace", "isascii"), (0, 0)),
    **dict.fromkeys(("islower", "isupper"), (0, 0)),
    **dict.fromkeys(("strip", "lstrip", "rstrip"), (0, 1)),
    **dict.fromkeys(("startswith", "endswith", "removeprefix", "removesuffix"), (1, 1)),
    **dict.fromkeys(("count", "find", "rfind", "partition", "rpartition", "join"), (1, 1)),
    **dict.fromkeys(("split", "rsplit"), (0, 2)),
    "replace": (2, 3),
}
_MAP_METHODS = {"keys": (0, 0), "values": (0, 0), "items": (0, 0), "get": (1, 2)}
METHODS = _TEXT_METHODS | _MAP_METHODS

ORDERINGS: dict[type[ast.cmpop], Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_ARITHMETIC: dict[type[ast.operator], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
}
_NUMBERS = (int, float, bool)
_SEQUENCES = (str, bytes, list)
_ITEMS_PER_STEP = 16
"""Going through characters or elements in C is this much cheaper than interpreting."""
_STEPS_PER_MESSAGE = 16


class _Maps(list[Any]):
    """A map from each element of a list. A loop goes through the keys of them all."""


class LimitError(Exception):
    """Its message says which limit."""


class Operations:
    """It counts the steps that one row's evaluation has taken."""

    def __init__(self) -> None:
        self.steps = 0

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MAX_EXPRESSION_STEPS:
            raise LimitError(f"This takes more than {MAX_EXPRESSION_STEPS:,} steps for one row.")

    def weighed(self, value: Any) -> Any:
        """The value, once all that is in it is paid for. Lists cannot grow by sharing parts."""
        if isinstance(value, list | dict):
            self.spend(len(value))
            for item in value.values() if isinstance(value, dict) else value:
                if type(item) not in _NUMBERS:
                    self.weighed(item)
        elif isinstance(value, str | bytes):
            self.spend(len(value) // _ITEMS_PER_STEP)
        elif isinstance(value, Record):
            self.spend(_STEPS_PER_MESSAGE)
        return value

    def items(self, value: Any) -> Any:
        """What a loop goes through. None has nothing, and a lone number or message is one item."""
        if isinstance(value, _Maps):
            value = [key for each in value for key in each]
        if isinstance(value, _SEQUENCES) or type(value) is dict:
            self.spend(len(value) // _ITEMS_PER_STEP)
            return value
        return [] if plain(value) is None else [value]

    def arithmetic(self, kind: type[ast.operator], one: Any, other: Any) -> Any:
        if type(one) not in _NUMBERS or type(other) not in _NUMBERS:
            one, other = plain_pair(one, other)
            if isinstance(one, _SEQUENCES) or isinstance(other, _SEQUENCES):
                return self._joined(kind, one, other)
        if kind in (ast.Pow, ast.LShift) and isinstance(one, int) and isinstance(other, int):
            _limit_bits((abs(one).bit_length() - 1) * other if kind is ast.Pow else other)
        result = _ARITHMETIC[kind](one, other)
        if type(result) is int:
            _limit_bits(result.bit_length())
        elif type(result) not in _NUMBERS:
            raise ValueError
        return result

    def _joined(self, kind: type[ast.operator], one: Any, other: Any) -> Any:
        if kind is ast.Add:
            return self.weighed(one) + self.weighed(other)
        sequence, times = (one, other) if isinstance(other, int) else (other, one)
        if kind is not ast.Mult or not isinstance(times, int):
            raise TypeError
        before = self.steps
        self.weighed(sequence)
        self.spend(max(times, 0) * (self.steps - before + 1))
        return sequence * times

    def contains(self, item: Any, whole: Any) -> bool:
        if isinstance(whole, Record | Guessed) and isinstance(item, str):
            return has_member(whole, item)
        if isinstance(whole, bytes):
            item = plain_pair(item, whole)[0]
        return item in self.items(whole)

    def index(self, value: Any, key: Any) -> Any:
        """None where there is no such element. A lone number or message is its own first."""
        if isinstance(key, slice):
            return self.items(value)[key] if plain(value) is not None else None
        if type(value) is dict:
            return value.get(key)
        if isinstance(key, str):
            return self.member(value, key)
        if not isinstance(value, _SEQUENCES):
            return plain(value) if plain(value) is None else value if key in (0, -1) else None
        return value[key] if -len(value) <= key < len(value) else None

    def member(self, value: Any, key: str) -> Any:
        """A field or a map's value. From a list, that of each element that has it, in one list."""
        if isinstance(value, Record):
            try:
                return value.get(key)
            except KeyError:
                return _by_other_name(value, key)
        if isinstance(value, dict):
            return value.get(_key_in(value, key))
        if not isinstance(value, list):
            return None
        found: list[Any] = []
        for item in value:
            inner = self.member(item, key)
            if isinstance(inner, list):
                found += inner
            elif inner is not None and not _is_unset(item, key):
                found.append(inner)
        self.spend(len(value) + len(found) // _ITEMS_PER_STEP)
        return _Maps(found) if found and _is_map_in(value[0], key) else found

    def function(self, name: str, *arguments: Any) -> Any:
        value = arguments[0]
        if name == "abs":
            return abs(plain(value))
        if name == "matches":
            return self._matches(*arguments)
        if name == "len":
            return len(value if type(value) in _SEQUENCES else self.items(value))
        items = self.items(value) if len(arguments) == 1 else arguments
        if name in ("any", "all"):
            return any(items) if name == "any" else all(items)
        self.spend(len(items) // 4)
        present = [item for item in map(plain, items) if item is not None]
        if name == "sum":
            return sum(present)
        return (min if name == "min" else max)(present, default=None)

    def _matches(self, value: Any, pattern: Any) -> bool:
        from wirebook_explorer.rows.expressions.patterns import compiled

        if not isinstance(pattern, str):
            raise TypeError
        for text in map(plain, self.items(value) if isinstance(value, list) else [value]):
            if isinstance(text, bytes):
                text = text.decode("latin-1")
            if text is not None and not isinstance(text, str):
                raise TypeError
            if text is not None and compiled(pattern).is_in(text, self.spend):
                return True
        return False

    def method(self, name: str, value: Any, *arguments: Any) -> Any:
        value = plain(value)
        if name in _MAP_METHODS:
            return self._map_method(name, value, *arguments)
        if isinstance(value, list) and name == "count":
            return self.items(value).count(*arguments)
        if not isinstance(value, str | bytes) or not hasattr(value, name):
            raise TypeError
        given = [plain_pair(self.weighed(each), value)[0] for each in arguments]
        if name in ("startswith", "endswith") and isinstance(given[0], list):
            given[0] = tuple(given[0])
        size = len(value)
        if name == "replace":
            size += (value.count(given[0]) + 1) * len(given[1])
        elif (
            name in ("join", "strip", "lstrip", "rstrip", "rfind", "rsplit", "rpartition") and given
        ):
            size *= len(given[0] or "") + 1
        self.spend(size // _ITEMS_PER_STEP)
        result = getattr(value, name)(*given)
        return self.weighed(list(result)) if isinstance(result, list | tuple) else result

    def _map_method(self, name: str, value: Any, *arguments: Any) -> Any:
        if name == "get":
            found = self.index(value, arguments[0])
            return arguments[1] if found is None and len(arguments) > 1 else found
        maps = value if isinstance(value, list) else [value]
        if not all(isinstance(each, dict) for each in maps):
            raise TypeError
        found = [item for each in maps for item in getattr(each, name)()]
        self.spend(len(found))
        return list(map(list, found)) if name == "items" else found


def has_member(value: Any, key: str) -> bool:
    if isinstance(value, list):
        return any(has_member(item, key) for item in value)
    if isinstance(value, Record):
        key = (
            MessageShape(value.owner.type).key_for(key)
            if key not in value.owner.type.by_key
            else key
        )
        return key in value.owner.type.by_key and value.has(key)
    return isinstance(value, dict) and _key_in(value, key) in value


def _is_map_in(value: Any, key: str) -> bool:
    field = value.owner.type.by_key.get(key) if isinstance(value, Record) else None
    return bool(field and field.is_map)


def _is_unset(value: Any, key: str) -> bool:
    field = value.owner.type.by_key.get(key) if isinstance(value, Record) else None
    return bool(field and field.has_presence and not value.has(key))


def _key_in(fields: dict[Any, Any], name: str) -> str:
    return name.removeprefix("field_") if isinstance(fields, Guessed) else name


def _by_other_name(record: Record, name: str) -> Any:
    key = MessageShape(record.owner.type).key_for(name)
    return record.get(key) if key in record.owner.type.by_key else None


def _limit_bits(bits: int) -> None:
    if bits > MAX_INTEGER_BITS:
        raise LimitError(f"The result would have more than {MAX_INTEGER_BITS:,} bits.")
