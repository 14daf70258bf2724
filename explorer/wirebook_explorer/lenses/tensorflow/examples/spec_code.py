"""The feature spec as Python that parses every record it was inferred from."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from wirebook_explorer.core.wording import counted, listed
from wirebook_explorer.identify.files import File
from wirebook_explorer.lenses.tensorflow.examples.features import (
    BYTES,
    FLOAT,
    INT64,
    UNSET,
)
from wirebook_explorer.lenses.tensorflow.examples.spec import FeatureSpec

_DTYPES = {BYTES: "tf.string", FLOAT: "tf.float32", INT64: "tf.int64"}
_FILLERS = {BYTES: '""', FLOAT: "0.0", INT64: "0"}
_COMPRESSION_TYPES = {("tfrecord",): "", ("gzip", "tfrecord"): "GZIP", ("zlib", "tfrecord"): "ZLIB"}
_DAMAGE_NOTE = """\
# The data is damaged, and TensorFlow raises an error there unless it is told to ignore errors.
# It then skips a record that does not parse, and the rest of a file after a broken frame."""


def spec_code(specs: Sequence[FeatureSpec], files: Sequence[File], *, is_damaged: bool) -> str:
    """A feature that holds more than one kind is left out, since `tf.io` has no spec for it.

    If that leaves none, which `tf.io` refuses, the code parses each record as a message instead.
    """
    has_spec = any(len(_kinds(spec)) <= 1 for spec in specs)
    is_sequence = any(spec.key.is_sequence for spec in specs)
    plain = [spec for spec in specs if not spec.key.is_sequence]
    if not has_spec:
        parts = ["# Every feature holds more than one kind of value, so no tf.io spec fits."]
        call = f"train.{'SequenceExample' if is_sequence else 'Example'}.FromString(record.numpy())"
    elif is_sequence:
        sequences = [spec for spec in specs if spec.key.is_sequence]
        parts = [_table("context_features", plain), _table("sequence_features", sequences)]
        call = "io.parse_single_sequence_example(record, context_features, sequence_features)"
    else:
        parts = [_table("features", plain)]
        call = "io.parse_single_example(record, features)"
    parts.append(f"\ndef parse(record):\n    return tf.{call}\n")
    parts += _reading(files, has_spec=has_spec, is_damaged=is_damaged)
    return "\n\n".join(["import tensorflow as tf", *parts]).rstrip()


def _kinds(spec: FeatureSpec) -> list[str]:
    return [kind for kind in spec.kinds if kind != UNSET]


def _table(variable: str, specs: Sequence[FeatureSpec]) -> str:
    lines = "".join(f"    {_entry(spec)}\n" for spec in specs)
    return f"{variable} = {{\n{lines}}}" if lines else f"{variable} = {{}}"


def _entry(spec: FeatureSpec) -> str:
    line = f"{_literal(spec.key.name)}: tf.io.{_parser(spec)},"
    if len(kinds := _kinds(spec)) > 1:
        return f"# {line}  # no spec fits all: it holds {listed(kinds)}"
    shortest, longest = spec.lengths
    notes = []
    if shortest < longest:
        notes.append(f"{shortest:,} to {longest:,} values")
    if spec.missing:
        notes.append(f"missing from {counted(spec.missing, 'record')}")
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


def _reading(files: Sequence[File], *, has_spec: bool, is_damaged: bool) -> Iterator[str]:
    """Code that reads the files, where TensorFlow has a reader for them."""
    if len(files) == 1 and not files[0].layers:
        line = f"example = parse(tf.io.read_file({_literal(files[0].name or 'example.pb')}))"
        yield f"# The file is damaged, so TensorFlow refuses it.\n# {line}" if is_damaged else line
        return
    names: dict[tuple[str, ...], list[str]] = {}
    for file in files:
        names.setdefault(tuple(file.layers), []).append(_literal(file.name or "data.tfrecord"))
    if not names.keys() <= _COMPRESSION_TYPES.keys():
        return
    first, *others = (_dataset(some, _COMPRESSION_TYPES[key]) for key, some in names.items())
    lines = [f"records = {first}", *(f"records = records.concatenate({one})" for one in others)]
    ignoring = ".ignore_errors(log_warning=True)" if is_damaged else ""
    dataset = f"records.map(parse){ignoring}" if has_spec else f"map(parse, records{ignoring})"
    if is_damaged:
        lines.append(_DAMAGE_NOTE)
    yield "\n".join([*lines, f"dataset = {dataset}"])


def _dataset(names: list[str], compression: str) -> str:
    paths = names[0] if len(names) == 1 else "[\n" + "".join(f"    {n},\n" for n in names) + "]"
    option = f', compression_type="{compression}"' if compression else ""
    return f"tf.data.TFRecordDataset({paths}{option})"


def _literal(text: str) -> str:
    """Python source for text from a file: one line, with nothing that could end it early."""
    source = repr(text)
    return source if '"' in text else f'"{source[1:-1]}"'
