"""Comparing two documents: their fields, and whatever more their formats give them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice

from wirebook_explorer.comparing.contents import Records, entries_of, other_files
from wirebook_explorer.comparing.logs import compare_logs
from wirebook_explorer.comparing.messages import Differ, Difference
from wirebook_explorer.comparing.models import Structure, compare_structure, model_facts
from wirebook_explorer.comparing.quantised import quantisations
from wirebook_explorer.comparing.results import Change, Comparison
from wirebook_explorer.comparing.tolerance import Tolerance
from wirebook_explorer.comparing.values import Fields, have_equal_bytes
from wirebook_explorer.comparing.weights import VALUE_FIELDS, Weights, compare_weights
from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.limits import MAX_CHANGES, MAX_COLUMNS
from wirebook_explorer.core.problems import distinct
from wirebook_explorer.core.source import Source
from wirebook_explorer.document.document import Document
from wirebook_explorer.identify.files import MessageFile, StreamFile, TableFile, UnknownFile
from wirebook_explorer.lenses.models.lens import BaseModelLens
from wirebook_explorer.lenses.models.model import Model

_SOMETHING_UNREAD = frozenset(
    {"changed", "unreadable", "truncated", "zero-filled", "missing-file", "unsafe-path", "limit"}
)
"""Codes that, even as warnings, mean that part of the input was not read."""


def compare(
    old: Document, new: Document, tolerance: Tolerance, *, whole_folders: bool
) -> Job[Comparison]:
    """With `whole_folders`, the files of their folders' other items must have equal bytes too."""
    result = Comparison()
    for document in (old, new):
        yield from document.analyse()
    if not any(isinstance(each.file, UnknownFile) for each in (old, new)):
        yield from _compare(old, new, tolerance, whole_folders, result)
    for document, problems in zip((old, new), result.problems, strict=True):
        problems[:] = distinct([*document.problems, *problems])
        result.is_whole &= not isinstance(document.file, UnknownFile) and not any(
            each.severity == "error" or each.code in _SOMETHING_UNREAD for each in problems
        )
    result.only_encoding = result.same and not tolerance and not _are_identical(old, new)
    return result


def _compare(
    old: Document, new: Document, tolerance: Tolerance, whole_folders: bool, result: Comparison
) -> Job[None]:
    models, structure = (model_of(old), model_of(new)), Structure()
    if models[0] and models[1]:
        yield Progress("Matching nodes")
        result.facts += model_facts(models[0], models[1])
        structure = compare_structure(models[0], models[1])
        result.nodes, result.renamed_nodes = structure.changes, structure.renamed
        result.new_names = structure.names
    weights = weights_of(old), weights_of(new)
    equal = yield from compare_weights(weights[0], weights[1], structure, tolerance, result)
    differ = Differ(tolerance, dict.fromkeys(equal, VALUE_FIELDS))
    others = [
        other_files(document, _files_of(document, each), whole_folders)
        for document, each in zip((old, new), weights, strict=True)
    ]
    differences = chain(
        differ.differences("@files", *others), (yield from _differences(old, new, differ))
    )
    result.changes += _of_readings(old, new)
    for difference in islice(differences, MAX_CHANGES - len(result.changes)):
        result.changes.append(difference.as_change())
        yield Progress("Comparing fields", len(result.changes))
    result.has_more_changes = next(differences, None) is not None
    if differ.has_guessed:
        result.notes.append(
            "With no schema, some unlike bytes were taken for messages, which proved equal. "
            "If they are really text or numbers, they differ: give the schemas to be sure."
        )
    if all(isinstance(each.file, StreamFile) for each in (old, new)):
        yield from _compare_streams(old, new, tolerance, result)


def model_of(document: Document) -> Model | None:
    lens = document.lens
    is_read = isinstance(lens, BaseModelLens) and lens.models.done and len(document.lenses) == 1
    return lens.model if is_read and isinstance(lens, BaseModelLens) else None


def weights_of(document: Document) -> Weights:
    model, by_name = model_of(document), {each.name: each for each in document.tensors()}
    return Weights(by_name, quantisations(model) if model else {})


def _files_of(document: Document, weights: Weights) -> set[str]:
    """Those that declare the tensors, and those that hold nothing but them and padding."""
    tensors = weights.by_name.values()
    ranges: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    for place in chain.from_iterable(tensor.external for tensor in tensors):
        ranges[place.file].append((place.start, place.end))
    covered = {
        name for name in ranges if _cover(sorted(ranges[name]), document.folder.source(name))
    }
    return covered | {tensor.place.file for tensor in tensors}


def _cover(ranges: list[tuple[int, int]], source: Source) -> bool:
    reached = 0
    for start, end in (*ranges, (source.size, source.size)):
        if start > reached and source.end_of_zeros(reached, start) < start:
            return False
        reached = max(reached, end)
    return True


def _of_readings(old: Document, new: Document) -> Iterator[Change]:
    """A difference of type, and in what both documents' layers say, such as a call's status."""
    if old.file.message is not new.file.message:
        types = [each.file.message for each in (old, new)]
        before, after = (type.full_name if type else "protobuf" for type in types)
        yield Change("@type", "changed", before, after)
    olds, news = old.file.facts, new.file.facts
    for key in olds:
        if key in news and olds[key] != news[key]:
            yield Change(f"@{key}", "changed", olds[key], news[key])


def _differences(old: Document, new: Document, differ: Differ) -> Job[Iterator[Difference]]:
    before, after = old.file, new.file
    if before.message is not after.message:
        return iter(())
    if len(old.files) == len(new.files) == 1:
        if isinstance(before, TableFile) and isinstance(after, TableFile):
            return differ.differences("", entries_of(before), entries_of(after))
        if isinstance(before, MessageFile) and isinstance(after, MessageFile):
            roots = (Fields.over(f.source, f.message, 0, f.source.size) for f in (before, after))
            return differ.differences("", *roots)
    records = Records(old.files), Records(new.files)
    for each in records:
        yield from each.read()
    return differ.of_lists("", *records)


def _compare_streams(
    old: Document, new: Document, tolerance: Tolerance, result: Comparison
) -> Job[None]:
    from wirebook_explorer.comparing.columns import column_changes, data_set, record_counts

    if old.lens.scalars() is not None and new.lens.scalars() is not None:
        compare_logs(old, new, tolerance, result)
    elif result.changes:
        before, after = (yield from data_set(old)), (yield from data_set(new))
        result.columns, result.records = column_changes(before, after), record_counts(before, after)
        if before.has_too_many_columns or after.has_too_many_columns:
            result.notes.append(
                f"Only the first {MAX_COLUMNS:,} columns have their drift measured."
            )


def _are_identical(old: Document, new: Document) -> bool:
    olds, news = (list(map(each.folder.source, each.item.files)) for each in (old, new))
    return len(olds) == len(news) and all(map(have_equal_bytes, olds, news))
