"""A message resumes after damage, and only ever at a field that was really there."""

from random import Random

import pytest

from fuzz.properties import read_everything
from support.documents import analysed, builtin_schema, encode, official
from support.graphs import LAYER, WEIGHT
from support.samples import builtin_samples
from support.wire import sized, varint
from wirebook_explorer.core.source import BytesSource, CachedSource
from wirebook_explorer.document.contents import open_sources
from wirebook_explorer.tree import root_item
from wirebook_explorer.wire.recovery.salvage import scan_past_damage
from wirebook_explorer.wire.scan import END, START, payload, scan
from wirebook_explorer.wire.values import field_of

LAYERS = 40
GRAPH = encode("tensorflow.GraphDef", WEIGHT + "".join(LAYER.format(n=n) for n in range(LAYERS)))
NODES = [(span[START], span[END]) for span in scan(BytesSource(GRAPH), 0, len(GRAPH))[0]]
NAMES = [node.name for node in official("tensorflow.GraphDef").FromString(GRAPH).node]


def holed(data, start, end):
    return data[:start] + bytes(end - start) + data[end:]


def relu(name):
    return f'node {{ input: "x" output: "{name}" name: "{name}" op_type: "Relu" }}'


def model(nodes):
    graph = f'graph {{ {nodes} name: "g" }}'
    return encode("onnx.ModelProto", f"ir_version: 10 {graph} opset_import {{ version: 21 }}")


def names_in(graph):
    return [node["name"] for node in graph.each("node")]


def test_the_nodes_after_a_hole_are_shown_and_the_loss_is_measured():
    start, resumes = NODES[10][0], NODES[13][0]
    document = analysed(holed(GRAPH, start, resumes - 9))
    assert names_in(document.file.root) == NAMES[:10] + NAMES[13:]
    [problem] = document.problems
    assert (problem.code, problem.offset) == ("zero-filled", start)
    assert f"next {resumes - start} bytes are lost. Those from offset {resumes}" in problem.message
    rows = list(root_item(document.file, document.lens).children)
    assert [(row.start, row.end) for row in rows if row.damaged] == [(start, resumes)]
    assert rows[11].label == "node[10]"


def test_a_hole_that_starts_deep_in_one_node_is_one_problem():
    document = analysed(holed(GRAPH, NODES[10][1] - 4, NODES[12][0]))
    assert [(p.code, p.offset) for p in document.problems] == [("zero-filled", NODES[11][0])]


def test_every_hole_is_crossed():
    data = GRAPH
    for index in (5, 15, 25):
        data = holed(data, *NODES[index])
    document = read_everything(builtin_schema(), {"graph": data})
    assert [problem.offset for problem in document.problems] == [NODES[i][0] for i in (5, 15, 25)]
    assert document.summary()["nodes"] == len(NAMES) - 3


@pytest.mark.parametrize(
    ("header", "code"),
    [(b"\x0f", "bad-tag"), (b"\x0a\xff\x7f", "bad-length")],
    ids=["tag", "length past the end"],
)
def test_a_corrupt_header_costs_one_node(header, code):
    start = NODES[7][0]
    document = analysed(GRAPH[:start] + header + GRAPH[start + len(header) :])
    assert names_in(document.file.root) == NAMES[:7] + NAMES[8:]
    assert [(problem.code, problem.offset) for problem in document.problems] == [(code, start)]


def test_a_graph_whose_start_is_lost_is_read_once_the_user_names_it():
    assert "say what it is" in analysed(holed(GRAPH, 0, 512)).problems[0].message
    document = analysed(holed(GRAPH, 0, 512), "tf-graphdef")
    assert (document.file.format_id, document.problems[0].code) == ("tf-graphdef", "zero-filled")
    assert names_in(document.file.root) == [
        n for n, (at, _) in zip(NAMES, NODES, strict=True) if at >= 512
    ]


def test_a_model_whose_graph_has_lost_its_tag_keeps_the_rest_of_it():
    data = model("".join(relu(f"n{n}") for n in range(30)))
    document = read_everything(
        builtin_schema(), {"download": holed(data, 0, data.index(b"n9"))}, "onnx-model"
    )
    assert document.file.format_id == "onnx-model"
    assert names_in(document.file.root["graph"]) == [f"n{n}" for n in range(10, 30)]
    assert document.file.root["opset_import"][0]["version"] == 21


def test_a_subgraph_is_not_taken_for_the_graph_around_it():
    body = "".join(relu(f"inner{n}") for n in range(20)) + 'name: "body"'
    loop = f'node {{ name: "loop" op_type: "Loop" attribute {{ name: "body" g {{ {body} }} }} }}'
    outer = [f"n{n}" for n in range(20)]
    data = model("".join(map(relu, outer[:10])) + loop + "".join(map(relu, outer[10:])))
    damaged = holed(data, data.index(b"loop") - 5, data.index(b"inner1"))
    assert names_in(analysed(damaged).file.root["graph"]) == outer
    cut = data[: data.index(b"inner19") - 7]
    assert names_in(analysed(cut).file.root["graph"]) == [*outer[:10], "loop"]


def test_a_foreign_message_that_holds_a_graph_is_not_a_damaged_graph():
    wrapper = varint(1, 3) + sized(12, GRAPH)
    assert analysed(wrapper).file.format_id == "protobuf"
    assert analysed(wrapper + bytes(64)).file.format_id == "protobuf"


def test_gigabytes_of_zeros_are_not_read_through():
    class Sparse(CachedSource):
        fetched = 0

        def fetch(self, offset, length):
            self.fetched += length
            return GRAPH[offset : offset + length].ljust(length, b"\0")

    source = Sparse("graph.pb", 5 * 2**30)
    document = open_sources(builtin_schema(), [source])
    assert names_in(document.file.root) == NAMES
    assert source.fetched < 2**28


def fields_below(source, type, start, end):
    """Each declared field as `(name, start, end)`, and whether reading resumed at it."""
    spans, _, gaps = scan_past_damage(source, type, start, end)
    for span in spans:
        if field := field_of(type, span):
            yield (field.full_name, span[START], span[END]), span[START] in [g.end for g in gaps]
            if field.message:
                yield from fields_below(source, field.message, *payload(span))


@pytest.mark.parametrize("id", ["frozen-graph", "onnx-model", "saved-model"])
def test_wherever_the_hole_is_it_resumes_at_a_real_field(id):
    assert_resumes_at_real_fields(analysed(builtin_samples()[id].files).file, Random(id))


def test_so_do_real_meta_graphs_whose_attributes_and_collections_mimic_nodes(corpus):
    for path in sorted((corpus / "metagraph").glob("*.meta")):
        assert_resumes_at_real_fields(analysed(path).file, Random(path.name))


def assert_resumes_at_real_fields(file, random):
    data, size = file.source.read(0, file.source.size), file.source.size
    real = {field for field, _ in fields_below(file.source, file.message, 0, size)}
    # One that has lost its tag starts at a field of its own.
    starts, ends = {start for _, start, _ in real}, {(name, end) for name, _, end in real}
    resumed = 0
    for start in random.sample(sorted(starts), 60):
        source = BytesSource(holed(data, start, min(size, start + random.choice([16, 100, 512]))))
        for (name, first, end), is_resumed in fields_below(source, file.message, 0, size):
            resumed += is_resumed
            assert not is_resumed or (first in starts and (name, end) in ends)
    assert resumed > 10
