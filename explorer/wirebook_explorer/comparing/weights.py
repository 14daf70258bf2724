"""Pairing two documents' tensors, and saying how each pair differs."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from wirebook_explorer.comparing.models import Structure
from wirebook_explorer.comparing.quantised import Quantisation
from wirebook_explorer.comparing.results import Comparison, TensorChange
from wirebook_explorer.comparing.tolerance import Tolerance
from wirebook_explorer.core.jobs import Job
from wirebook_explorer.core.problems import InputError, Problem
from wirebook_explorer.core.source import Place
from wirebook_explorer.tensors.tensor import Tensor

VALUE_FIELDS = frozenset(
    {"raw_data", "external_data", "data_location"}  # onnx.TensorProto
    | {f"{type}_data" for type in ("float", "double", "int32", "int64", "uint64", "string")}
    | {"tensor_content", "string_val", "bool_val"}  # tensorflow.TensorProto
    | {f"{type}_val" for type in ("half", "float", "double", "float8", "scomplex", "dcomplex")}
    | {f"{type}_val" for type in ("int", "int64", "uint32", "uint64")}
    | {"shard_id", "offset", "size", "crc32c"}  # tensorflow.BundleEntryProto
)
"""The fields of a tensor's message that hold its values, or say where they are."""


class Weights(NamedTuple):
    """One document's tensors."""

    by_name: dict[str, Tensor]
    quantisations: Mapping[Place, Quantisation]

    def former_names(self) -> dict[str, str]:
        """From what a quantised tensor may have been called as a float, to its name."""
        return {
            former: name
            for name, tensor in self.by_name.items()
            if tensor.place in self.quantisations
            for former in self.quantisations[tensor.place].names
        }


def compare_weights(
    old: Weights, new: Weights, structure: Structure, tolerance: Tolerance, result: Comparison
) -> Job[set[tuple[Place, Place]]]:
    """Adds to `result`. Returns the places of the pairs whose values proved equal."""
    pairs, equal = _pairs(old, new, structure), set()
    absorbed: tuple[set[Place], set[Place]] = set(), set()
    for old_name, new_name in pairs.items():
        before, after = old.by_name[old_name], new.by_name[new_name]
        scales = scales_of(old, new, before, after)
        for places, each in zip(absorbed, scales, strict=True):
            if each:
                places.update(part.place for part in (each.scale, each.zero_point) if part)
        change, is_read = yield from _compare((before, after), scales, tolerance, result)
        if change:
            result.tensors.append(change)
        elif is_read and not any(scales):
            equal.add((before.place, after.place))
    taken = set(pairs.values())
    result.tensors += [
        TensorChange(name, "removed", tensor.label, None, (tensor.place, None))
        for name, tensor in old.by_name.items()
        if name not in pairs and tensor.place not in absorbed[0]
    ]
    result.tensors += [
        TensorChange(name, "added", None, tensor.label, (None, tensor.place))
        for name, tensor in new.by_name.items()
        if name not in taken and tensor.place not in absorbed[1]
    ]
    result.tensors.sort(key=lambda each: math.inf if each.snr_db is None else each.snr_db)
    return equal


def scales_of(
    old: Weights, new: Weights, before: Tensor, after: Tensor
) -> tuple[Quantisation | None, Quantisation | None]:
    """How to dequantise each. Two of one type are dequantised both or neither."""
    scales = old.quantisations.get(before.place), new.quantisations.get(after.place)
    return scales if all(scales) or before.type != after.type else (None, None)


def _pairs(old: Weights, new: Weights, structure: Structure) -> dict[str, str]:
    pairs: dict[str, str] = {}
    taken: set[str] = set()
    for before, after in _candidates(old, new, structure):
        is_free = before not in pairs and after not in taken
        if is_free and before in old.by_name and after in new.by_name:
            pairs[before] = after
            taken.add(after)
    return {name: pairs[name] for name in old.by_name if name in pairs}


def _candidates(old: Weights, new: Weights, structure: Structure) -> Iterator[tuple[str, str]]:
    """Old and new names, the likeliest first."""
    if not structure.trusts_names:
        yield from structure.names.items()
    yield from ((name, name) for name in old.by_name)
    quantised = new.former_names()
    yield from quantised.items()
    yield from ((name, former) for former, name in old.former_names().items())
    yield from structure.names.items()
    yield from (
        (name, quantised[it]) for name, it in structure.stand_ins.items() if it in quantised
    )
    if len(old.by_name) == len(new.by_name) == 1:
        yield from zip(old.by_name, new.by_name, strict=True)


def _compare(
    tensors: tuple[Tensor, Tensor],
    scales: tuple[Quantisation | None, Quantisation | None],
    tolerance: Tolerance,
    result: Comparison,
) -> Job[tuple[TensorChange | None, bool]]:
    """How they differ, if they do, and whether their values were compared."""
    from wirebook_explorer.comparing.errors import Reader, measure

    old, new = tensors
    change = TensorChange(
        old.name, "changed", old.label, new.label, (old.place, new.place), new.name
    )
    readers = []
    for tensor, quantisation, problems in zip(tensors, scales, result.problems, strict=True):
        try:
            elements = yield from tensor.complete_elements()
            readers.append(Reader(tensor, elements, quantisation))
        except InputError as refusal:
            # Values of a form that is not read are still compared as fields, if they are fields.
            is_in_fields = not tensor.external and not tensor.checksum_test
            if not (is_in_fields and (not tensor.problem or tensor.problem.code == "unsupported")):
                result.is_whole = False
                problem = Problem("error", "unsupported", f"{tensor.subject}: {refusal}")
                problems.append(tensor.problem or problem)
    if len(readers) < 2 or old.shape != new.shape or old.type.is_numeric != new.type.is_numeric:
        return (None if old.label == new.label else change), False
    errors = yield from measure(readers[0], readers[1], tolerance)
    if not errors.differing and old.label == new.label:
        return None, True
    return change._replace(
        max_abs_error=errors.largest,
        snr_db=errors.snr_db,
        differing=errors.differing,
        worst_at=old.coordinates(errors.worst_index) if errors.differing else None,
    ), True
