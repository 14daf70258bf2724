"""The feature spec as Python that parses every record it was inferred from."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from wirebook_explorer.core.wording import counted, listed
from wirebook_explorer.identify.files import File
from wirebook_explorer.lenses.tensorflow.examples.features import (
    BYTES,
    FLOAT,
    INT64,
    SEQUENCE_EXAMPLE,
    UNSET,
)
from wirebook_explorer.lenses.tensorflow.examples.spec import FeatureSpec

_DTYPES = {BYTES: "tf.string", FLOAT: "tf.float32", INT64: "tf.int64"}
_FILLERS = {BYTES: '""', FLOAT: "0.0", INT64: "0"}
_COMPRESSION_TYPES = {("tfrecord",): "", ("gzip", "tfrecord"): "GZIP", ("zlib", "tfrecord"): "ZLIB"}


def spec_code(specs: Sequence[FeatureSpec], files: Sequence[File]) -> str:
    plain = [spec for spec in specs if not spec.key.is_sequence]
    if files[0].message and files[0].message.full_name == SEQUENCE_EXAMPLE:
        sequences = [spec for spec in specs if spec.key.is_sequence]
        tables = [_table("context_features", plain), _table("sequence_features", sequences)]
        call = "parse_single_sequence_example(record, context_features, sequence_features)"
    else:
        tables = [_table("features", plain)]
        call = "parse_single_example(record, features)"
    function = f"\ndef parse(record):\n    return tf.io.{call}\n"
    return "\n\n".join(["import tensorflow as tf", *tables, function, *_reading(files)]).rstrip()


def _table(variable: str, specs: Sequence[FeatureSpec]) -> str:
    lines = "".join(f"    {_entry(spec)}\n" for spec in specs)
    return f"{variable} = {{\n{lines}}}" if lines else f"{variable} = {{}}"


def _entry(spec: FeatureSpec) -> str:
    line = f"{_literal(spec.key.name)}: tf.io.{_parser(spec)},"
    kinds = [kind for kind in spec.kinds if kind != UNSET]
    if len(kinds) > 1:
        return f"# {line}  # no spec fits all: it holds {listed(kinds)}"
    shortest, longest = spec.lengths
    notes = [f"{shortest:,} to {longest:,} values"] * (shortest < longest)
    notes += [f"missing from {counted(spec.missing, 'record')}"] * bool(spec.missing)
    return f"{line}  # {'; '.join(notes)}" if notes else line


def _parser(spec: FeatureSpec) -> str:
    kind, (shortest, length) = spec.kind or BYTES, spec.lengths
    dtype, shape = _DTYPES[kind], "[]" if length == 1 else f"[{length}]"
    is_optional = spec.missing and not (spec.is_expected or spec.key.is_sequence)
    if not 0 < shortest == length or UNSET in spec.kinds or is_optional:
        return f"VarLenFeature({dtype})"
    if spec.key.is_sequence:
        option = ", allow_missing=True" if spec.missing else ""
        return f"FixedLenSequenceFeature({shape}, {dtype}{option})"
    filler = _FILLERS[kind] if length == 1 else f"[{_FILLERS[kind]}] * {length}"
    option = f", default_value={filler}" if spec.missing else ""
    return f"FixedLenFeature({shape}, {dtype}{option})"


def _reading(files: Sequence[File]) -> Iterator[str]:
    """Code that reads the files, where TensorFlow has a reader for them."""
    if len(files) == 1 and not files[0].layers:
        yield f"example = parse(tf.io.read_file({_literal(files[0].name or 'example.pb')}))"
        return
    names: dict[tuple[str, ...], list[str]] = {}
    for file in files:
        names.setdefault(tuple(file.layers), []).append(_literal(file.name or "data.tfrecord"))
    if not names.keys() <= _COMPRESSION_TYPES.keys():
        return
    first, *others = (_dataset(some, _COMPRESSION_TYPES[key]) for key, some in names.items())
    lines = [f"records = {first}", *(f"records = records.concatenate({one})" for one in others)]
    yield "\n".join([*lines, "dataset = records.map(parse)"])


def _dataset(names: list[str], compression: str) -> str:
    paths = names[0] if len(names) == 1 else "[\n" + "".join(f"    {n},\n" for n in names) + "]"
    option = f', compression_type="{compression}"' if compression else ""
    return f"tf.data.TFRecordDataset({paths}{option})"


def _literal(text: str) -> str:
    """Python source for text from a file: one line, with nothing that could end it early."""
    source = repr(text)
    return source if '"' in text else f'"{source[1:-1]}"'
