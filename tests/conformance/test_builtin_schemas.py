"""The built-in schemas say what the official packages' descriptors say, and explain all of it."""

import re
import runpy
from collections import Counter
from importlib import import_module
from pathlib import Path

import pytest
from google.protobuf import descriptor_pool
from google.protobuf.descriptor_pb2 import FieldDescriptorProto

import wirebook.schema
from wirebook.disk.locations import builtin_site
from wirebook.schema.imports.gathering import well_known_folder
from wirebook.schema.sync.plan import explainable

UPSTREAM = runpy.run_path(str(builtin_site() / "upstream.py"))
LIGHT = ("onnx", "tensorboard", "google")


def official_pool(*packages):
    for module in UPSTREAM["ROOTS"]:
        if module.partition(".")[0] in packages:
            import_module(module)
    import_module("google.protobuf.any_pb2")
    import_module("google.protobuf.wrappers_pb2")
    return descriptor_pool.Default()


def our_facts(field):
    label = field.repeated, field.required, field.packed, field.has_presence
    return (
        field.name,
        field.number,
        f"TYPE_{field.kind.upper()}",
        field.type_name,
        label,
        field.oneof,
    )


def their_facts(field):
    target, oneof = field.message_type or field.enum_type, field.containing_oneof
    return (
        *(field.name, field.number, FieldDescriptorProto.Type.Name(field.type)),
        target and target.full_name,
        (field.is_repeated, field.is_required, field.is_packed, field.has_presence),
        oneof and oneof.name,
    )


def assert_conforms(schema, pool, is_covered):
    messages = [message for message in schema.messages.values() if is_covered(message.file)]
    assert messages
    for message in messages:
        theirs = pool.FindMessageTypeByName(message.full_name)
        assert list(map(our_facts, message.fields)) == list(map(their_facts, theirs.fields))
        assert message.file == theirs.file.name
    for enum in schema.enums.values():
        if is_covered(enum.file):
            theirs = pool.FindEnumTypeByName(enum.full_name)
            assert enum.numbers == {value.name: value.number for value in theirs.values}
            assert enum.closed == theirs.is_closed


def test_onnx_and_tensorboard_definitions_equal_the_official_ones(schema):
    assert_conforms(schema, official_pool(*LIGHT), lambda file: file.startswith(LIGHT))


@pytest.mark.heavy
def test_tensorflow_definitions_equal_the_official_ones(schema):
    assert_conforms(schema, official_pool("tensorflow"), lambda file: not file.startswith(LIGHT))


@pytest.mark.heavy
def test_syncing_with_the_installed_packages_would_change_nothing(capsys):
    with pytest.raises(SystemExit) as stop:
        UPSTREAM["sync"](["--check"])
    assert (stop.value.code, capsys.readouterr().out) == (0, "Up to date with upstream.\n")


def reach(schema, roots):
    """How many messages and fields the roots lead to, leaving out map entries."""
    found, waiting = set(), [schema.messages[root] for root in roots]
    while waiting:
        if (message := waiting.pop()) not in found:
            found.add(message)
            waiting += [field.message for field in message.fields if field.message]
    declared = [message for message in found if not message.map_entry]
    return len(declared), sum(len(message.fields) for message in declared)


def test_nothing_that_a_format_reaches_is_missing(schema):
    roots = ["SavedModel", "Example", "SequenceExample", "Event", "FingerprintDef"]
    roots += ["BundleHeaderProto", "BundleEntryProto", "TrackableObjectGraph"]
    assert reach(schema, ["tensorflow.GraphDef"]) == (26, 132)
    assert reach(schema, [f"tensorflow.{root}" for root in roots]) == (99, 367)
    assert reach(schema, ["onnx.ModelProto", "onnx.SequenceProto"]) == (31, 153)


STOP_WORDS = (
    "a an and are as at be by field for from holds if in is it its list message of on or proto "
    "specifies stores that the this to type used value whether which with"
)


def words(text):
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"\]\[[\w.]+\]", "", text))
    return re.findall(r"[a-z]+|\d+", spaced.lower())


def is_filler(full_name, meaning):
    """Whether it has hardly a word that the definition's own name does not supply."""
    known = {word.removesuffix("s") for word in words(f"{full_name} {STOP_WORDS}")}
    return len({word.removesuffix("s") for word in words(meaning)} - known) < 2


def test_filler_is_recognised():
    assert is_filler("tensorflow.NodeDef.name", "The name of the node.")
    assert is_filler("onnx.TensorProto.float_data", "A list that holds the tensor's float data.")
    assert not is_filler("onnx.TensorProto.dims", "Sizes, outermost first.")


def test_every_definition_has_a_meaning_that_says_more_than_its_name(schema):
    definitions = explainable(schema)
    assert [d.full_name for d in definitions if is_filler(d.full_name, d.doc)] == []
    assert [d.full_name for d in definitions if not d.doc.endswith(".")] == []
    siblings = Counter((d.full_name.rpartition(".")[0], d.doc) for d in definitions)
    assert [meaning for meaning, count in siblings.items() if count > 1] == []


@pytest.mark.parametrize(
    ("name", "fact"),
    [
        ("onnx.TensorProto.Segment.end", "the large tensor's elements"),
        ("onnx.StringStringEntryProto.key", "`location` for external data"),
        ("tensorflow.CollectionDef.Int64List.value", "`tf.add_to_collection`"),
        ("tensorflow.SavedResource.device", "Empty lets whoever loads the model choose"),
    ],
)
def test_a_field_whose_name_says_little_is_explained_by_its_use(schema, name, fact):
    assert fact in schema.fields[name].doc


def test_meanings_repeat_no_field_number_and_refer_only_to_what_exists(schema):
    for definition in explainable(schema):
        assert not re.search(r"\bfields? \d|\b0x", definition.doc, re.IGNORECASE)
        for name in re.findall(r"\]\[([\w.]+)\]", definition.doc):
            assert schema.find(name), f"{definition.full_name} refers to {name}"


def phrases(text, length=6):
    spoken = words(text)
    return {" ".join(spoken[n : n + length]) for n in range(len(spoken) - length + 1)}


def test_no_phrase_is_taken_from_upstreams_comments(schema):
    """Only ONNX and protobuf ship their commented sources."""
    onnx = Path(import_module("onnx").__file__).parent
    sources = [*onnx.glob("*.proto"), *wirebook.schema.source_files(well_known_folder()).values()]
    comments = (re.findall(r"//(.*)", path.read_text(encoding="utf-8")) for path in sources)
    theirs = phrases(" ".join(line for lines in comments for line in lines))
    prose = {d.full_name: re.sub(r"`.*?`", "", d.doc) for d in explainable(schema)}
    assert {name: same for name, text in prose.items() if (same := phrases(text) & theirs)} == {}
